// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Whether the clocks are fine enough to measure with.
 *
 * A clock that moves only with the timer tick would never end an irq window.
 * One that moves in steps longer than a short wait would make most waits 0, and
 * the rest a whole step.
 */
#include "engine/clocks.h"

#define MAX_WAIT_STEP_NS 200
#define MAX_WINDOW_STEP_NS 1000
#define READINGS 1000
#define CHANGES_IN_A_ROW 8

/*
 * An interruption only makes a step look longer, so one short step is proof. A
 * clock that is slow to read shows none, but never gives the same time twice.
 */
static __always_inline bool is_fine(u64 (*read_ns)(void), u64 max_step_ns)
{
	u64 last = read_ns(), now;
	int i, changes = 0;

	for (i = 0; i < READINGS; i++) {
		now = read_ns();
		changes = now == last ? 0 : changes + 1;
		if ((changes && now - last <= max_step_ns) ||
		    changes == CHANGES_IN_A_ROW)
			return true;
		last = now;
	}
	return false;
}

static u64 stamp_ns(void)
{
	return host_ns_since(0);
}

bool clocks_time_waits(void)
{
	return is_fine(stamp_ns, MAX_WAIT_STEP_NS) &&
	       is_fine(host_sample_clock, MAX_WAIT_STEP_NS);
}

bool clocks_time_runs(void)
{
	return is_fine(host_clock, MAX_WINDOW_STEP_NS) && clocks_time_waits();
}
