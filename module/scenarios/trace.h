/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Checking a trace, in which nothing is trusted, and what a replay of it needs. */
#ifndef LWSCALE_SCENARIOS_TRACE_H
#define LWSCALE_SCENARIOS_TRACE_H

#include "scenarios/setup.h"

/* What the limits allow for a step, besides its work and its waits. */
#define TRACE_EVENT_NS SHARED_LINE_NS

struct trace_survey {
	u32 transactions;
	u32 depth; /* the most locks that are held at once */
	u64 watched_classes; /* a bit for each that must be an LWLock */
	/* The greatest of any transaction: */
	u64 hold_ns; /* with a lock held */
	u64 busy_ns; /* with none */
	u64 total_ns; /* of all transactions */
};

/* Refuses @setup's trace unless it is sound. Its times include the sleeps if @sleeps. */
int trace_check(struct setup *setup, bool sleeps, struct trace_survey *survey);

#endif
