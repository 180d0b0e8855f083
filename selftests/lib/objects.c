// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <err.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "objects.h"

static int must(int result)
{
	if (result < 0)
		errx(1, "%s", lwscale_error());
	return result;
}

bool rig_next(struct rig *rig, uint32_t flags)
{
	unsigned int index = rig->kind ? rig->kind->index + 1 : 0;

	if (rig->kind) {
		close(rig->first);
		close(rig->second);
		close(rig->lock);
	}
	if (!rig->lws)
		must(lwscale_open("kernel", &rig->lws));
	flags |= LWSCALE_LOCK_EXCLUDES;
	do {
		rig->kind = lwscale_get_entry(rig->lws, LWSCALE_TABLE_LOCKS, 0,
					      index++);
		if (!rig->kind)
			return false;
	} while ((rig->kind->flags & (flags | LWSCALE_LOCK_RIVAL)) != flags);

	rig->lock = must(lwscale_lock_create(rig->lws, rig->kind->name, 0));
	rig->first = must(lwscale_lock_attach(rig->lock));
	rig->second = must(lwscale_lock_attach(rig->lock));
	return true;
}

void rig_close(struct rig *rig)
{
	if (rig->kind)
		fprintf(stderr, "# the lock was %s\n", rig->kind->name);
	lwscale_close(rig->lws);
}

struct lwscale_lock_state state_of(int lock)
{
	struct lwscale_lock_state state;

	must(lwscale_lock_state(lock, &state, sizeof(state)));
	return state;
}

void await_sleepers(int lock, unsigned int count)
{
	while (state_of(lock).sleeping != count)
		sched_yield();
}

bool is_free(int lock, int holder)
{
	struct lwscale_lock_state state = state_of(lock);

	return !state.flags && !state.shared && !state.exclusive &&
	       !state.sleeping &&
	       !lwscale_lock_try(holder, LWSCALE_EXCLUSIVE) &&
	       !lwscale_lock_release(holder);
}

uint64_t from_now(uint64_t ns)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000ULL + now.tv_nsec + ns;
}

static void do_nothing(int signal)
{
}

void catch_signal(int signal)
{
	struct sigaction action = { .sa_handler = do_nothing,
				    .sa_flags = SA_RESTART };

	sigaction(signal, &action, NULL);
}

int nr_waits(const struct lwscale_describe *kind)
{
	return kind->flags & LWSCALE_LOCK_LWLOCK ? NR_WAITS : TAKE_OR_WAIT;
}

int do_wait(int holder, enum action action, uint64_t *value, uint64_t deadline)
{
	if (action == WAIT_VAR)
		return lwscale_lock_wait_var(holder, value, deadline);
	if (action == TAKE_OR_WAIT)
		return lwscale_lock_acquire_or_wait(holder, LWSCALE_EXCLUSIVE,
						    deadline);
	return lwscale_lock_acquire(holder, (enum lwscale_mode)action,
				    deadline);
}

static void *make_call(void *arg)
{
	struct call *call = arg;

	call->result = do_wait(call->holder, call->action, &call->value, 0);
	return NULL;
}

void call_start(struct call *call, int holder, enum action action)
{
	*call = (struct call){ .holder = holder, .action = action };
	if (pthread_create(&call->id, NULL, make_call, call))
		abort();
}

int call_finish(struct call *call)
{
	pthread_join(call->id, NULL);
	return call->result;
}

/* Sends @fd, or receives a descriptor if that is -1. */
static int pass_descriptor(int socket, int fd)
{
	union {
		struct cmsghdr header;
		char space[CMSG_SPACE(sizeof(fd))];
	} control = { .header = { .cmsg_len = CMSG_LEN(sizeof(fd)),
				  .cmsg_level = SOL_SOCKET,
				  .cmsg_type = SCM_RIGHTS } };
	char byte = 0;
	struct msghdr message = {
		.msg_iov = &(struct iovec){ &byte, 1 },
		.msg_iovlen = 1,
		.msg_control = &control,
		.msg_controllen = sizeof(control),
	};

	memcpy(CMSG_DATA(&control.header), &fd, sizeof(fd));
	if ((fd < 0 ? recvmsg(socket, &message, MSG_CMSG_CLOEXEC) :
		      sendmsg(socket, &message, 0)) != 1)
		err(1, "cannot pass a descriptor");
	memcpy(&fd, CMSG_DATA(&control.header), sizeof(fd));
	return fd;
}

int receive_descriptor(int socket)
{
	return pass_descriptor(socket, -1);
}

static void send_number(int socket, int number)
{
	if (send(socket, &number, sizeof(number), 0) != sizeof(number))
		err(1, "send");
}

static int receive_number(int socket)
{
	int number;

	if (recv(socket, &number, sizeof(number), 0) != sizeof(number))
		errx(1, "the other process has gone");
	return number;
}

struct servant {
	int socket;
	struct call call;
};

static void *call_and_answer(void *arg)
{
	struct servant *servant = arg;

	make_call(&servant->call);
	send_number(servant->socket, servant->call.result);
	return NULL;
}

static void fork_a_bystander(int socket)
{
	pid_t pid = fork();

	if (pid < 0)
		err(1, "fork");
	if (pid)
		return;
	poll(&(struct pollfd){ .fd = socket, .events = POLLRDHUP }, 1, -1);
	_exit(0);
}

static void obey(struct servant *servant, enum action action)
{
	int socket = servant->socket, holder = servant->call.holder;

	switch (action) {
	case RELEASE:
		send_number(socket, lwscale_lock_release(holder));
		break;
	case FORK:
		fork_a_bystander(socket);
		send_number(socket, 0);
		break;
	case SEND_HOLDER:
		pass_descriptor(socket, holder);
		break;
	case CLOSE:
	case CLOSE_A_DUP:
		send_number(socket,
			    close(action == CLOSE ? holder : dup(holder)));
		break;
	case EXEC:
		/* It lives on, so only the exec can have ended its holder. */
		execl("/bin/sleep", "sleep", "300", NULL);
		err(1, "/bin/sleep");
	case EXIT:
		_exit(0);
	default:
		servant->call.action = action;
		if (pthread_create(&servant->call.id, NULL, call_and_answer,
				   servant))
			abort();
	}
}

static void serve(int socket, int lock, bool by_socket)
{
	struct servant servant = { .socket = socket };

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	if (by_socket) {
		close(lock);
		lock = receive_descriptor(socket);
	}
	servant.call.holder = must(lwscale_lock_attach(lock));
	send_number(socket, 0);
	for (;;)
		obey(&servant, receive_number(socket));
}

void process_start(struct process *process, int lock, bool by_socket)
{
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends))
		err(1, "socketpair");
	process->pid = fork();
	if (process->pid < 0)
		err(1, "fork");
	close(ends[!!process->pid]);
	if (!process->pid)
		serve(ends[1], lock, by_socket);
	process->socket = ends[0];
	if (by_socket)
		pass_descriptor(process->socket, lock);
	process_answer(process);
}

void process_tell(struct process *process, enum action action)
{
	if (action == BE_KILLED)
		kill(process->pid, SIGKILL);
	else
		send_number(process->socket, action);
}

int process_answer(struct process *process)
{
	return receive_number(process->socket);
}

int process_ask(struct process *process, enum action action)
{
	process_tell(process, action);
	return process_answer(process);
}

void process_end(struct process *process)
{
	kill(process->pid, SIGKILL);
	waitpid(process->pid, NULL, 0);
	/* Later children have copies of our end, so a close would not do. */
	shutdown(process->socket, SHUT_RDWR);
	close(process->socket);
}
