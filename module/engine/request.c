// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Reading struct lwscale_create. Nothing in it is trusted. */
#include "engine/request.h"
#include "engine/run.h"

#define CREATE_FLAGS                                         \
	(LWSCALE_CREATE_VERIFY | LWSCALE_CREATE_CHECK_ONLY | \
	 LWSCALE_CREATE_CONTINUOUS)
#define SETTING_SIZE_FIRST 56

/* Settings of tunables, which wait until the run's locks are known. */
struct pending_tunables {
	u32 count;
	struct {
		const char *name;
		const char *lock; /* one that has it */
		u64 value;
	} settings[2 * MAX_TUNABLES];
};

static int read_names(struct setup *setup, const struct lwscale_create *request)
{
	int lock;
	u32 i;

	if (!is_name(request->scenario) || !is_name(request->lock))
		return setup_refuse(setup, -EINVAL, "a name has no end");

	for (i = 0; (setup->scenario = scenario_at(i)); i++)
		if (!strcmp(setup->scenario->name, request->scenario))
			break;
	if (!setup->scenario)
		return setup_refuse(
			setup, -ENOENT,
			"there is no scenario '%s'; see lwscale list",
			request->scenario);

	lock = lock_find(request->lock);
	if (lock < 0)
		return setup_refuse(
			setup, -ENOENT,
			"the %s back end has no lock '%s'; see lwscale list",
			host_traits.name, request->lock);
	setup->lock = lock;
	return 0;
}

static int read_times(struct run *run, const struct lwscale_create *request)
{
	struct setup *setup = &run->setup;

	if (!request->duration_ns || request->duration_ns > MAX_DURATION_NS ||
	    request->warmup_ns > MAX_DURATION_NS)
		return setup_refuse(
			setup, -EINVAL,
			"the duration must be above zero, and it and the warm-up at most an hour each");
	run->phases[LWSCALE_PHASE_WARMUP].length_ns = request->warmup_ns;
	run->phases[LWSCALE_PHASE_MEASURE].length_ns = request->duration_ns;

	/* Elsewhere it is ignored, so that a sweep may mix isolations. */
	if (!setup_has_windows(setup))
		return 0;
	run->window_ns = request->window_ns;
	if (!run->window_ns)
		run->window_ns = setup->isolation == LWSCALE_ISOLATION_IRQ ?
					 NSEC_PER_MSEC :
					 10 * NSEC_PER_MSEC;
	return 0;
}

static int read_cpus(struct run *run, u64 from)
{
	struct setup *setup = &run->setup;
	size_t bytes = setup->workers * sizeof(*run->cpus);
	u32 i;

	run->cpus = host_alloc(bytes);
	if (!run->cpus)
		return -ENOMEM;
	if (from && host_copy_in(run->cpus, bytes, from, bytes))
		return -EFAULT;
	for (i = 0; i < setup->workers; i++) {
		if (!from)
			run->cpus[i] = LWSCALE_CPU_ANY;
		if (run->cpus[i] != LWSCALE_CPU_ANY &&
		    !host_cpu_online(run->cpus[i]))
			return setup_refuse(
				setup, -ENXIO,
				"CPU %u is not online; leave it out, or bring it online",
				run->cpus[i]);
	}
	return 0;
}

static int read_bands(struct setup *setup, const struct lwscale_setting *given)
{
	size_t bytes = given->data_size;

	if (!bytes || bytes % sizeof(*setup->bands) ||
	    bytes > LWSCALE_MAX_BANDS * sizeof(*setup->bands))
		return setup_refuse(setup, -EINVAL,
				    "%s needs 1 to %u struct lwscale_band",
				    given->name, LWSCALE_MAX_BANDS);
	setup->bands = host_alloc(bytes);
	if (!setup->bands)
		return -ENOMEM;
	setup->nr_bands = bytes / sizeof(*setup->bands);
	return host_copy_in(setup->bands, bytes, given->data, bytes);
}

static int read_trace(struct setup *setup, const struct lwscale_setting *given)
{
	u32 bytes = given->data_size;

	if (bytes < sizeof(struct lwscale_trace_header))
		return setup_refuse(setup, -EINVAL,
				    "this is too short to be a trace");
	if (bytes > LWSCALE_TRACE_MAX_MIB << 20)
		return setup_refuse(setup, -EINVAL,
				    "a trace may have at most %u MiB",
				    LWSCALE_TRACE_MAX_MIB);
	if (bytes > memory_limit())
		return -ENOMEM;
	setup->trace_bytes = bytes;
	return host_map(&setup->trace, bytes, LWSCALE_CPU_ANY) ?:
		       host_copy_in(setup->trace.base, bytes, given->data,
				    bytes);
}

static int check_range(struct setup *setup, const struct param *param,
		       u64 value)
{
	static const char *const units[] = {
		[LWSCALE_PARAM_COUNT] = "",
		[LWSCALE_PARAM_NS] = " ns",
		[LWSCALE_PARAM_BYTES] = " bytes",
		[LWSCALE_PARAM_PERCENT] = " parts per million",
		[LWSCALE_PARAM_CHOICE] = "",
		[LWSCALE_PARAM_ZIPF] = " millionths",
		[LWSCALE_PARAM_STALL] = " ns",
		[LWSCALE_PARAM_LOCK] = "",
		[LWSCALE_PARAM_DATA] = "",
		[LWSCALE_PARAM_RATE] = " a second",
	};

	if (param->type == LWSCALE_PARAM_STALL) {
		if (LWSCALE_STALL_PPB(value) > PPB)
			return setup_refuse(
				setup, -EINVAL,
				"the probability of %s must be at most 1",
				param->name);
		value = LWSCALE_STALL_NS(value);
	}
	if (value < param->min || value > param->max)
		return setup_refuse(setup, -EINVAL,
				    "%s is %llu%s; it must be %llu to %llu",
				    param->name, value, units[param->type],
				    param->min, param->max);
	return 0;
}

static int keep_tunable(struct setup *setup, struct pending_tunables *pending,
			const struct lwscale_setting *given)
{
	int index = -ENOENT;
	u32 id, i;

	for (id = 0; id < NR_OUR_LOCKS; id++) {
		index = lock_find_tunable(lock_kinds[id], given->name);
		if (index >= 0)
			break;
	}
	if (index < 0)
		return setup_refuse(setup, -ENOENT,
				    "%s has no parameter '%s'; see lwscale list",
				    setup->scenario->name, given->name);
	for (i = 0; i < pending->count; i++)
		if (!strcmp(pending->settings[i].name, given->name))
			return setup_refuse(setup, -EINVAL, "%s is set twice",
					    given->name);
	if (given->data || given->data_size)
		return setup_refuse(setup, -EINVAL, "%s takes no data",
				    given->name);
	if (i == ARRAY_SIZE(pending->settings))
		return setup_refuse(setup, -EINVAL,
				    "a run may set at most %u tunables", i);
	pending->settings[i].name = lock_kinds[id]->tunables[index].name;
	pending->settings[i].lock = lock_kinds[id]->name;
	pending->settings[i].value = given->value;
	pending->count++;
	return 0;
}

/* Returns the N of "lock-for-N", if the scenario takes its classes from a trace. */
static int find_trace_class(const struct setup *setup, const char *name)
{
	char wanted[LWSCALE_NAME_LEN];
	int i;

	for (i = 0; i < MAX_CLASSES && !setup->scenario->nr_classes; i++) {
		snprintf(wanted, sizeof(wanted), "lock-for-%d", i);
		if (!strcmp(name, wanted))
			return i;
	}
	return -ENOENT;
}

static int set_class_lock(struct setup *setup, int lock_class,
			  const struct lwscale_setting *given)
{
	if (setup->class_locks_given & BIT_ULL(lock_class))
		return setup_refuse(setup, -EINVAL, "%s is set twice",
				    given->name);
	if (given->value > NR_LOCKS || given->data || given->data_size)
		return setup_refuse(setup, -EINVAL,
				    "%s must be 0 to %d, with no data",
				    given->name, NR_LOCKS);
	setup->class_locks_given |= BIT_ULL(lock_class);
	setup->class_locks[lock_class] = given->value;
	return 0;
}

/* As the run's lock, or as the lock of one class. */
static bool names_lock(const struct setup *setup, u32 id)
{
	u32 i;

	for (i = 0; i < setup->scenario->nr_params; i++)
		if (setup->scenario->params[i]->type == LWSCALE_PARAM_LOCK &&
		    setup->values[i] == id + 1)
			return true;
	for (i = 0; i < MAX_CLASSES; i++)
		if (setup->class_locks[i] == id + 1)
			return true;
	return setup->lock == id;
}

/* Sets it for each of the run's locks that has a tunable of that name. */
static int apply_tunable(struct setup *setup, const char *name,
			 const char *lock, u64 value)
{
	bool found = false;
	int index, err;
	u32 id;

	for (id = 0; id < NR_OUR_LOCKS; id++) {
		index = lock_find_tunable(lock_kinds[id], name);
		if (index < 0 || !names_lock(setup, id))
			continue;
		err = check_range(setup, &lock_kinds[id]->tunables[index],
				  value);
		if (err)
			return err;
		setup->tunables.values[id][index] = value;
		found = true;
	}
	if (found)
		return 0;
	return setup_refuse(setup, -ENOENT,
			    "%s is a tunable of %s, which this run does not use",
			    name, lock);
}

static int apply_setting(struct setup *setup, struct pending_tunables *pending,
			 const struct lwscale_setting *given)
{
	const struct param *param;
	int index, err;

	if (!is_name(given->name) || given->pad)
		return setup_refuse(setup, -EINVAL,
				    "a setting has a bad name or padding");
	index = find_trace_class(setup, given->name);
	if (index >= 0)
		return set_class_lock(setup, index, given);
	index = setup_find(setup, given->name);
	if (index < 0)
		return keep_tunable(setup, pending, given);
	if (setup->given & BIT_ULL(index))
		return setup_refuse(setup, -EINVAL, "%s is set twice",
				    given->name);
	setup->given |= BIT_ULL(index);

	param = setup->scenario->params[index];
	err = check_range(setup, param, given->value);
	if (err)
		return err;
	setup->values[index] = given->value;
	if (param->type == LWSCALE_PARAM_ZIPF && given->value)
		return read_bands(setup, given);
	if (param->type == LWSCALE_PARAM_DATA && given->value)
		return read_trace(setup, given);
	if (given->data || given->data_size)
		return setup_refuse(setup, -EINVAL, "%s takes no data",
				    given->name);
	return 0;
}

static int read_settings(struct setup *setup,
			 const struct lwscale_create *request)
{
	u64 size = request->setting_size;
	struct pending_tunables pending = {};
	struct lwscale_setting given;
	int err = 0;
	u32 i;

	for (i = 0; i < setup->scenario->nr_params; i++)
		setup->values[i] = setup->scenario->params[i]->initial;
	lock_tunables_init(&setup->tunables);

	if (request->nr_settings > LWSCALE_MAX_SETTINGS)
		return setup_refuse(setup, -EINVAL,
				    "there may be at most %u settings",
				    LWSCALE_MAX_SETTINGS);
	if (request->nr_settings &&
	    (size < SETTING_SIZE_FIRST || size > MAX_STRUCT_SIZE))
		return setup_refuse(
			setup, -EINVAL,
			"setting_size must be sizeof(struct lwscale_setting)");
	for (i = 0; i < request->nr_settings && !err; i++) {
		err = host_copy_in(&given, sizeof(given),
				   request->settings + i * size, size);
		if (!err)
			err = apply_setting(setup, &pending, &given);
	}
	for (i = 0; i < pending.count && !err; i++)
		err = apply_tunable(setup, pending.settings[i].name,
				    pending.settings[i].lock,
				    pending.settings[i].value);
	return err;
}

int run_read_request(struct run *run, const struct lwscale_create *request)
{
	struct setup *setup = &run->setup;
	int err;

	if (request->flags & ~CREATE_FLAGS || request->pad)
		return setup_refuse(setup, -EINVAL,
				    "unknown flags, or nonzero padding");
	if (request->isolation > LWSCALE_ISOLATION_IRQ)
		return setup_refuse(setup, -EINVAL, "there is no isolation %u",
				    request->isolation);
	if (!request->workers || request->workers > MAX_WORKERS)
		return setup_refuse(setup, -EINVAL,
				    "there must be 1 to %u workers, not %u",
				    MAX_WORKERS, request->workers);
	setup->isolation = request->isolation;
	setup->workers = request->workers;
	setup->verify = request->flags & LWSCALE_CREATE_VERIFY;
	setup->seed = request->seed;
	run->continuous = request->warmup_ns &&
			  (request->flags & LWSCALE_CREATE_CONTINUOUS);

	err = read_names(setup, request);
	if (!err)
		err = read_times(run, request);
	if (!err)
		err = read_cpus(run, request->cpus);
	if (!err)
		err = read_settings(setup, request);
	if (err)
		return err;

	run->state = host_alloc(setup->scenario->state_size);
	if (!run->state)
		return -ENOMEM;
	return setup->scenario->plan(run->state, setup);
}
