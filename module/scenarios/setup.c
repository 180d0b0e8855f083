// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Parameters, memory and locks, as every scenario sets them up. */
#include "scenarios/scenario.h"

const struct param param_writes = {
	.name = "writes",
	.help = "percent of each worker's operations that write",
	.type = LWSCALE_PARAM_PERCENT,
	.max = PPM,
};

const struct param param_think = {
	.name = "think",
	.help = "busy time after each operation, with no lock held",
	.type = LWSCALE_PARAM_NS,
	.max = NSEC_PER_SEC,
};

const struct param param_think_sleep = {
	.name = "think-sleep",
	.help = "sleep after each operation, as for a client's round trip",
	.type = LWSCALE_PARAM_NS,
	.max = NSEC_PER_SEC,
};

const struct param param_footprint = {
	.name = "footprint",
	.help = "private memory that each thinking touches, to compete for cache",
	.type = LWSCALE_PARAM_BYTES,
	.max = 64 << 20,
};

const struct param param_stride = {
	.name = "stride",
	.help = "bytes from one lock to the next; 0 pads each to 128, or to a longer line",
	.type = LWSCALE_PARAM_BYTES,
	.max = 2 << 20,
};

const struct param param_stall = {
	.name = "stall",
	.help = "P:TIME puts a holder, inner spinlocks included, to sleep with probability P",
	.type = LWSCALE_PARAM_STALL,
	.max = NSEC_PER_SEC,
};

const struct param param_rate = {
	.name = "rate",
	.help = "operations due a second, such as 200k or 50% of saturation; 0 is back to back",
	.type = LWSCALE_PARAM_RATE,
	.max = 100ULL * NSEC_PER_SEC,
};

int setup_refuse(struct setup *setup, int err, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(setup->error, sizeof(setup->error), format, args);
	va_end(args);
	return err;
}

int setup_find(const struct setup *setup, const char *name)
{
	u32 i;

	for (i = 0; i < setup->scenario->nr_params; i++)
		if (!strcmp(setup->scenario->params[i]->name, name))
			return i;
	return -ENOENT;
}

/* By name, so that a scenario may list its own version with other limits. */
u64 setup_get(const struct setup *setup, const struct param *param)
{
	int index = setup_find(setup, param->name);

	return index < 0 ? param->initial : setup->values[index];
}

bool setup_was_given(const struct setup *setup, const struct param *param)
{
	int index = setup_find(setup, param->name);

	return index >= 0 && (setup->given & BIT_ULL(index));
}

void setup_reserve(struct setup *setup, const char *name, void **pointer,
		   u64 bytes)
{
	setup->regions[setup->nr_regions++] = (struct region){
		.name = name,
		.pointer = pointer,
		.offset = setup->shared_bytes,
		.bytes = bytes,
	};
	setup->shared_bytes = ALIGN(setup->shared_bytes + bytes, PAD_BYTES);
}

static const char *class_name(const struct setup *setup,
			      const struct lock_needs *needs)
{
	return needs->name ?: setup->scenario->classes[setup->nr_classes].name;
}

/* Returns an enum lock_id, if that lock can do what is needed. */
static int choose_lock(struct setup *setup, const struct lock_needs *needs)
{
	const char *name = class_name(setup, needs);
	u64 choice = needs->choice ? setup_get(setup, needs->choice) :
				     needs->chosen;
	int id = choice ? array_index_nospec(choice - 1, NR_LOCKS) :
			  setup->lock;
	const struct lock_kind *kind = lock_kinds[id];

	if (!needs->choice && !needs->name)
		return id;
	/* The limits go by the run's own lock, even if no class uses it. */
	if (!lock_is_ours(lock_kinds[setup->lock]))
		kind = lock_kinds[setup->lock];
	if (!lock_is_ours(kind))
		return setup_refuse(
			setup, -EINVAL,
			"%s runs only in micro; use one of lwscale's own locks",
			kind->name);
	if (needs->watching && !kind->watching)
		return setup_refuse(
			setup, -EINVAL,
			"the class %s waits for variables, which %s cannot; give it an LWLock, with --lock-for %s=lw-cas",
			name, kind->name, name);
	return id;
}

/* Spaces the class reserved last by @stride, and lets the next start inside it. */
static void interleave(struct setup *setup, struct lock_array *before,
		       u32 stride)
{
	struct region *region = &setup->regions[setup->nr_regions - 1];

	before->stride = stride;
	region->bytes = (u64)before->count * stride;
	setup->shared_bytes = region->offset + before->payload_offset;
}

int setup_add_locks(struct setup *setup, struct lock_array *locks,
		    const struct lock_needs *needs)
{
	u32 stride = needs->pad_to ? 0 : setup_get(setup, &param_stride);
	u32 pad_to = needs->pad_to ?: needs->default_pad_to ?: PAD_BYTES;
	u32 offset = needs->beside ? needs->beside->payload_offset : 0;
	int id = choose_lock(setup, needs);
	const struct lock_kind *kind;
	u32 size, count = needs->count;

	if (id < 0)
		return id;
	kind = lock_kinds[id];
	size = ALIGN(lock_bytes(kind, setup->workers), 8) + needs->payload;
	if (!stride)
		stride = DIV_ROUND_UP(max_t(u32, offset + size, 1), pad_to) *
			 pad_to;
	if (stride < size || stride % 8)
		return setup_refuse(
			setup, -EINVAL,
			"a stride of %u bytes does not suit %s; use a multiple of 8 that is at least %u, or 0",
			stride, kind->name, size);
	if (kind->max_count && count > kind->max_count)
		return setup_refuse(
			setup, -EINVAL,
			"%u locks are too many for %s; use at most %u", count,
			kind->name, kind->max_count);

	*locks = (struct lock_array){
		.id = id,
		.stride = stride,
		.count = count,
		.payload_offset = size - needs->payload,
		.lock_class = setup->nr_classes,
	};
	if (needs->beside)
		interleave(setup, needs->beside, stride);
	setup_reserve(setup, class_name(setup, needs), &locks->base,
		      (u64)count * stride - offset);
	setup->classes[setup->nr_classes++] = locks;
	return 0;
}

int lock_array_init(struct lock_array *locks, const struct lock_domain *domain)
{
	const struct lock_kind *kind = lock_kinds[locks->id];
	int err;

	for (; kind->init && locks->ready < locks->count; locks->ready++) {
		err = yield_now_and_then(locks->ready);
		if (!err)
			err = kind->init(lock_at(locks, locks->ready), domain);
		if (err)
			return err;
	}
	return 0;
}

void lock_array_destroy(struct lock_array *locks)
{
	const struct lock_kind *kind = lock_kinds[locks->id];

	while (kind->destroy && locks->ready) {
		kind->destroy(lock_at(locks, --locks->ready));
		yield_now_and_then(locks->ready);
	}
}
