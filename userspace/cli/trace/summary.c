// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "userspace/cli/trace/trace.h"

struct class_sum {
	const struct lwscale_trace_class *entry;
	double acquired;
	double blocking;
	double exclusive;
	double hottest; /* the acquisitions of one lock; NAN if all are private */
	uint64_t *holds;
	size_t nr_holds;
};

struct sums {
	struct class_sum classes[LWSCALE_TRACE_MAX_CLASSES];
	uint64_t *group_acquired;
	double transactions;
	uint64_t work_ns;
	uint64_t sleep_ns;
};

static void add_hold(struct class_sum *sum, uint64_t ns)
{
	size_t count = sum->nr_holds++;

	if (!(count & (count - 1)))
		sum->holds =
			xreallocarray(sum->holds, 2 * count + 1, sizeof(ns));
	sum->holds[count] = ns;
}

static void add_lock_event(struct sums *sums, struct class_sum *sum,
			   struct holds *holds,
			   const struct lwscale_trace_event *event)
{
	uint64_t now = sums->work_ns + sums->sleep_ns;

	if (lwscale_trace_takes(event) ||
	    event->op == LWSCALE_TRACE_OR_WAIT_FAILED) {
		sums->group_acquired[event->group]++;
		sum->acquired++;
		sum->blocking += event->op == LWSCALE_TRACE_ACQUIRE;
		sum->exclusive += event->mode == LWSCALE_EXCLUSIVE;
	}
	if (lwscale_trace_takes(event)) {
		holds_add(holds, event_lock(event), event->mode, now);
	} else if (lwscale_trace_releases(event)) {
		int place = holds_find(holds, event_lock(event));

		add_hold(sum, now - holds->held[place].since);
		holds_remove(holds, place);
	}
}

static void add_up(struct sums *sums, const struct lwscale_trace_header *trace)
{
	const struct lwscale_trace_group *groups = lwscale_trace_groups(trace);
	const struct lwscale_trace_event *event = lwscale_trace_events(trace);
	struct holds holds = {};

	for (uint32_t i = 0; i < trace->nr_classes; i++)
		sums->classes[i] = (struct class_sum){
			.entry = &lwscale_trace_classes(trace)[i],
			.hottest = NAN
		};
	for (uint32_t i = 0; i < trace->nr_events; i++, event++) {
		sums->work_ns += event->work_ns;
		if (event->op == LWSCALE_TRACE_END)
			sums->transactions++;
		else if (event->op == LWSCALE_TRACE_SLEEP)
			sums->sleep_ns += event->sleep_ns;
		else
			add_lock_event(
				sums,
				&sums->classes[groups[event->group].lock_class],
				&holds, event);
	}
	for (uint32_t i = 0; i < trace->nr_groups; i++) {
		struct class_sum *sum = &sums->classes[groups[i].lock_class];

		if (groups[i].scope != LWSCALE_TRACE_PRIVATE)
			sum->hottest = fmax(sum->hottest,
					    (double)sums->group_acquired[i] /
						    groups[i].count);
	}
}

static int ascending(const void *a, const void *b)
{
	uint64_t one = *(const uint64_t *)a, other = *(const uint64_t *)b;

	return (one > other) - (one < other);
}

static int most_acquired_first(const void *a, const void *b)
{
	const struct class_sum *one = a, *other = b;

	return (one->acquired < other->acquired) - (one->acquired > other->acquired) ?:
		       strcmp(one->entry->name, other->entry->name);
}

static json_t *holds_json(struct class_sum *sum)
{
	size_t last = sum->nr_holds - 1;

	if (!sum->nr_holds)
		return json_null();
	qsort(sum->holds, sum->nr_holds, sizeof(*sum->holds), ascending);
	return json_pack("{s:o, s:o, s:o}", "p50",
			 json_count(sum->holds[last / 2]), "p99",
			 json_count(sum->holds[last - last / 100]), "max",
			 json_count(sum->holds[last]));
}

static json_t *class_json(struct class_sum *sum, double transactions)
{
	json_t *json = json_object();

	put(json, "class", json_string(sum->entry->name));
	put(json, "kind",
	    json_string(sum->entry->flags & LWSCALE_TRACE_SPINLOCKS ?
				"spinlock" :
				"lwlock"));
	put(json, "acquired_per_op",
	    json_measure(sum->acquired / transactions));
	put(json, "blocking_per_op",
	    json_measure(sum->blocking / transactions));
	put(json, "write_share", json_measure(sum->exclusive / sum->acquired));
	put(json, "hold_ns", holds_json(sum));
	put(json, "hottest_share", json_measure(sum->hottest / sum->acquired));
	return json;
}

json_t *trace_summary(const char *name,
		      const struct lwscale_trace_header *trace)
{
	struct sums sums = { .group_acquired = xcalloc(trace->nr_groups,
						       sizeof(uint64_t)) };
	json_t *json = json_object(), *classes = json_array();
	char *cpu = clean_text(trace->cpu, CLEAN_WHOLE);
	double acquired = 0;

	add_up(&sums, trace);
	qsort(sums.classes, trace->nr_classes, sizeof(*sums.classes),
	      most_acquired_first);
	for (uint32_t i = 0; i < trace->nr_classes; i++) {
		acquired += sums.classes[i].acquired;
		append(classes,
		       class_json(&sums.classes[i], sums.transactions));
		free(sums.classes[i].holds);
	}
	put(json, "trace", quoted_json(name));
	put(json, "postgres",
	    json_sprintf("%u.%u", trace->server_version / 10000,
			 trace->server_version % 10000));
	put(json, "cpu", json_string(cpu));
	put(json, "clients", json_count(trace->clients));
	put(json, "transactions", json_count((uint64_t)sums.transactions));
	put(json, "work_ns",
	    json_measure((double)sums.work_ns / sums.transactions));
	put(json, "sleep_ns",
	    json_measure((double)sums.sleep_ns / sums.transactions));
	put(json, "acquired_per_op",
	    json_measure(acquired / sums.transactions));
	put(json, "classes", classes);
	free(sums.group_acquired);
	free(cpu);
	return json;
}
