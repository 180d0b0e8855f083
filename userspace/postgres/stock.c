// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The server's own LWLock, under the names that layer.mk gives it. */
#include "userspace/postgres/layer.h"

#define STOCK(name) __typeof__(name) stock_##name

STOCK(LWLockAcquire);
STOCK(LWLockRelease);
STOCK(LWLockInitialize);
STOCK(LWLockConditionalAcquire);
STOCK(LWLockAcquireOrWait);
STOCK(LWLockWaitForVar);
STOCK(LWLockUpdateVar);
STOCK(LWLockReleaseClearVar);
STOCK(LWLockReleaseAll);
STOCK(LWLockHeldByMe);
STOCK(LWLockHeldByMeInMode);
STOCK(LWLockAnyHeldByMe);
/* A version that lacks one of these never calls it. */
STOCK(LWLockDisown) __attribute__((__weak__));
STOCK(LWLockReleaseDisowned) __attribute__((__weak__));
STOCK(ForEachLWLockHeldByMe) __attribute__((__weak__));

const struct lwlock_calls stock_calls = {
	.acquire = stock_LWLockAcquire,
	.release = stock_LWLockRelease,
	.initialize = stock_LWLockInitialize,
	.try_acquire = stock_LWLockConditionalAcquire,
	.acquire_or_wait = stock_LWLockAcquireOrWait,
	.wait_for_var = stock_LWLockWaitForVar,
	.update_var = stock_LWLockUpdateVar,
	.release_clear_var = stock_LWLockReleaseClearVar,
	.release_all = stock_LWLockReleaseAll,
	.disown = stock_LWLockDisown,
	.release_disowned = stock_LWLockReleaseDisowned,
	.visit_held = stock_ForEachLWLockHeldByMe,
	.is_held = stock_LWLockHeldByMe,
	.is_held_in_mode = stock_LWLockHeldByMeInMode,
	.any_held = stock_LWLockAnyHeldByMe,
};

/* It calls this for PGSemaphoreLock(), and so its sleeps are the waits that we see. */
void lwscale_stock_sleep(PGSemaphore semaphore)
{
	u64 began = host_stamp();

	stat_sleep(layer.me, 0);
	PGSemaphoreLock(semaphore);
	stat_record_wait(layer.me, host_ns_since(began), 0);
}
