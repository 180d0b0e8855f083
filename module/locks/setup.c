// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "locks/base/spin.h"
#include "locks/setup.h"

static_assert(NR_OUR_LOCKS <= MAX_LOCK_KINDS);

void lock_tunables_init(struct lock_tunables *tunables)
{
	u32 id, i;

	for (id = 0; id < NR_OUR_LOCKS; id++)
		for (i = 0; i < lock_kinds[id]->nr_tunables; i++)
			tunables->values[id][i] =
				lock_kinds[id]->tunables[i].initial;
}

size_t domain_bytes(u32 size)
{
	size_t bytes = size * sizeof(struct waiter);
	u32 id;

	for (id = 0; id < NR_OUR_LOCKS; id++)
		bytes += lock_kinds[id]->shared.head_size +
			 (size_t)size * lock_kinds[id]->shared.row_size;
	return bytes;
}

static void place_kind_memory(struct lock_domain *domain)
{
	void *next = domain->waiters + domain->size;
	u32 id;

	for (id = 0; id < NR_OUR_LOCKS; id++) {
		const struct kind_memory *shared = &lock_kinds[id]->shared;

		domain->kind_heads[id] = next;
		domain->kind_rows[id] = next + shared->head_size;
		next += shared->head_size +
			(size_t)domain->size * shared->row_size;
	}
}

void domain_init(struct lock_domain *domain, void *memory, u32 size, bool polls,
		 const struct lock_tunables *tunables)
{
	u32 i;

	atomic_set(&domain->run_state, RUN_RUNNING);
	domain->size = size;
	domain->waiters = memory;
	domain->polls = polls;
	if (tunables)
		domain->tunables = *tunables;
	else
		lock_tunables_init(&domain->tunables);
	for (i = 0; i < size; i++)
		host_event_init(&domain->waiters[i].event);
	place_kind_memory(domain);
}

void lock_ctx_init(struct lock_ctx *me, struct lock_domain *domain, u32 index,
		   u64 seed)
{
	u32 id;

	me->domain = domain;
	me->number = index + 1;
	me->waiter = domain_waiter(domain, me->number);
	me->spins_per_delay = SPINS_PER_DELAY_FIRST;
	me->deadline = HOST_FOREVER;
	me->closing_time = HOST_FOREVER;
	random_seed(&me->random, seed, me->number);
	for (id = 0; id < NR_OUR_LOCKS; id++)
		if (lock_kinds[id]->init_thread)
			lock_kinds[id]->init_thread(me);
}
