/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The one list of locks. */
#ifndef LWSCALE_LOCKS_LIST_H
#define LWSCALE_LOCKS_LIST_H

#include <host_rivals.h>

/* clang-format off */
#define OUR_LOCKS(X)	\
	X(tas)		\
	X(tas_spin)	\
	X(lw_tas)	\
	X(lw_tas_spin)	\
	X(lw_xadd)	\
	X(lw_cas)	\
	X(lw_xadd_fair)	\
	X(lw_cas_fair)	\
	X(lw_xadd_fifo)	\
	X(lw_cas_fifo)	\
	X(lw_split)	\
	X(lw_scale)	\
	X(lw_cas_spin)	\
	X(ticket)	\
	X(mcs)		\
	X(lw_handoff)

#define ALL_LOCKS(X) OUR_LOCKS(X) HOST_RIVALS(X) X(none)

#define LOCK_ID(name) LOCK_##name,
enum lock_id { ALL_LOCKS(LOCK_ID) NR_LOCKS };

/* Ours come first, so their ids are below this. */
#define OUR_ID(name) OUR_LOCK_##name,
enum { OUR_LOCKS(OUR_ID) NR_OUR_LOCKS };
/* clang-format on */

#endif
