// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <signal.h>
#include <stdint.h>

#include "engine/session.h"
#include "signals.h"

/*
 * Setting up gigabytes takes seconds, and Ctrl-C must not wait for that. So,
 * as in the kernel, these signals stay pending during CREATE, cut it short,
 * and are delivered on the way out.
 */
static const int stop_signals[] = { SIGINT, SIGTERM, SIGHUP };
static __thread const sigset_t *callers_mask;

bool signal_deferred(void)
{
	sigset_t pending;
	size_t i;

	if (!callers_mask || sigpending(&pending))
		return false;
	for (i = 0; i < ARRAY_SIZE(stop_signals); i++)
		if (sigismember(&pending, stop_signals[i]) &&
		    !sigismember(callers_mask, stop_signals[i]))
			return true;
	return false;
}

static int create_interruptibly(void *file, unsigned int cmd, u64 arg)
{
	struct sigaction action;
	sigset_t deferred, mask;
	size_t i;
	int err;

	sigemptyset(&deferred);
	/* Once blocked, even an ignored signal would stay pending. */
	for (i = 0; i < ARRAY_SIZE(stop_signals); i++)
		if (!sigaction(stop_signals[i], NULL, &action) &&
		    action.sa_handler != SIG_IGN)
			sigaddset(&deferred, stop_signals[i]);
	pthread_sigmask(SIG_BLOCK, &deferred, &mask);
	callers_mask = &mask;
	err = session_command(file, cmd, arg);
	callers_mask = NULL;
	pthread_sigmask(SIG_SETMASK, &mask, NULL);
	return err;
}

int command_in_process(void *session, unsigned int cmd, void *arg)
{
	if (_IOC_NR(cmd) == _IOC_NR(LWSCALE_IOC_CREATE))
		return create_interruptibly(session, cmd, (uintptr_t)arg);
	return session_command(session, cmd, (uintptr_t)arg);
}
