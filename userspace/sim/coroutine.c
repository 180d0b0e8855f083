// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * swapcontext() makes a system call for the signal mask, which costs more than
 * all else in a step. So a context only starts a coroutine, and _longjmp()
 * resumes it. The fortified one would refuse to leave its stack.
 */
#undef _FORTIFY_SOURCE
#include "coroutine.h"

#ifndef __has_feature
#define __has_feature(feature) 0
#endif

/* The sanitizers can follow nothing but swapcontext(). */
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__) || \
	__has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
#define MAY_JUMP false
#else
#define MAY_JUMP true
#endif

void coroutine_prepare(struct coroutine *coroutine, void (*entry)(void),
		       void *stack, size_t bytes)
{
	if (!coroutine->context.uc_stack.ss_sp)
		getcontext(&coroutine->context);
	coroutine->fresh = true;
	coroutine->context.uc_stack.ss_sp = stack;
	coroutine->context.uc_stack.ss_size = bytes;
	makecontext(&coroutine->context, entry, 0);
}

void coroutine_switch(struct coroutine *from, struct coroutine *to)
{
	if (!MAY_JUMP) {
		swapcontext(&from->context, &to->context);
		return;
	}
	if (_setjmp(from->resume))
		return;
	if (!to->fresh)
		_longjmp(to->resume, 1);
	to->fresh = false;
	setcontext(&to->context);
}
