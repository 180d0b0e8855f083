// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Each time that a transaction asks for a lock with another held is an edge between
 * their groups. The order is topological if the edges allow that. Where they form
 * cycles, the heuristic of Eades, Lin and Smyth leaves few of them pointing backwards.
 */
#include <stdlib.h>

#include "userspace/cli/trace/trace.h"

enum {
	IN,
	OUT
};

struct node {
	uint32_t *neighbours[2]; /* once for each edge */
	uint32_t count[2];
	uint32_t left[2]; /* edges with nodes that have no place yet */
	uint32_t place;
	bool taken;
};

struct graph {
	struct node *nodes;
	uint32_t size;
	uint32_t *ready; /* taken, and yet to be placed */
	uint32_t nr_ready;
};

static void add_neighbour(struct node *node, int side, uint32_t other)
{
	uint32_t count = node->count[side]++;

	if (!(count & (count - 1)))
		node->neighbours[side] = xreallocarray(node->neighbours[side],
						       2 * (size_t)count + 1,
						       sizeof(other));
	node->neighbours[side][count] = other;
	node->left[side]++;
}

static void add_edges(struct graph *graph, const struct trace_draft *draft)
{
	struct holds holds = {};

	for (const struct lwscale_trace_event *event = draft->events;
	     event < draft->events + draft->nr_events; event++) {
		bool may_wait = event->op >= LWSCALE_TRACE_ACQUIRE &&
				event->op <= LWSCALE_TRACE_WAIT_VAR &&
				event->op != LWSCALE_TRACE_TRY_FAILED;

		for (unsigned int i = 0; may_wait && i < holds.depth; i++) {
			uint32_t outer = holds.held[i].since;

			if (outer == event->group)
				continue;
			add_neighbour(&graph->nodes[outer], OUT, event->group);
			add_neighbour(&graph->nodes[event->group], IN, outer);
		}
		if (lwscale_trace_takes(event))
			holds_add(&holds, event_lock(event), event->mode,
				  event->group);
		else if (lwscale_trace_releases(event))
			holds_remove(&holds,
				     holds_find(&holds, event_lock(event)));
	}
}

static void take(struct graph *graph, uint32_t index)
{
	graph->nodes[index].taken = true;
	graph->ready[graph->nr_ready++] = index;
}

static void take_if_source_or_sink(struct graph *graph, uint32_t index)
{
	const struct node *node = &graph->nodes[index];

	if (!node->taken && (!node->left[IN] || !node->left[OUT]))
		take(graph, index);
}

/* Only cycles are left. This one gains the most by going first. */
static void take_most_outgoing(struct graph *graph)
{
	int64_t most = INT64_MIN;
	uint32_t best = 0;

	for (uint32_t i = 0; i < graph->size; i++) {
		int64_t gain = (int64_t)graph->nodes[i].left[OUT] -
			       graph->nodes[i].left[IN];

		if (!graph->nodes[i].taken && gain > most) {
			most = gain;
			best = i;
		}
	}
	take(graph, best);
}

static void place_nodes(struct graph *graph)
{
	uint32_t first = 0, last = graph->size;

	for (uint32_t i = 0; i < graph->size; i++)
		take_if_source_or_sink(graph, i);
	while (first < last) {
		struct node *node;

		if (!graph->nr_ready)
			take_most_outgoing(graph);
		node = &graph->nodes[graph->ready[--graph->nr_ready]];
		node->place = node->left[OUT] ? first++ : --last;
		for (int side = IN; side <= OUT; side++) {
			for (uint32_t i = 0; i < node->count[side]; i++) {
				graph->nodes[node->neighbours[side][i]]
					.left[!side]--;
				take_if_source_or_sink(
					graph, node->neighbours[side][i]);
			}
		}
	}
}

void draft_order_groups(struct trace_draft *draft)
{
	struct lwscale_trace_group *ordered =
		xcalloc(draft->nr_groups, sizeof(*ordered));
	struct graph graph = {
		.nodes = xcalloc(draft->nr_groups, sizeof(*graph.nodes)),
		.size = draft->nr_groups,
		.ready = xcalloc(draft->nr_groups, sizeof(*graph.ready)),
	};

	add_edges(&graph, draft);
	place_nodes(&graph);
	for (uint32_t i = 0; i < draft->nr_events; i++)
		if (draft->events[i].op >= LWSCALE_TRACE_ACQUIRE)
			draft->events[i].group =
				graph.nodes[draft->events[i].group].place;
	for (uint32_t i = 0; i < graph.size; i++) {
		ordered[graph.nodes[i].place] = draft->groups[i];
		free(graph.nodes[i].neighbours[IN]);
		free(graph.nodes[i].neighbours[OUT]);
	}
	free(draft->groups);
	draft->groups = ordered;
	free(graph.ready);
	free(graph.nodes);
}
