// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "userspace/cli/sweep/sweep.h"

#define DEFAULT_REPEATS 5
#define MAX_DEFAULT_WARMUP (100 * NS_PER_MS)
#define LOCK_FOR "lock-for-"
#define MILLION 1000000ULL

/* The items of a comma list; none if the option and @fallback are absent. */
static struct names get_list(const struct options *options, const char *key,
			     const char *fallback)
{
	const char *text = options_get(options, key, fallback);
	struct names items = {};

	if (!text)
		return items;
	items = names_split(text, ',');
	if (items.count > MAX_POINTS)
		die(STATUS_USAGE,
		    "--%s has %zu values, and a sweep may have %d points", key,
		    items.count, MAX_POINTS);
	if (names_find(&items, "") >= 0)
		die(STATUS_USAGE,
		    "--%s '%s': the list has an empty item; remove the extra comma",
		    key, text);
	return items;
}

static uint64_t get_number(const struct options *options, const char *key,
			   enum quantity quantity, uint64_t min, uint64_t max,
			   uint64_t fallback)
{
	const char *text = options_get(options, key, NULL);

	if (!text)
		return fallback;
	if (strchr(text, ','))
		die(STATUS_USAGE, "--%s '%s': takes one value, not a list", key,
		    text);
	return parse_in_range(key, text, quantity, min, max);
}

static void plan_words(struct axis *axis, const struct options *options,
		       const char *key, const char *const *words, size_t count,
		       unsigned int fallback)
{
	struct names items = get_list(options, key, NULL);

	for (size_t i = 0; i < items.count; i++)
		axis_add(axis, choose_word(words, count, key, items.words[i]));
	if (!items.count)
		axis_add(axis, fallback);
	names_free(&items);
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
	struct names items = get_list(options, "lock-for", NULL);
	struct names classes = lock_classes(params);
	json_t *origin = json_object_get(options->origins, "lock-for");

	if (items.count && !classes.count)
		die(STATUS_USAGE,
		    "--lock-for: this scenario has one class of locks; use --lock");
	for (size_t i = 0; i < items.count; i++) {
		struct names pair = names_split(items.words[i], '=');
		struct text key;

		if (pair.count != 2 || !*pair.words[0] || !*pair.words[1])
			die(STATUS_USAGE,
			    "--lock-for '%s': expected CLASS=LOCK, such as %s=lw-cas; to sweep a class, use --lock-for-%s LOCK,LOCK",
			    items.words[i], classes.words[0], classes.words[0]);
		for (char *c = pair.words[0]; *c; c++)
			*c = (char)tolower((unsigned char)*c);
		names_choose(&classes, "lock class", pair.words[0]);
		key = text_printf(LOCK_FOR "%s", pair.words[0]);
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

static void plan_scenario(struct sweep *sweep, const struct options *options)
{
	const struct names *operands = &options->operands;
	const struct lwscale_describe *entry;
	struct names params = {};

	if (sweep->driver)
		sweep->scenario = &sweep->driver->scenario;
	else
		sweep->scenario = catalog_scenario(sweep->lws,
						   operands->count ?
							   operands->words[0] :
							   DEFAULT_SCENARIO);
	while ((entry = sweep_entry(sweep, LWSCALE_TABLE_PARAMS, params.count)))
		names_add(&params, entry->name);
	if (!sweep->driver)
		plan_lock_for(options, &params);
	/* To name a lock for the clock's hand is to ask for one. */
	if (names_find(&params, "clock-hand") >= 0 &&
	    options_has(options, LOCK_FOR "sweep") &&
	    !options_has(options, "clock-hand"))
		put(options->values, "clock-hand", json_string("spinlock"));
	options_check(options, &params, sweep->driver ? 0 : 1);
	if (params.count > LWSCALE_MAX_SETTINGS)
		die(STATUS_FAILED,
		    "this scenario has too many parameters; upgrade lwscale, or raise LWSCALE_MAX_SETTINGS");
	sweep->nr_axes = AXIS_PARAMS + params.count;
	names_free(&params);

	for (unsigned int axis = AXIS_PARAMS; axis < sweep->nr_axes; axis++) {
		const struct lwscale_describe *param = sweep_param(sweep, axis);
		struct names items = get_list(options, param->name, NULL);

		for (size_t i = 0; i < items.count; i++) {
			axis_add(&sweep->axes[axis],
				 param_parse(param, items.words[i]));
		}
		if (!items.count)
			axis_add(&sweep->axes[axis], param->initial);
		names_free(&items);
	}
}

static uint64_t default_warmup(const struct sweep *sweep)
{
	uint64_t duration = sweep->common.duration_ns;

	if (sweep->driver)
		return 0;
	if (sweep->machine.model)
		return duration / SIM_WARMUP_DIVISOR;
	return duration / 10 < MAX_DEFAULT_WARMUP ? duration / 10 :
						    MAX_DEFAULT_WARMUP;
}

static void plan_runs(struct sweep *sweep, const struct options *options)
{
	uint64_t longest = lwscale_get_info(sweep->lws)->max_duration_ns;
	struct lwscale_spec *common = &sweep->common;
	uint64_t repeats = DEFAULT_REPEATS;

	if (sweep->machine.model) {
		sweep->auto_duration =
			!strcasecmp(options_get(options, "duration", "auto"),
				    "auto");
		sweep->auto_warmup = !options_has(options, "warmup");
	}
	/* A study's verdicts need them all. */
	if (sweep->machine.model && strcmp(options->command, "study") != 0)
		repeats = SIM_REPEATS;

	common->duration_ns = sweep->auto_duration ?
				      SIM_FIRST_DURATION_NS :
				      get_number(options, "duration",
						 QUANTITY_TIME, 1, longest,
						 NS_PER_SEC);
	common->warmup_ns = get_number(options, "warmup", QUANTITY_TIME, 0,
				       longest, default_warmup(sweep));
	common->window_ns =
		get_number(options, "window", QUANTITY_TIME, 0, longest, 0);
	common->seed =
		get_number(options, "seed", QUANTITY_COUNT, 0, INT64_MAX, 1);
	sweep->repeats = get_number(options, "repeat", QUANTITY_COUNT, 1,
				    MAX_REPEATS, repeats);
	if (sweep->driver || options_has(options, "verify"))
		common->flags |= LWSCALE_RUN_VERIFY;
}

uint64_t plan_worker_count(const struct sweep *sweep, const char *text)
{
	uint32_t most = lwscale_get_info(sweep->lws)->max_workers;
	size_t length = strlen(text);
	uint64_t factor = 0, count;
	char *number;

	if (!length || tolower((unsigned char)text[length - 1]) != 'x')
		return parse_in_range("workers", text, QUANTITY_COUNT, 1, most);
	number = must(strndup(text, length - 1));
	if (lws_quantity_parse(QUANTITY_DECIMAL, number, &factor) || !factor ||
	    factor > most * MILLION)
		die(STATUS_USAGE,
		    "--workers '%s': expected a count, or a multiple of the CPUs such as 0.5x or 2x",
		    text);
	free(number);
	count = (factor * sweep->machine.nr_cpus + MILLION - 1) / MILLION;
	return count < most ? count : most;
}

static void plan_workers(struct sweep *sweep, const struct options *options)
{
	uint32_t most = lwscale_get_info(sweep->lws)->max_workers;
	struct names items = get_list(options, "workers", NULL);
	struct axis *axis = &sweep->axes[AXIS_WORKERS];
	struct machine *machine = &sweep->machine;

	machine_survey(machine, options_get(options, "cpus", NULL));
	options_set_context(options, "workers");
	for (size_t i = 0; i < items.count; i++)
		axis_add(axis, plan_worker_count(sweep, items.words[i]));
	if (!items.count)
		axis_add(axis,
			 machine->nr_cpus < most ? machine->nr_cpus : most);
	names_free(&items);

	plan_words(&sweep->axes[AXIS_PLACEMENT], options, "placement",
		   placement_names, NR_PLACEMENTS, PLACEMENT_CORES);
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
		die(STATUS_USAGE,
		    "--mem-node '%s': expected a NUMA node's number, or 'interleave'",
		    text);
	machine_check_node(&sweep->machine, node);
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
			die(STATUS_USAGE,
			    "the %s back end does not offer isolation '%s' here; 'lwscale list' shows what each back end has",
			    sweep->backend, isolation_names[isolation]);
		windows |= isolation_has_windows(isolation);
	}
	options_set_context(options, "window");
	if (sweep->common.window_ns && !windows)
		die(STATUS_USAGE, "--window needs --isolation preempt or irq");
}

static const struct lwscale_describe *name_lock(struct sweep *sweep,
						const char *name)
{
	const struct lwscale_describe *lock;

	if (sweep->driver)
		lock = catalog_our_lock(sweep->lws, name);
	else
		lock = catalog_lock(sweep->lws, sweep->backend, name);
	axis_add(&sweep->axes[AXIS_LOCK], lock->index);
	axis_add(&sweep->named_locks, lock->index);
	return lock;
}

static void plan_locks(struct sweep *sweep, const struct options *options)
{
	const char *baseline = options_get(options, "baseline", NULL);
	struct names items = get_list(options, "lock", "lw-cas");
	const struct lwscale_describe *lock;

	for (size_t i = 0; i < items.count; i++) {
		if (strcmp(items.words[i], "all") != 0) {
			name_lock(sweep, items.words[i]);
			continue;
		}
		for (lock = lwscale_get_entry(sweep->lws, LWSCALE_TABLE_LOCKS,
					      0, 0);
		     lock; lock = next_entry(sweep->lws, lock))
			if (sweep->driver ? lock_is_ours(lock) :
					    lock->flags & LWSCALE_LOCK_EXCLUDES)
				axis_add(&sweep->axes[AXIS_LOCK], lock->index);
	}
	names_free(&items);

	options_set_context(options, "baseline");
	if (baseline && strchr(baseline, ','))
		die(STATUS_USAGE, "--baseline '%s': takes one lock, not a list",
		    baseline);
	if (baseline)
		sweep->baseline = name_lock(sweep, baseline);
}

/* A newer module may prefer one that has no name here. */
static unsigned int default_isolation(const struct lwscale *lws)
{
	unsigned int preferred = lwscale_get_info(lws)->default_isolation;

	return preferred < ARRAY_SIZE(isolation_names) ? preferred :
							 LWSCALE_ISOLATION_NONE;
}

/* Returns NULL, or why the native back end is standing in. */
static char *open_backend(struct sweep *sweep, const struct options *options)
{
	struct names backends = catalog_backends();
	const char *name = options_get(options, "backend", "kernel");
	char *error;

	sweep->backend =
		lwscale_backend_name(names_choose(&backends, "back end", name));
	names_free(&backends);
	if (sweep->driver && strcmp(sweep->backend, "kernel") != 0)
		die(STATUS_USAGE,
		    "only the kernel back end has locks that processes can share; to check locks on threads, use 'lwscale run --backend %s --verify'",
		    sweep->backend);
	if (sweep->lws || !lwscale_open(sweep->backend, &sweep->lws))
		return NULL;
	error = must(strdup(lwscale_error()));
	sweep->lws = catalog_open_native();
	return error;
}

void plan_sweep(struct sweep *sweep, const struct options *options,
		struct driver *driver, struct lwscale *lws)
{
	char *unavailable;

	*sweep = (struct sweep){ .driver = driver,
				 .lws = lws,
				 .borrows_lws = lws };
	unavailable = open_backend(sweep, options);

	/* Mistakes in these are worth knowing before one loads a module. */
	plan_scenario(sweep, options);
	simulation_choose(&sweep->machine, sweep->lws, sweep->backend, options);
	plan_runs(sweep, options);
	plan_workers(sweep, options);
	plan_memory(sweep, options);
	plan_words(&sweep->axes[AXIS_ISOLATION], options, "isolation",
		   isolation_names, ARRAY_SIZE(isolation_names),
		   driver ? LWSCALE_ISOLATION_NONE :
			    default_isolation(sweep->lws));
	if (unavailable)
		set_error_context(NULL);
	if (unavailable && driver)
		die(STATUS_FAILED, "%s", unavailable);
	if (unavailable)
		die(STATUS_FAILED,
		    "%s; or measure on ordinary threads with --backend native",
		    unavailable);

	check_isolations(sweep, options);
	plan_locks(sweep, options);
	options_set_context(options, "");
	sweep_expand(sweep);
}
