// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* A run's memory: how much it takes, where its parts lie, and freeing it. */
#include "engine/run.h"

/* The shared data starts at a random one of these offsets into its page. */
#define OFFSETS 32
/* Sample about this often, so that reading the clock costs under 1%. */
#define SAMPLE_EVERY_NS 20000
#define BARE_OPERATION_NS 10

static u64 tables_bytes(const struct setup *setup)
{
	return domain_bytes(setup->workers) +
	       setup->workers * sizeof(struct worker_slot);
}

static u64 shared_bytes(const struct setup *setup)
{
	return setup->shared_bytes + OFFSETS * PAD_BYTES;
}

u64 run_memory(const struct run *run)
{
	const struct setup *setup = &run->setup;

	return ALIGN(tables_bytes(setup), PAGE_SIZE) +
	       ALIGN(setup->trace_bytes, PAGE_SIZE) +
	       ALIGN(shared_bytes(setup), PAGE_SIZE) +
	       (u64)setup->workers * ALIGN(worker_bytes(setup), PAGE_SIZE);
}

/*
 * Every Nth operation, with N fixed beforehand. Sampling by the clock would
 * favour the slow ones.
 */
static u32 sample_period(const struct setup *setup)
{
	u64 ns = BARE_OPERATION_NS + setup->least_ns + setup_busy_ns(setup) -
		 setup->busy_ns + setup_get(setup, &param_think_sleep);

	return 1U << fls64(div64_u64(SAMPLE_EVERY_NS, ns));
}

/*
 * Workers that started in step would reach the lock all at once after every
 * think. In the steady state each is at a random place in its own. Under a rate
 * they start at random times anyway.
 */
static u64 stagger_ns(const struct run *run)
{
	const struct setup *setup = &run->setup;
	u64 window = run->window_ns ?:
			     run->phases[LWSCALE_PHASE_MEASURE].length_ns;
	u64 ns = setup_get(setup, &param_think) +
		 setup_get(setup, &param_think_sleep) + setup->stagger_ns;

	if (setup_get(setup, &param_rate))
		return 0;
	return setup->workers > 1 && ns <= window / 2 ? ns : 0;
}

static int build_workers(struct run *run)
{
	struct setup *setup = &run->setup;
	int err;
	u32 i;

	err = host_map(&run->tables, tables_bytes(setup), LWSCALE_CPU_ANY);
	if (err)
		return err;
	domain_init(&run->domain, run->tables.base, setup->workers,
		    setup_has_windows(setup), &setup->tunables);
	run->slots = run->tables.base + domain_bytes(setup->workers);
	for (i = 0; i < setup->workers && !err; i++)
		err = host_map(&run->slots[i].pages, worker_bytes(setup),
			       run->cpus[i]);
	return err;
}

static int build_scenario(struct run *run)
{
	struct setup *setup = &run->setup;
	struct random random;
	void *base;
	int err;
	u32 i;

	err = host_map(&run->shared, shared_bytes(setup), LWSCALE_CPU_ANY);
	if (err)
		return err;
	/* An allocator likes to hand the last repeat's page straight back. */
	random_seed(&random, setup->seed, MAX_WORKERS);
	base = run->shared.base +
	       (size_t)random_below(&random, OFFSETS) * PAD_BYTES;
	for (i = 0; i < setup->nr_regions; i++)
		*setup->regions[i].pointer = base + setup->regions[i].offset;
	for (i = 0; i < setup->nr_classes && !err; i++)
		err = lock_array_init(setup->classes[i], &run->domain);
	return err ?: setup->scenario->init(run->state, setup);
}

int run_build(struct run *run)
{
	host_event_init(&run->rendezvous.event);
	run->sample_period = sample_period(&run->setup);
	run->stagger_ns = stagger_ns(run);
	return build_workers(run) ?: build_scenario(run);
}

int run_describe_region(const struct run *run, struct lwscale_region *request)
{
	const struct setup *setup = &run->setup;
	const struct region *region;
	u32 i;

	if (request->index >= setup->nr_regions)
		return -ENOENT;
	if (!host_may_see_addresses())
		return -EPERM;
	region = &setup->regions[array_index_nospec(request->index,
						    setup->nr_regions)];
	*request = (struct lwscale_region){
		.index = request->index,
		.address = (unsigned long)*region->pointer,
		.bytes = region->bytes,
	};
	snprintf(request->name, sizeof(request->name), "%s", region->name);
	for (i = 0; i < setup->nr_classes; i++)
		if (region->pointer == &setup->classes[i]->base)
			request->stride = setup->classes[i]->stride;
	return 0;
}

void run_free(struct run *run)
{
	struct setup *setup = &run->setup;
	u32 i;

	for (i = 0; i < setup->nr_classes; i++)
		lock_array_destroy(setup->classes[i]);
	host_unmap(&run->shared);
	for (i = 0; run->slots && i < setup->workers; i++)
		host_unmap(&run->slots[i].pages);
	host_unmap(&run->tables);
	host_unmap(&setup->trace);
	host_free(setup->bands);
	host_free(run->state);
	host_free(run->cpus);
	host_free(run);
}
