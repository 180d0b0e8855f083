// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "userspace/cli/sweep/sweep.h"

#define LOCK_FOR "lock-for-"

static const struct lwscale_describe common_axes[AXIS_PARAMS] = {
	[AXIS_LOCK] = { .name = "lock", .type = LWSCALE_PARAM_LOCK },
	[AXIS_WORKERS] = { .name = "workers" },
	[AXIS_PLACEMENT] = { .name = "placement",
			     .type = LWSCALE_PARAM_CHOICE,
			     .choices = PLACEMENT_NAMES },
	[AXIS_ISOLATION] = { .name = "isolation",
			     .type = LWSCALE_PARAM_CHOICE,
			     .choices = ISOLATION_NAMES },
};

/* From the list of its option, or else with @fallback alone. */
static void plan_axis(struct sweep *sweep, const struct options *options,
		      unsigned int axis, uint64_t fallback)
{
	const char *key = sweep->axes[axis].param->name;
	const struct lwscale_describe *param = sweep->axes[axis].param;
	bool names_files = param->type == LWSCALE_PARAM_DATA;
	struct names items = options_list(options, key, NULL);

	if (names_files && !items.count && fallback)
		names_add(&items, param_format(sweep->lws, param, fallback).s);
	if (items.count > MAX_POINTS)
		options_refuse(
			options, key,
			"--%s has %zu values, and a sweep may have %d points",
			key, items.count, MAX_POINTS);
	for (size_t i = 0; i < items.count; i++)
		die_if(options_origin(options, key),
		       axis_add_item(sweep, axis, items.words[i]));
	if (!items.count)
		axis_add(&sweep->axes[axis], fallback);
	names_free(&items);
}

static void add_axis(struct sweep *sweep, const struct options *options,
		     const struct lwscale_describe *param)
{
	if (sweep->nr_axes == MAX_AXES)
		die(STATUS_FAILED,
		    "this scenario has too many parameters; upgrade lwscale, or raise LWSCALE_MAX_SETTINGS");
	sweep->axes[sweep->nr_axes].param = param;
	plan_axis(sweep, options, sweep->nr_axes++, param->initial);
}

struct text class_key(const char *name)
{
	struct text key = text_printf(LOCK_FOR "%.*s",
				      LWSCALE_NAME_LEN - (int)sizeof(LOCK_FOR),
				      name);

	for (char *c = key.s; *c; c++)
		*c = (char)(*c == '_' ? '-' : tolower((unsigned char)*c));
	return key;
}

static struct names lock_classes(const struct names *params)
{
	struct names classes = {};

	for (size_t i = 0; i < params->count; i++)
		if (!strncmp(params->words[i], LOCK_FOR, strlen(LOCK_FOR)))
			names_add(&classes,
				  params->words[i] + strlen(LOCK_FOR));
	return classes;
}

void plan_lock_for(const struct options *options, const struct names *params)
{
	struct names items = options_list(options, "lock-for", NULL);
	struct names classes = lock_classes(params);
	json_t *origin = json_object_get(options->origins, "lock-for");

	if (items.count && !classes.count)
		options_refuse(
			options, "lock-for",
			names_find(params, "trace") >= 0 ?
				"--lock-for needs --trace" :
			names_find(params, "script") >= 0 ?
				"--lock-for: a server has one kind of LWLock; use --lock" :
				"--lock-for: this scenario has one class of locks; use --lock");
	for (size_t i = 0; i < items.count; i++) {
		struct names pair = names_split(items.words[i], '=');
		struct text key;

		if (pair.count != 2 || !*pair.words[0] || !*pair.words[1])
			options_refuse(
				options, "lock-for",
				"--lock-for '%s': expected CLASS=LOCK, such as %s=lw-cas; to sweep a class, use --lock-for-%s LOCK,LOCK",
				items.words[i], classes.words[0],
				classes.words[0]);
		key = class_key(pair.words[0]);
		die_if(json_string_value(origin),
		       names_choose(&classes, "lock class",
				    key.s + strlen(LOCK_FOR), NULL));
		put(options->values, key.s, json_string_nocheck(pair.words[1]));
		if (origin)
			put(options->origins, key.s, json_incref(origin));
		else
			json_object_del(options->origins, key.s);
		names_free(&pair);
	}
	json_object_del(options->values, "lock-for");
	names_free(&classes);
	names_free(&items);
}

/* One option cannot stand for both. */
static void refuse_clashes(const struct sweep *sweep,
			   const struct options *options,
			   const struct names *params)
{
	for_each_entry(lock, sweep->lws, LWSCALE_TABLE_LOCKS, 0)
		for_each_entry(tunable, sweep->lws, LWSCALE_TABLE_TUNABLES,
			       lock->index)
			if (names_find(params, tunable->name) >= 0 ||
			    options_knows(options, tunable->name))
				die(STATUS_FAILED,
				    "%s has a tunable '%s', but --%s means something else already; rename the tunable",
				    lock->name, tunable->name, tunable->name);
}

/* An axis for each class of the traces that was given a lock. */
static void plan_class_locks(struct sweep *sweep, const struct options *options,
			     const struct names *keys)
{
	sweep->class_params =
		xcalloc(keys->count, sizeof(*sweep->class_params));
	for (size_t i = 0; i < keys->count; i++) {
		struct lwscale_describe *param = &sweep->class_params[i];

		*param = (struct lwscale_describe){
			.table = LWSCALE_TABLE_CLASSES,
			.type = LWSCALE_PARAM_LOCK
		};
		snprintf(param->name, sizeof(param->name), "%s",
			 keys->words[i]);
		if (options_has(options, param->name))
			add_axis(sweep, options, param);
	}
}

static void plan_scenario(struct sweep *sweep, const struct options *options)
{
	const struct own_scenario *own = sweep->backend->own;
	const struct names *operands = &options->operands;
	const struct lwscale_describe *param;
	struct names keys = {}, class_keys = {};

	if (own)
		sweep->scenario = &own->scenario;
	else
		die_if(NULL,
		       catalog_scenario(sweep->lws,
					operands->count ? operands->words[0] :
							  DEFAULT_SCENARIO,
					&sweep->scenario));
	while ((param = sweep_entry(sweep, LWSCALE_TABLE_PARAMS, keys.count)))
		names_add(&keys, param->name);
	if (names_find(&keys, "trace") >= 0 && options_has(options, "trace"))
		die_if(options_origin(options, "trace"),
		       trace_add_class_keys(options_get(options, "trace", NULL),
					    &class_keys));
	for (size_t i = 0; i < class_keys.count; i++)
		names_add(&keys, class_keys.words[i]);
	if (!sweep->backend->lock_objects) {
		refuse_clashes(sweep, options, &keys);
		plan_lock_for(options, &keys);
		catalog_add_tunables(sweep->lws, &keys);
	}
	/* To name a lock for the clock's hand is to ask for one, and the result must say so. */
	if (names_find(&keys, "clock-hand") >= 0 &&
	    options_has(options, LOCK_FOR "sweep") &&
	    !options_has(options, "clock-hand"))
		put(options->values, "clock-hand", json_string("spinlock"));
	options_check(options, &keys, !own);
	names_free(&keys);

	for (unsigned int i = 0;
	     (param = sweep_entry(sweep, LWSCALE_TABLE_PARAMS, i)); i++)
		add_axis(sweep, options, param);
	plan_class_locks(sweep, options, &class_keys);
	names_free(&class_keys);
}

static void plan_runs(struct sweep *sweep, const struct options *options)
{
	uint64_t longest = lwscale_get_info(sweep->lws)->max_duration_ns,
		 warmup;
	const struct backend *backend = sweep->backend;
	struct lwscale_spec *common = &sweep->common;

	if (!sweep->auto_duration)
		common->duration_ns = options_number(options, "duration",
						     QUANTITY_TIME, 1, longest,
						     NS_PER_SEC);
	warmup = common->duration_ns / backend->warmup_divisor;
	common->warmup_ns = options_number(options, "warmup", QUANTITY_TIME, 0,
					   longest,
					   warmup < backend->max_warmup_ns ?
						   warmup :
						   backend->max_warmup_ns);
	common->window_ns =
		options_number(options, "window", QUANTITY_TIME, 0, longest, 0);
	common->seed = options_number(options, "seed", QUANTITY_COUNT, 0,
				      INT64_MAX, 1);
	sweep->repeats = options_number(options, "repeat", QUANTITY_COUNT, 1,
					MAX_REPEATS, backend->repeats);
	if (backend->lock_objects || options_has(options, "verify"))
		common->flags |= LWSCALE_RUN_VERIFY;
}

static void plan_workers(struct sweep *sweep, const struct options *options)
{
	uint32_t most = lwscale_get_info(sweep->lws)->max_workers;
	struct machine *machine = &sweep->machine;

	die_if(options_origin(options, "cpus"),
	       machine_survey(machine, options_get(options, "cpus", NULL)));
	plan_axis(sweep, options, AXIS_WORKERS,
		  machine->nr_cpus < most ? machine->nr_cpus : most);
	plan_axis(sweep, options, AXIS_PLACEMENT, PLACEMENT_CORES);
}

static void plan_memory(struct sweep *sweep, const struct options *options)
{
	const char *text = options_get(options, "mem-node", NULL);
	uint64_t node;

	if (!text)
		return;
	if (!strcmp(text, "interleave")) {
		sweep->common.mem_policy = LWSCALE_MEM_INTERLEAVE;
		return;
	}
	if (lws_quantity_parse(QUANTITY_COUNT, text, &node) || node > INT32_MAX)
		options_refuse(
			options, "mem-node",
			"--mem-node '%s': expected a NUMA node's number, or 'interleave'",
			text);
	die_if(options_origin(options, "mem-node"),
	       machine_check_node(&sweep->machine, node));
	sweep->common.mem_policy = LWSCALE_MEM_BIND;
	sweep->common.mem_node = node;
}

static void check_isolations(const struct sweep *sweep,
			     const struct options *options)
{
	uint32_t offered = lwscale_get_info(sweep->lws)->isolations;
	const struct axis *axis = &sweep->axes[AXIS_ISOLATION];
	bool windows = false;

	for (size_t i = 0; i < axis->count; i++) {
		uint64_t isolation = axis->values[i];

		if (!(offered & 1U << isolation))
			options_refuse(
				options, "isolation",
				"the %s back end does not offer isolation '%s' here; 'lwscale list' shows what each back end has",
				sweep->backend->name,
				isolation_names[isolation]);
		windows |= isolation_has_windows(isolation);
	}
	if (sweep->common.window_ns && !windows)
		options_refuse(options, "window",
			       "--window needs --isolation preempt or irq");
}

static const struct lwscale_describe *
name_lock(struct sweep *sweep, const char *origin, const char *name)
{
	uint64_t value;

	die_if(origin, axis_parse(sweep, AXIS_LOCK, name, &value));
	axis_add(&sweep->axes[AXIS_LOCK], value);
	axis_add(&sweep->named_locks, value);
	return lwscale_get_entry(sweep->lws, LWSCALE_TABLE_LOCKS, 0, value - 1);
}

static void plan_locks(struct sweep *sweep, const struct options *options)
{
	const char *baseline = options_get(options, "baseline", NULL);
	struct names items =
		options_list(options, "lock", sweep->backend->lock);

	for (size_t i = 0; i < items.count; i++) {
		if (strcmp(items.words[i], "all") != 0) {
			name_lock(sweep, options_origin(options, "lock"),
				  items.words[i]);
			continue;
		}
		for_each_entry(lock, sweep->lws, LWSCALE_TABLE_LOCKS, 0)
			if (sweep->backend->lock_objects ?
				    lock_is_ours(lock) :
				    lock->flags & LWSCALE_LOCK_EXCLUDES)
				axis_add(&sweep->axes[AXIS_LOCK],
					 1 + lock->index);
	}
	names_free(&items);

	if (baseline && strchr(baseline, ','))
		options_refuse(options, "baseline",
			       "--baseline '%s': takes one lock, not a list",
			       baseline);
	if (baseline)
		sweep->baseline = name_lock(sweep,
					    options_origin(options, "baseline"),
					    baseline);
}

static bool sweep_has_lock(const struct sweep *sweep,
			   const struct lwscale_describe *lock)
{
	for (unsigned int axis = 0; axis < sweep->nr_axes; axis++)
		if (sweep->axes[axis].param->type == LWSCALE_PARAM_LOCK &&
		    axis_find(&sweep->axes[axis], 1 + lock->index) >= 0)
			return true;
	return false;
}

/* A study's file may set a tunable for a lock that only some of its sweeps have. */
static void plan_tunable(struct sweep *sweep, const struct options *options,
			 const char *name)
{
	const char *origin = options_origin(options, name);
	struct names owners = {};
	char *owner;

	for_each_entry(lock, sweep->lws, LWSCALE_TABLE_LOCKS, 0) {
		const struct lwscale_describe *tunable =
			lwscale_find_entry(sweep->lws, LWSCALE_TABLE_TUNABLES,
					   lock->index, name);

		if (tunable && sweep_has_lock(sweep, lock)) {
			add_axis(sweep, options, tunable);
			names_free(&owners);
			return;
		}
		if (tunable)
			names_add(&owners, lock->name);
	}
	owner = names_join(&owners, " or ");
	if (!origin)
		die(STATUS_USAGE, "--%s is a tunable of %s; add that to --lock",
		    name, owner);
	notice_at(origin, "'%s' is left out of a sweep that does not have %s",
		  name, owner);
	names_free(&owners);
	free(owner);
}

static void plan_tunables(struct sweep *sweep, const struct options *options)
{
	struct names names = {};

	catalog_add_tunables(sweep->lws, &names);
	for (size_t i = 0; i < names.count; i++)
		if (options_has(options, names.words[i]))
			plan_tunable(sweep, options, names.words[i]);
	names_free(&names);
}

/* A newer module may prefer one that has no name here. */
static unsigned int default_isolation(const struct sweep *sweep)
{
	unsigned int preferred =
		lwscale_get_info(sweep->lws)->default_isolation;

	if (sweep->backend->lock_objects ||
	    preferred >= ARRAY_SIZE(isolation_names))
		return LWSCALE_ISOLATION_NONE;
	return preferred;
}

void plan_sweep(struct sweep *sweep, const struct options *options,
		const struct backend *backend, struct lwscale *lws)
{
	char *unavailable = NULL;

	*sweep = (struct sweep){ .backend = backend,
				 .lws = lws,
				 .borrows_lws = lws };
	for (; sweep->nr_axes < AXIS_PARAMS; sweep->nr_axes++)
		sweep->axes[sweep->nr_axes].param =
			&common_axes[sweep->nr_axes];
	if (!lws && catalog_try_open(backend->name, &sweep->lws)) {
		unavailable = must(strdup(lwscale_error()));
		sweep->lws = catalog_open("native");
	}

	/* Mistakes in these are worth knowing before one loads a module. */
	plan_scenario(sweep, options);
	backend->plan(sweep, options);
	plan_runs(sweep, options);
	plan_workers(sweep, options);
	plan_memory(sweep, options);
	plan_axis(sweep, options, AXIS_ISOLATION, default_isolation(sweep));
	if (unavailable)
		die(STATUS_FAILED, "%s%s", unavailable,
		    backend->lock_objects ?
			    "" :
			    "; or measure on ordinary threads with --backend native");

	check_isolations(sweep, options);
	plan_locks(sweep, options);
	plan_tunables(sweep, options);
	sweep_expand(sweep);
}
