/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Lock objects, and threads and processes that take them when told to. */
#ifndef LWSCALE_SELFTESTS_OBJECTS_H
#define LWSCALE_SELFTESTS_OBJECTS_H

#include <pthread.h>
#include <stdbool.h>
#include <sys/types.h>

#include "userspace/lib/liblwscale.h"

/* One lock at a time, of each of our kinds in turn, with two holders. */
struct rig {
	struct lwscale *lws;
	const struct lwscale_describe *kind;
	int lock, first, second;
};

/* Moves on to the next kind that has all of @flags; false after the last. */
bool rig_next(struct rig *rig, uint32_t flags);
/* Names the kind, if a test ended in the middle of one. */
void rig_close(struct rig *rig);

struct lwscale_lock_state state_of(int lock);
void await_sleepers(int lock, unsigned int count);
/* Has no hold, no sleeper and no dead owner, and @holder can take it? */
bool is_free(int lock, int holder);
uint64_t from_now(uint64_t ns);
/* Makes @signal interrupt system calls, with SA_RESTART, and do nothing else. */
void catch_signal(int signal);

enum action {
	TAKE_SHARED = LWSCALE_SHARED,
	TAKE_EXCLUSIVE = LWSCALE_EXCLUSIVE,
	TAKE_OR_WAIT,
	WAIT_VAR,
	NR_WAITS,
	/* Only for a process: */
	RELEASE = NR_WAITS,
	FORK, /* a child that keeps its descriptors until process_end() */
	SEND_HOLDER, /* for receive_descriptor(), instead of an answer */
	/* Ways for it to end its holder. Only the first two are answered. */
	CLOSE,
	CLOSE_A_DUP,
	EXEC,
	EXIT,
	BE_KILLED,
	NR_ACTIONS
};

/* How many of the waits above this kind has. */
int nr_waits(const struct lwscale_describe *kind);
/* One of them. @value is the variable's, as for lwscale_lock_wait_var(). */
int do_wait(int holder, enum action action, uint64_t *value, uint64_t deadline);

/* A thread that makes one such call. */
struct call {
	pthread_t id;
	int holder;
	enum action action;
	uint64_t value;
	int result;
};

void call_start(struct call *call, int holder, enum action action);
int call_finish(struct call *call);

/* A child with a holder of its own. Its waits are in a second thread. */
struct process {
	pid_t pid;
	int socket;
};

/* It inherits @lock, or closes that and gets another copy over the socket. */
void process_start(struct process *process, int lock, bool by_socket);
void process_tell(struct process *process, enum action action);
int process_answer(struct process *process);
int process_ask(struct process *process, enum action action);
void process_end(struct process *process);

int receive_descriptor(int socket);

#endif
