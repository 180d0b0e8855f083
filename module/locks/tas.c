// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The slow paths of tas and tas-spin. */
#include "locks/base/spin.h"
#include "locks/tas.h"

noinline int tas_retry(atomic_t *word, struct lock_ctx *me, bool optional)
{
	return spin_retry(word, 0, tas_trylock, me, optional);
}

noinline int tas_spin_retry(atomic_t *word, struct lock_ctx *me, bool optional)
{
	return spin_retry(word, 1, tas_trylock, me, optional);
}

int tas_wait(atomic_t *word, struct lock_ctx *me, enum lwscale_mode mode)
{
	u64 began = stat_begin_wait(me, word, mode);

	return stat_end_wait(me, began, tas_retry(word, me, true));
}

int tas_spin_wait(atomic_t *word, struct lock_ctx *me, enum lwscale_mode mode)
{
	u64 began = stat_begin_wait(me, word, mode);

	return stat_end_wait(me, began, tas_spin_retry(word, me, true));
}

static int tas_try(void *lock, struct lock_ctx *me, enum lwscale_mode mode,
		   enum attempt attempt)
{
	return tas_trylock(lock) ? 0 : -EBUSY;
}

const struct lock_kind tas_kind = {
	.name = "tas",
	.help = "spinlock that retries with the atomic exchange (PostgreSQL 9.3)",
	.flags = KIND_MUTEX,
	.size = sizeof(atomic_t),
	.try_acquire = tas_try,
};

const struct lock_kind tas_spin_kind = {
	.name = "tas-spin",
	.help = "spinlock that reads before each retry (TAS_SPIN, PostgreSQL 9.4)",
	.flags = KIND_MUTEX,
	.size = sizeof(atomic_t),
	.try_acquire = tas_try,
};
