// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <glob.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "userspace/cli/observe/observe.h"
#include "userspace/common/text.h"

#define HARDWARE(name, id)                                   \
	{                                                    \
		name, PERF_TYPE_HARDWARE, PERF_COUNT_HW_##id \
	}
#define SOFTWARE(name, id)                                   \
	{                                                    \
		name, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##id \
	}

static const struct {
	const char *name;
	uint32_t type;
	uint64_t config;
} generic[] = {
	HARDWARE("cycles", CPU_CYCLES),
	HARDWARE("cpu-cycles", CPU_CYCLES),
	HARDWARE("instructions", INSTRUCTIONS),
	HARDWARE("cache-references", CACHE_REFERENCES),
	HARDWARE("cache-misses", CACHE_MISSES),
	HARDWARE("branches", BRANCH_INSTRUCTIONS),
	HARDWARE("branch-instructions", BRANCH_INSTRUCTIONS),
	HARDWARE("branch-misses", BRANCH_MISSES),
	HARDWARE("bus-cycles", BUS_CYCLES),
	HARDWARE("ref-cycles", REF_CPU_CYCLES),
	HARDWARE("stalled-cycles-frontend", STALLED_CYCLES_FRONTEND),
	HARDWARE("idle-cycles-frontend", STALLED_CYCLES_FRONTEND),
	HARDWARE("stalled-cycles-backend", STALLED_CYCLES_BACKEND),
	HARDWARE("idle-cycles-backend", STALLED_CYCLES_BACKEND),
	SOFTWARE("cpu-clock", CPU_CLOCK),
	SOFTWARE("task-clock", TASK_CLOCK),
	SOFTWARE("page-faults", PAGE_FAULTS),
	SOFTWARE("faults", PAGE_FAULTS),
	SOFTWARE("minor-faults", PAGE_FAULTS_MIN),
	SOFTWARE("major-faults", PAGE_FAULTS_MAJ),
	SOFTWARE("context-switches", CONTEXT_SWITCHES),
	SOFTWARE("cs", CONTEXT_SWITCHES),
	SOFTWARE("cpu-migrations", CPU_MIGRATIONS),
	SOFTWARE("migrations", CPU_MIGRATIONS),
	SOFTWARE("alignment-faults", ALIGNMENT_FAULTS),
	SOFTWARE("emulation-faults", EMULATION_FAULTS),
};

/* In the order of enum perf_hw_cache_id. */
static const char *const caches[] = { "L1-dcache", "L1-icache", "LLC", "dTLB",
				      "iTLB",	   "branch",	"node" };

/* By enum perf_hw_cache_op_id, and then by its result. */
static const char *const accesses[] = { "loads",      "load-misses",
					"stores",     "store-misses",
					"prefetches", "prefetch-misses" };

/* Those of generic[], and then every access to every cache. */
static struct names known_names(void)
{
	struct names names = {};

	for (size_t i = 0; i < ARRAY_SIZE(generic); i++)
		names_add(&names, generic[i].name);
	for (size_t i = 0; i < ARRAY_SIZE(caches); i++)
		for (size_t j = 0; j < ARRAY_SIZE(accesses); j++)
			names_add(&names,
				  text_printf("%s-%s", caches[i], accesses[j])
					  .s);
	return names;
}

static void choose_known(struct event *event, const struct names *known)
{
	uint64_t index, access;

	if (names_nearest(known, event->name) < 0)
		die(STATUS_USAGE,
		    "unknown event '%s'; use perf's names, such as cycles, LLC-load-misses, context-switches, r01d2 or lwscale:sleep",
		    event->name);
	die_if(NULL, names_choose(known, "event", event->name, &index));
	if (index < ARRAY_SIZE(generic)) {
		event->type = generic[index].type;
		event->config = generic[index].config;
		return;
	}
	index -= ARRAY_SIZE(generic);
	access = index % ARRAY_SIZE(accesses);
	event->type = PERF_TYPE_HW_CACHE;
	event->config = index / ARRAY_SIZE(accesses) | (access / 2) << 8 |
			(access % 2) << 16;
}

static bool is_raw(const char *name)
{
	size_t digits;

	if (*name != 'r')
		return false;
	digits = strspn(name + 1, "0123456789abcdefABCDEF");
	return digits && digits <= 16 && !name[1 + digits];
}

/* NULL if tracefs is not mounted, or not open to this user. */
static const char *tracepoint_directory(void)
{
	static const char *const places[] = {
		"/sys/kernel/tracing/events",
		"/sys/kernel/debug/tracing/events",
	};

	for (size_t i = 0; i < ARRAY_SIZE(places); i++)
		if (!access(places[i], R_OK | X_OK))
			return places[i];
	return NULL;
}

static struct names tracepoints_of(const char *directory, const char *system)
{
	char *pattern = xasprintf("%s/%s/*/id", directory, system);
	struct names names = {};
	glob_t found = {};

	glob(pattern, 0, NULL, &found);
	for (size_t i = 0; i < found.gl_pathc; i++) {
		char *name = found.gl_pathv[i] + strlen(directory) + 1;

		*strrchr(name, '/') = '\0';
		*strrchr(name, '/') = ':';
		names_add(&names, name);
	}
	globfree(&found);
	free(pattern);
	return names;
}

/* A whole system may be missing because its module is, so that is no error. */
static char *explain_absence(const char *directory, const char *system,
			     const char *name)
{
	struct names names = tracepoints_of(directory, system);
	int nearest;
	char *why;

	if (names.count) {
		die_if(NULL, names_choose(&names, "event", name, NULL));
		names_free(&names);
		return xasprintf("its number in %s cannot be read; run as root",
				 directory);
	}
	names = tracepoints_of(directory, "*");
	nearest = names_nearest(&names, name);
	if (!names.count || nearest < 0)
		why = xasprintf("this kernel shows no tracepoints of '%s'",
				system);
	else
		why = xasprintf(
			"this kernel has no such tracepoint; did you mean '%s'?",
			names.words[nearest]);
	names_free(&names);
	return why;
}

static void find_tracepoint(struct event *event, const char *system,
			    const char *name)
{
	const char *directory = tracepoint_directory();
	char *path, *id;

	event->type = PERF_TYPE_TRACEPOINT;
	if (!directory) {
		event->unavailable = must(strdup(
			"cannot read /sys/kernel/tracing; mount tracefs, and run as root"));
		return;
	}
	path = xasprintf("%s/%s/%s/id", directory, system, name);
	id = lws_read_text(path);
	if (id)
		event->config = strtoull(id, NULL, 10);
	else
		event->unavailable =
			explain_absence(directory, system, event->name);
	free(id);
	free(path);
}

static bool is_word(const char *text)
{
	return *text &&
	       !text[strspn(
		       text,
		       "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-")];
}

struct event event_named(const char *name)
{
	struct event event = { .name = must(strdup(name)), .probe_fd = -1 };
	struct names parts = names_split(name, ':'), known = known_names();
	const char *first = parts.words[0];

	if (is_raw(name)) {
		event.type = PERF_TYPE_RAW;
		event.config = strtoull(name + 1, NULL, 16);
	} else if (parts.count == 1) {
		choose_known(&event, &known);
	} else if (parts.count == 2 && is_word(first) &&
		   is_word(parts.words[1]) && names_find(&known, first) < 0 &&
		   !is_raw(first)) {
		find_tracepoint(&event, first, parts.words[1]);
	} else {
		die(STATUS_USAGE,
		    "--events '%s': name each event in full, without modifiers or patterns; for those, use perf stat with --control",
		    name);
	}
	names_free(&known);
	names_free(&parts);
	return event;
}
