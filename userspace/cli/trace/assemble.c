// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <stdlib.h>
#include <string.h>

#include "userspace/cli/trace/trace.h"

/* At worst, each event has a group to itself. */
#define MAX_EVENTS                                        \
	((((size_t)LWSCALE_TRACE_MAX_MIB << 20) - 4096) / \
	 (sizeof(struct lwscale_trace_event) +            \
	  sizeof(struct lwscale_trace_group)))
/* With fewer, a hot lock could not be told from a cold one. */
#define MIN_TRANSACTIONS 2

/* Spinlocks' classes have other numbers in each backend, so all go by their names. */
static uint8_t find_class(struct recording *recording,
			  struct server_class entry, bool is_spinlock)
{
	unsigned int i;

	entry.name[sizeof(entry.name) - 1] = '\0';
	for (char *c = entry.name; *c || c == entry.name; c++)
		if (!*c || !strchr(LWSCALE_TRACE_NAME_CHARS, *c))
			*c = '_';
	for (i = 0; i < recording->nr_classes; i++)
		if (!strcmp(recording->classes[i].name, entry.name))
			return i;
	if (i == SERVER_CLASSES)
		return i - 1;
	recording->classes[i] = entry;
	recording->is_spinlock[i] = is_spinlock;
	return recording->nr_classes++;
}

void recording_add_client(struct recording *recording,
			  const struct client_report *report,
			  const struct recorded_step *steps)
{
	size_t first = recording->nr_steps, ends = 0;
	int classes[SERVER_CLASSES];

	if (!recording->clients++ || report->key_limit < recording->key_limit)
		recording->key_limit = report->key_limit;
	recording->server_version = report->server_version;
	memset(classes, -1, sizeof(classes));
	for (uint32_t i = 0; i < report->nr_steps; i++)
		ends += steps[i].op == LWSCALE_TRACE_END;
	recording->steps = xreallocarray(recording->steps,
					 first + report->nr_steps,
					 sizeof(*steps));
	recording->transactions =
		xreallocarray(recording->transactions,
			      recording->nr_transactions + ends,
			      sizeof(*recording->transactions));

	for (uint32_t i = 0; i < report->nr_steps; i++) {
		struct recorded_step step = steps[i];
		uint8_t own = step.lock_class;

		if (step.op >= LWSCALE_TRACE_ACQUIRE) {
			if (classes[own] < 0)
				classes[own] =
					find_class(recording,
						   report->classes[own],
						   own >= LWLOCK_CLASSES);
			step.lock_class = classes[own];
		}
		recording->steps[recording->nr_steps++] = step;
		if (step.op != LWSCALE_TRACE_END)
			continue;
		recording->transactions[recording->nr_transactions++] =
			(struct recorded_transaction){
				step.key, first, recording->nr_steps - first
			};
		first = recording->nr_steps;
	}
}

void recording_free(struct recording *recording)
{
	free(recording->steps);
	free(recording->transactions);
}

/*
 * Returns false unless it releases all that it takes, and nests no deeper than a trace
 * may. A spinlock that one file takes and another releases gets the first one's class.
 */
static bool pair_holds(struct recorded_step *steps, size_t count)
{
	struct holds holds = {};

	for (size_t i = 0; i < count; i++) {
		struct lwscale_trace_event event = { .op = steps[i].op };
		int place;

		if (lwscale_trace_takes(&event) &&
		    !holds_add(&holds, steps[i].address, steps[i].mode, i))
			return false;
		if (event.op < LWSCALE_TRACE_RELEASE)
			continue;
		place = holds_find(&holds, steps[i].address);
		if (place < 0)
			return false;
		steps[i].lock_class = steps[holds.held[place].since].lock_class;
		if (lwscale_trace_releases(&event))
			holds_remove(&holds, place);
	}
	return !holds.depth;
}

/* The transactions that go into the trace. */
struct selection {
	struct trace_draft *draft;
	struct recorded_step *steps;
	uint8_t classes[SERVER_CLASSES]; /* 1 + the draft's number; 0 for none yet */
	uint32_t transactions;
	uint32_t left_out;
};

static bool has_room_for_classes(const struct selection *selection,
				 const struct recorded_step *steps,
				 size_t count)
{
	unsigned int needed = selection->draft->nr_classes;
	bool seen[SERVER_CLASSES] = {};

	for (size_t i = 0; i < count; i++) {
		if (steps[i].op < LWSCALE_TRACE_ACQUIRE)
			continue;
		needed += !selection->classes[steps[i].lock_class] &&
			  !seen[steps[i].lock_class];
		seen[steps[i].lock_class] = true;
	}
	return needed <= LWSCALE_TRACE_MAX_CLASSES;
}

static uint8_t draft_class(struct selection *selection,
			   const struct recording *recording, uint8_t own)
{
	struct trace_draft *draft = selection->draft;

	if (!selection->classes[own]) {
		struct lwscale_trace_class *entry =
			&draft->classes[draft->nr_classes];

		memccpy(entry->name, recording->classes[own].name, '\0',
			sizeof(entry->name));
		entry->flags = recording->is_spinlock[own] ?
				       LWSCALE_TRACE_SPINLOCKS :
				       0;
		draft->class_locks[draft->nr_classes] =
			recording->classes[own].locks;
		selection->classes[own] = ++draft->nr_classes;
	}
	return selection->classes[own] - 1;
}

static int by_key(const void *a, const void *b)
{
	const struct recorded_transaction *one = a, *other = b;

	return (one->key > other->key) - (one->key < other->key);
}

/* Those with the lowest keys are a fair sample, however many they are. */
static void select_transactions(struct selection *selection,
				struct recording *recording, uint32_t sample)
{
	struct trace_draft *draft = selection->draft;

	qsort(recording->transactions, recording->nr_transactions,
	      sizeof(*recording->transactions), by_key);
	for (size_t i = 0;
	     i < recording->nr_transactions && selection->transactions < sample;
	     i++) {
		const struct recorded_transaction *next =
			&recording->transactions[i];
		struct recorded_step *steps = recording->steps + next->first;

		if (next->key >= recording->key_limit)
			break;
		if (draft->nr_events + next->count > MAX_EVENTS) {
			notice("a recording has room for %zu events, "
			       "so it keeps fewer than %u transactions",
			       MAX_EVENTS, sample);
			break;
		}
		if (!pair_holds(steps, next->count) ||
		    !has_room_for_classes(selection, steps, next->count)) {
			selection->left_out++;
			continue;
		}
		for (size_t at = 0; at < next->count; at++) {
			struct recorded_step step = steps[at];

			if (step.op >= LWSCALE_TRACE_ACQUIRE)
				step.lock_class = draft_class(selection,
							      recording,
							      step.lock_class);
			selection->steps[draft->nr_events++] = step;
		}
		selection->transactions++;
	}
}

static struct lwscale_data serialize(const struct trace_draft *draft,
				     const struct recording *recording,
				     const char *cpu)
{
	struct lwscale_trace_header header = {
		.format = LWSCALE_TRACE_FORMAT,
		.nr_classes = draft->nr_classes,
		.nr_groups = draft->nr_groups,
		.nr_events = draft->nr_events,
		.server_version = recording->server_version,
		.clients = recording->clients,
	};
	size_t size;
	char *bytes;
	FILE *file = must(open_memstream(&bytes, &size));

	memcpy(header.magic, LWSCALE_TRACE_MAGIC, sizeof(header.magic));
	snprintf(header.cpu, sizeof(header.cpu), "%s", cpu);
	fwrite(&header, sizeof(header), 1, file);
	fwrite(draft->classes, sizeof(*draft->classes), draft->nr_classes,
	       file);
	fwrite(draft->groups, sizeof(*draft->groups), draft->nr_groups, file);
	fwrite(draft->events, sizeof(*draft->events), draft->nr_events, file);
	fclose(file);
	return (struct lwscale_data){ must(bytes), size };
}

char *trace_assemble(struct recording *recording, uint32_t sample,
		     const char *cpu, struct lwscale_data *data)
{
	struct trace_draft draft = {};
	struct selection selection = {
		.draft = &draft,
		.steps = xcalloc(recording->nr_steps, sizeof(*selection.steps)),
	};

	*data = (struct lwscale_data){};
	select_transactions(&selection, recording, sample);
	if (selection.left_out)
		notice("the trace leaves out %u transactions that failed with locks held, "
		       "held over %d at once, or needed over %d classes",
		       selection.left_out, LWSCALE_TRACE_MAX_DEPTH,
		       LWSCALE_TRACE_MAX_CLASSES);
	if (selection.transactions >= MIN_TRANSACTIONS) {
		draft_group_locks(&draft, selection.steps);
		draft_order_groups(&draft);
		*data = serialize(&draft, recording, cpu);
	}
	free(draft.events);
	free(draft.groups);
	free(selection.steps);
	if (data->bytes)
		return trace_refusal(data);
	return xasprintf(
		"a trace needs %d whole transactions, and %u were recorded; lengthen --duration, or record smaller transactions",
		MIN_TRANSACTIONS, selection.transactions);
}
