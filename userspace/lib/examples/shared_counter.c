// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Four processes count in shared memory, under a lock object. One is killed in
 * the middle of an update, and the next to take the lock undoes its half.
 *
 * Usage: shared_counter [LOCK]
 */
#include <err.h>
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "userspace/lib/liblwscale.h"

#define PROCESSES 4
#define ROUNDS 1000

struct counter {
	long begun; /* equal to @done whenever the lock is free */
	long done;
	long repairs;
};

static int check(int result)
{
	if (result < 0)
		errx(1, "%s", lwscale_error());
	return result;
}

static void lock_counter(int holder, struct counter *counter)
{
	int result;

	do {
		result = lwscale_lock_acquire(holder, LWSCALE_EXCLUSIVE, 0);
	} while (result == -EINTR);

	if (result == -EOWNERDEAD) {
		/* We hold the lock, but the last update may be half done. */
		counter->begun = counter->done;
		counter->repairs++;
	} else {
		check(result);
	}
}

static void count(int lock, struct counter *counter, int fatal_round)
{
	/* The lock's descriptor is inherited; a holder is each process's own. */
	int holder = check(lwscale_lock_attach(lock));

	for (int round = 0; round < ROUNDS; round++) {
		lock_counter(holder, counter);
		counter->begun++;
		if (round == fatal_round)
			raise(SIGKILL);
		counter->done++;
		check(lwscale_lock_release(holder));
	}
}

int main(int argc, char **argv)
{
	const char *kind = argc > 1 ? argv[1] : "lw-cas+fair";
	struct counter *counter;
	struct lwscale *lws;
	int lock, holder;

	counter = mmap(NULL, sizeof(*counter), PROT_READ | PROT_WRITE,
		       MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	if (counter == MAP_FAILED)
		err(1, "mmap");
	check(lwscale_open("kernel", &lws));
	lock = check(lwscale_lock_create(lws, kind, PROCESSES));
	lwscale_close(lws);

	for (int i = 0; i < PROCESSES; i++) {
		pid_t child = fork();

		if (child < 0)
			err(1, "fork");
		if (!child) {
			count(lock, counter, i ? -1 : ROUNDS / 2);
			return 0;
		}
	}
	while (wait(NULL) > 0)
		;

	holder = check(lwscale_lock_attach(lock));
	lock_counter(holder, counter);
	printf("count %ld, repairs %ld\n", counter->begun, counter->repairs);
	check(lwscale_lock_release(holder));
	return 0;
}
