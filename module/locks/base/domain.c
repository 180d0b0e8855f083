// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "locks/base/domain.h"

/* It publishes no data. Sleepers see it through domain_wake_all()'s unparking. */
bool domain_advance(struct lock_domain *domain, enum run_state run_state)
{
	int old = atomic_read(&domain->run_state);

	while (old < (int)run_state)
		/* The barrier stays for the engine, whose threads read what preceded a stop. */
		if (atomic_try_cmpxchg(&domain->run_state, &old, run_state))
			return true;
	return false;
}

void domain_wake_all(struct lock_domain *domain)
{
	u32 i;

	for (i = 0; i < domain->size && !domain->polls; i++)
		host_unpark(NULL, &domain->waiters[i].event);
}
