// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "scenarios/trace.h"

/* A transaction, as far as it has been read. */
struct walk {
	const struct lwscale_trace_event *held[LWSCALE_TRACE_MAX_DEPTH];
	u32 depth;
	u64 hold_ns;
	u64 busy_ns;
};

static int check_header(struct setup *setup,
			const struct lwscale_trace_header *trace)
{
	u64 bytes =
		sizeof(*trace) +
		(u64)trace->nr_classes * sizeof(struct lwscale_trace_class) +
		(u64)trace->nr_groups * sizeof(struct lwscale_trace_group) +
		(u64)trace->nr_events * sizeof(struct lwscale_trace_event);

	if (memcmp(trace->magic, LWSCALE_TRACE_MAGIC, sizeof(trace->magic)) !=
		    0 ||
	    !trace->format)
		return setup_refuse(
			setup, -EINVAL,
			"this is not a trace; record one with 'lwscale run sql --backend postgres --record FILE'");
	if (trace->format > LWSCALE_TRACE_FORMAT)
		return setup_refuse(
			setup, -EOPNOTSUPP,
			"the trace has the newer format %u, and this version reads format %u; upgrade lwscale",
			trace->format, LWSCALE_TRACE_FORMAT);
	if (bytes > setup->trace_bytes)
		return setup_refuse(
			setup, -EINVAL,
			"the trace is truncated: it has %u of its %llu bytes; copy or record it again",
			setup->trace_bytes, bytes);
	if (bytes < setup->trace_bytes || !trace->nr_classes ||
	    trace->nr_classes > MAX_CLASSES || !trace->nr_groups ||
	    !trace->nr_events || !memchr(trace->cpu, 0, sizeof(trace->cpu)))
		return setup_refuse(
			setup, -EINVAL,
			"the trace is damaged: its header does not fit it");
	return 0;
}

static bool is_sound_class(const struct lwscale_trace_class *classes, u32 index)
{
	const char *name = classes[index].name;

	if (classes[index].flags & ~LWSCALE_TRACE_SPINLOCKS ||
	    !memchr(name, 0, sizeof(classes->name)) || !*name ||
	    name[strspn(name, LWSCALE_TRACE_NAME_CHARS)])
		return false;
	while (index--)
		if (!strcmp(classes[index].name, name))
			return false;
	return true;
}

static bool is_sound_group(const struct lwscale_trace_header *trace,
			   const struct lwscale_trace_group *group)
{
	return group->lock_class < trace->nr_classes &&
	       group->scope <= LWSCALE_TRACE_BY_WORKER && group->count &&
	       group->count <= LWSCALE_TRACE_MAX_GROUP;
}

static bool is_sound_event(const struct lwscale_trace_header *trace,
			   const struct lwscale_trace_event *event)
{
	bool has_mode = event->op >= LWSCALE_TRACE_ACQUIRE &&
			event->op <= LWSCALE_TRACE_OR_WAIT_FAILED;

	if (event->op > LWSCALE_TRACE_UPDATE_VAR ||
	    event->work_ns > LWSCALE_TRACE_MAX_NS ||
	    event->mode > (has_mode ? LWSCALE_EXCLUSIVE : 0))
		return false;
	if (event->op == LWSCALE_TRACE_END)
		return !event->group && !event->member;
	if (event->op == LWSCALE_TRACE_SLEEP)
		return event->sleep_ns <= LWSCALE_TRACE_MAX_NS &&
		       !event->member;
	return event->group < trace->nr_groups &&
	       event->member <
		       lwscale_trace_groups(
			       trace)[array_index_nospec(event->group,
							 trace->nr_groups)]
			       .count;
}

/* Returns false if @event does not go with the locks that are held. */
static bool follow_holds(struct walk *walk,
			 const struct lwscale_trace_event *event)
{
	u32 at = walk->depth;

	if (lwscale_trace_takes(event)) {
		if (at == ARRAY_SIZE(walk->held))
			return false;
		walk->held[walk->depth++] = event;
	}
	if (event->op < LWSCALE_TRACE_RELEASE)
		return event->op != LWSCALE_TRACE_END || !walk->depth;

	while (at && (walk->held[at - 1]->group != event->group ||
		      walk->held[at - 1]->member != event->member))
		at--;
	if (!at || (event->op != LWSCALE_TRACE_RELEASE &&
		    walk->held[at - 1]->mode != LWSCALE_EXCLUSIVE))
		return false;
	if (lwscale_trace_releases(event))
		for (walk->depth--; at <= walk->depth; at++)
			walk->held[at - 1] = walk->held[at];
	return true;
}

static bool needs_lwlock(const struct lwscale_trace_event *event)
{
	return BIT(event->op) &
	       (BIT(LWSCALE_TRACE_OR_WAIT) | BIT(LWSCALE_TRACE_OR_WAIT_FAILED) |
		BIT(LWSCALE_TRACE_WAIT_VAR) | BIT(LWSCALE_TRACE_RELEASE_CLEAR) |
		BIT(LWSCALE_TRACE_UPDATE_VAR));
}

static void add_time(struct trace_survey *survey, struct walk *walk,
		     const struct lwscale_trace_event *event, bool sleeps)
{
	u64 ns = event->work_ns;

	if (sleeps && event->op == LWSCALE_TRACE_SLEEP)
		ns += event->sleep_ns;
	survey->total_ns += ns;
	if (walk->depth || lwscale_trace_takes(event) || needs_lwlock(event))
		walk->hold_ns += TRACE_EVENT_NS;
	else
		walk->busy_ns += TRACE_EVENT_NS;
	if (walk->depth)
		walk->hold_ns += ns;
	else
		walk->busy_ns += ns;
	if (event->op != LWSCALE_TRACE_END)
		return;
	survey->transactions++;
	survey->hold_ns = max_t(u64, survey->hold_ns, walk->hold_ns);
	survey->busy_ns = max_t(u64, survey->busy_ns, walk->busy_ns);
	walk->hold_ns = 0;
	walk->busy_ns = 0;
}

static int refuse_part(struct setup *setup, const char *part, u32 index)
{
	return setup_refuse(
		setup, -EINVAL,
		"the trace is damaged at %s %u; copy or record it again", part,
		index);
}

static int check_events(struct setup *setup, bool sleeps,
			struct trace_survey *survey)
{
	const struct lwscale_trace_header *trace = setup->trace.base;
	const struct lwscale_trace_event *event = lwscale_trace_events(trace);
	struct walk walk = {};
	u32 i;

	for (i = 0; i < trace->nr_events; i++, event++) {
		if (yield_now_and_then(i))
			return -EINTR;
		if (!is_sound_event(trace, event))
			return refuse_part(setup, "event", i);
		add_time(survey, &walk, event, sleeps);
		if (!follow_holds(&walk, event))
			return refuse_part(setup, "event", i);
		survey->depth = max_t(u32, survey->depth, walk.depth);
		if (needs_lwlock(event))
			survey->watched_classes |= BIT_ULL(
				lwscale_trace_groups(trace)
					[array_index_nospec(event->group,
							    trace->nr_groups)]
						.lock_class);
	}
	if (event[-1].op != LWSCALE_TRACE_END)
		return refuse_part(setup, "event", i - 1);
	return survey->depth ?
		       0 :
		       setup_refuse(setup, -EINVAL, "the trace takes no lock");
}

int trace_check(struct setup *setup, bool sleeps, struct trace_survey *survey)
{
	const struct lwscale_trace_header *trace = setup->trace.base;
	int err = check_header(setup, trace);
	u32 i;

	if (err)
		return err;
	for (i = 0; i < trace->nr_classes; i++)
		if (!is_sound_class(lwscale_trace_classes(trace), i))
			return refuse_part(setup, "class", i);
	for (i = 0; i < trace->nr_groups; i++) {
		if (yield_now_and_then(i))
			return -EINTR;
		if (!is_sound_group(trace, &lwscale_trace_groups(trace)[i]))
			return refuse_part(setup, "group", i);
	}
	return check_events(setup, sleeps, survey);
}
