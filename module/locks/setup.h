/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Setting up a domain and its threads, with what each kind of lock needs there. */
#ifndef LWSCALE_LOCKS_SETUP_H
#define LWSCALE_LOCKS_SETUP_H

#include "locks/all.h"

void lock_tunables_init(struct lock_tunables *tunables);

size_t domain_bytes(u32 size);
/*
 * In zeroed @memory of domain_bytes(), which starts with the waiters. @tunables
 * may be NULL for the defaults.
 */
void domain_init(struct lock_domain *domain, void *memory, u32 size, bool polls,
		 const struct lock_tunables *tunables);

/* @me starts zeroed. Unless they are compiled out, stat_init() must follow. */
void lock_ctx_init(struct lock_ctx *me, struct lock_domain *domain, u32 index,
		   u64 seed);

#endif
