/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Stacks to switch between. One that is zeroed can stand for the caller's. */
#ifndef LWSCALE_SIM_COROUTINE_H
#define LWSCALE_SIM_COROUTINE_H

#include <setjmp.h>
#include <stdbool.h>
#include <stddef.h>
#include <ucontext.h>

struct coroutine {
	bool fresh; /* it has yet to run */
	jmp_buf resume;
	ucontext_t context;
};

/* It will begin in @entry, which must not return. */
void coroutine_prepare(struct coroutine *coroutine, void (*entry)(void),
		       void *stack, size_t bytes);
void coroutine_switch(struct coroutine *from, struct coroutine *to);

#endif
