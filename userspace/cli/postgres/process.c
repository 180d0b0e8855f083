// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "userspace/cli/postgres/postgres.h"
#include "userspace/common/error.h"

static bool confine(const uint32_t *cpus, uint32_t count)
{
	uint32_t most = 0;
	cpu_set_t *set;
	size_t size;
	int err;

	for (uint32_t i = 0; i < count; i++)
		most = cpus[i] > most ? cpus[i] : most;
	size = CPU_ALLOC_SIZE(most + 1);
	set = xcalloc(1, size);
	for (uint32_t i = 0; i < count; i++)
		CPU_SET_S(cpus[i], size, set);
	err = sched_setaffinity(0, size, set);
	free(set);
	return !err;
}

static bool become(const struct passwd *user)
{
	return !setgroups(0, NULL) && !setgid(user->pw_gid) &&
	       !setuid(user->pw_uid);
}

static bool redirect(const struct launch *launch)
{
	const char *text = launch->input ?: "";
	int input = memory_file(text, strlen(text)), output;

	if (input < 0 || dup2(input, STDIN_FILENO) < 0)
		return false;
	if (!launch->output)
		return true;
	output = open(launch->output,
		      O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC,
		      0600);
	return output >= 0 && dup2(output, STDOUT_FILENO) >= 0 &&
	       dup2(output, STDERR_FILENO) >= 0;
}

/* In a session of its own, it gets no Ctrl-C from our terminal, and we end it in good order. */
static bool tie_to(pid_t parent, int death_signal)
{
	return setsid() >= 0 && !prctl(PR_SET_PDEATHSIG, death_signal) &&
	       getppid() == parent;
}

/* A change of user clears the death signal, so that is set afterwards. */
static _Noreturn void execute(const struct launch *launch, pid_t parent)
{
	sigset_t none;

	sigemptyset(&none);
	/* A shell's background jobs ignore these, and we stop a server with them. */
	if (launch->death_signal) {
		signal(SIGINT, SIG_DFL);
		signal(SIGQUIT, SIG_DFL);
	}
	if (redirect(launch) && !sigprocmask(SIG_SETMASK, &none, NULL) &&
	    (!launch->nr_cpus || confine(launch->cpus, launch->nr_cpus)) &&
	    (launch->keep_open <= STDERR_FILENO ||
	     !fcntl(launch->keep_open, F_SETFD, 0)) &&
	    (!launch->user || become(launch->user)) &&
	    (!launch->directory || !chdir(launch->directory)) &&
	    (!launch->death_signal || tie_to(parent, launch->death_signal)))
		execvpe(launch->argv[0], launch->argv,
			launch->environment ?: environ);
	fprintf(stderr, "error: cannot run %s%s%s: %m\n", launch->argv[0],
		launch->user ? " as " : "",
		launch->user ? launch->user->pw_name : "");
	_exit(127);
}

int process_start(struct process *process, const struct launch *launch)
{
	pid_t parent = getpid(), pid;
	int err;

	/* If our parent ignored it, there would be no status to wait for. */
	signal(SIGCHLD, SIG_DFL);
	pid = fork();
	if (!pid)
		execute(launch, parent);
	if (pid < 0)
		return lws_fail_errno(-errno, "start a process");
	*process = (struct process){
		.pid = pid, .pidfd = (int)syscall(SYS_pidfd_open, pid, 0)
	};
	if (process->pidfd >= 0)
		return 0;
	err = lws_fail_errno(-errno, "watch a process, which needs Linux 5.3");
	process_end(process, SIGKILL);
	return err;
}

void process_end(struct process *process, int signal)
{
	if (!process->pid)
		return;
	if (signal)
		kill(process->pid, signal);
	/* With any shell commands of a script's. */
	if (signal == SIGKILL)
		kill(-process->pid, signal);
	while (waitpid(process->pid, &process->status, 0) < 0 && errno == EINTR)
		;
	close(process->pidfd);
	process->pid = 0;
}

bool process_wait(struct process *process, int timeout_ms)
{
	struct pollfd ended = { .fd = process->pidfd, .events = POLLIN };

	if (process->pid && poll(&ended, 1, timeout_ms) > 0)
		process_end(process, 0);
	return !process->pid;
}
