// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * A server extension that does to one LWLock what the letters of its argument say:
 *
 *	s x	acquire it shared, or exclusively
 *	t	acquire it exclusively if that needs no wait, or else fail
 *	r	release it
 *	h	fail unless it is held
 *	w	wait until the data directory has a file "go"
 *	d D	disown it, and release a disowned shared hold (PostgreSQL 18)
 *	e	raise an error
 */
#include "postgres.h"

#include <unistd.h>

#include "fmgr.h"
#include "miscadmin.h"
#include "storage/lwlock.h"
#include "utils/builtins.h"

PG_MODULE_MAGIC;
PG_FUNCTION_INFO_V1(probe);

/* A running server has no use for this one. */
#define LOCK AddinShmemInitLock

static bool follow(char letter)
{
	if (letter == 's' || letter == 'x')
		LWLockAcquire(LOCK, letter == 's' ? LW_SHARED : LW_EXCLUSIVE);
	if (letter == 't')
		return LWLockConditionalAcquire(LOCK, LW_EXCLUSIVE);
	if (letter == 'r')
		LWLockRelease(LOCK);
	if (letter == 'h')
		return LWLockHeldByMe(LOCK) &&
		       LWLockAnyHeldByMe(LOCK, 1, sizeof(LWLockPadded)) &&
		       LWLockHeldByMeInMode(LOCK, LW_SHARED) !=
			       LWLockHeldByMeInMode(LOCK, LW_EXCLUSIVE);
	while (letter == 'w' && access("go", F_OK))
		pg_usleep(1000);
#if PG_VERSION_NUM >= 180000
	if (letter == 'd')
		LWLockDisown(LOCK);
	if (letter == 'D')
		LWLockReleaseDisowned(LOCK, LW_SHARED);
#endif
	return letter != 'e';
}

Datum probe(PG_FUNCTION_ARGS)
{
	for (const char *letter = text_to_cstring(PG_GETARG_TEXT_PP(0));
	     *letter; letter++)
		if (!follow(*letter))
			elog(ERROR, "%s failed at '%c'", __func__, *letter);
	CHECK_FOR_INTERRUPTS();
	PG_RETURN_TEXT_P(cstring_to_text("done"));
}
