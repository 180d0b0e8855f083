// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The counters' public names. */
#include "stats/counters.h"

#define SUM LWSCALE_COUNTER_SUM
#define MAXIMUM LWSCALE_COUNTER_MAX
#define HISTOGRAM LWSCALE_COUNTER_HISTOGRAM

/* clang-format off */
const struct counter_info counter_infos[NR_COUNTERS] = {
	[COUNT_ACQUIRED] = { "acquired",
		"acquisitions, by the mode asked for", SUM },
	[COUNT_CONTENDED] = { "contended",
		"waits: for the lock, for it to be free, or for its variable", SUM },
	[COUNT_SPINS] = { "spins",
		"CPU pauses while polling, inner spinlocks included", SUM },
	[COUNT_SLEEPS] = { "sleeps",
		"sleeps in a lock's queue or in a spinlock's back-off", SUM },
	[COUNT_WAKEUPS] = { "wakeups",
		"waiters woken, asleep or polling, by the mode released", SUM },
	[COUNT_WAIT_NS] = { "wait_ns",
		"total time of all waits", SUM },
	[COUNT_CUT_SHORT] = { "cut_short",
		"waits that ended only after their window or run did", SUM },
	[COUNT_RELEASE_WAIT_NS] = { "release_wait_ns",
		"total time that releases waited for an inner spinlock", SUM },
	[COUNT_MAX_WAIT_NS] = { "max_wait_ns",
		"the longest wait", MAXIMUM },
	[COUNT_FUTILE_WAKEUPS] = { "futile_wakeups",
		"times that a woken waiter found the lock taken again", SUM },
	[COUNT_OVERTAKES] = { "overtakes",
		"acquisitions by a newcomer while others were queued, or just woken", SUM },
	[COUNT_HANDOVERS] = { "handovers",
		"waiters who were woken already holding the lock", SUM },
	[COUNT_READER_BATCHES] = { "reader_batches",
		"times that one or more readers were woken together", SUM },
	[COUNT_BATCHED_READERS] = { "batched_readers",
		"readers in all those batches", SUM },
	[COUNT_CAS_RETRIES] = { "cas_retries",
		"compare-and-swaps that failed in a Try, and were repeated", SUM },
	[COUNT_BACKOUTS] = { "backouts",
		"readers who added themselves to the count, and had to leave", SUM },
	[COUNT_WAIT_HISTOGRAM] = { "wait_histogram",
		"nanoseconds of every wait", HISTOGRAM },
	[COUNT_ACQUIRE_HISTOGRAM] = { "acquire_histogram",
		"nanoseconds to acquire, contended or not, sampled", HISTOGRAM },
	[COUNT_HOLD_HISTOGRAM] = { "hold_histogram",
		"nanoseconds held, sampled", HISTOGRAM },
	[COUNT_OPS] = { "ops",
		"operations completed", SUM },
	[COUNT_ELAPSED_NS] = { "elapsed_ns",
		"measured time, until the last operation ended", MAXIMUM },
	[COUNT_PREEMPTIONS] = { "preemptions",
		"involuntary context switches", SUM },
	[COUNT_HOLDER_PREEMPTIONS] = { "holder_preemptions",
		"preemptions with a lock or an inner spinlock held", SUM },
	[COUNT_WINDOWS] = { "windows",
		"windows measured", MAXIMUM },
	[COUNT_WINDOWS_MISSED] = { "windows_missed",
		"windows abandoned because a worker came late", MAXIMUM },
	[COUNT_STALLS] = { "stalls",
		"holders put to sleep by the stall parameter", SUM },
	[COUNT_VIOLATIONS] = { "violations",
		"failed checks of mutual exclusion, warm-up included", SUM },
	[COUNT_THINK_HISTOGRAM] = { "think_histogram",
		"nanoseconds of thinking, sampled", HISTOGRAM },
};

/* clang-format on */
