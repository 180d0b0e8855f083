// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "userspace/cli/observe/observe.h"

/* A perf that was started in the background may not be listening yet. */
#define LISTENER_WAIT_NS (2 * NS_PER_SEC)
#define LISTENER_RETRY_US 10000
#define ANSWER_TIMEOUT_MS 10000

static int open_fifo(const char *path, int mode)
{
	uint64_t deadline = monotonic_ns() + LISTENER_WAIT_NS;
	struct stat file;
	int fd;

	if (!stat(path, &file) && !S_ISFIFO(file.st_mode))
		die(STATUS_USAGE,
		    "--control: %s is not a FIFO; make one with mkfifo", path);
	while ((fd = open(path, mode | O_NONBLOCK | O_CLOEXEC)) < 0) {
		if (errno != ENXIO)
			die(STATUS_USAGE, "--control: cannot open %s: %s%s",
			    path, strerror(errno),
			    errno == ENOENT ? "; make it with mkfifo" : "");
		if (monotonic_ns() > deadline)
			die(STATUS_FAILED,
			    "--control: nobody listens on %s; start perf first, with -D -1 and the same --control",
			    path);
		usleep(LISTENER_RETRY_US);
	}
	return fd;
}

static int adopt_descriptor(const char *text, int mode)
{
	struct stat file;
	uint64_t number;
	int fd, flags;

	die_if(NULL, parse_in_range("control", text, QUANTITY_COUNT, 0, INT_MAX,
				    &number));
	fd = (int)number;
	flags = fcntl(fd, F_GETFL);
	/* Our own descriptors close on exec, and an inherited one cannot. */
	if (flags < 0 || fcntl(fd, F_GETFD) & FD_CLOEXEC || fstat(fd, &file) ||
	    ((flags & O_ACCMODE) != mode && (flags & O_ACCMODE) != O_RDWR))
		die(STATUS_USAGE, "--control: descriptor %d is not open for %s",
		    fd, mode == O_RDONLY ? "reading" : "writing");
	if (!S_ISFIFO(file.st_mode) && !S_ISSOCK(file.st_mode))
		die(STATUS_USAGE,
		    "--control: descriptor %d is not a pipe or a FIFO", fd);
	return fd;
}

static bool same_pipe(int a, int b)
{
	struct stat first, second;

	return !fstat(a, &first) && !fstat(b, &second) &&
	       S_ISFIFO(first.st_mode) && first.st_dev == second.st_dev &&
	       first.st_ino == second.st_ino;
}

void control_open(struct control *control, const char *text)
{
	bool is_fifo = !strncmp(text, "fifo:", strlen("fifo:"));
	int (*get)(const char *, int) = is_fifo ? open_fifo : adopt_descriptor;
	struct names ends = {};

	if (is_fifo || !strncmp(text, "fd:", strlen("fd:")))
		ends = names_split(strchr(text, ':') + 1, ',');
	if (!ends.count || ends.count > 2 || names_find(&ends, "") >= 0)
		die(STATUS_USAGE,
		    "--control '%s': expected fifo:CTL[,ACK] or fd:CTL[,ACK], as for perf",
		    text);
	control->ack_fd = ends.count == 2 ? get(ends.words[1], O_RDONLY) : -1;
	control->command_fd = get(ends.words[0], O_WRONLY);
	if (same_pipe(control->command_fd, control->ack_fd))
		die(STATUS_USAGE,
		    "--control '%s': CTL and ACK must be two FIFOs", text);
	control->timeout_ms = ANSWER_TIMEOUT_MS;
	control->open = true;
	names_free(&ends);
}

void control_close(struct control *control)
{
	if (!control->open)
		return;
	close(control->command_fd);
	if (control->ack_fd >= 0)
		close(control->ack_fd);
	control->open = false;
}

static bool await(int fd, short events, uint64_t deadline)
{
	struct pollfd wanted = { .fd = fd, .events = events };
	int ready;

	do {
		uint64_t now = monotonic_ns();

		ready = poll(&wanted, 1,
			     now < deadline ?
				     (int)((deadline - now) / NS_PER_MS) :
				     0);
	} while (ready < 0 && errno == EINTR);
	return ready > 0;
}

/* An answer that somebody else left unread would pass for ours. */
static void discard_answers(int fd, uint64_t deadline)
{
	char stale[256];

	while (monotonic_ns() < deadline && await(fd, POLLIN, 0) &&
	       read(fd, stale, sizeof(stale)) > 0)
		;
}

/* These return NULL, or what went wrong. */
static const char *write_line(int fd, const char *command, uint64_t deadline)
{
	struct sigaction ignore = { .sa_handler = SIG_IGN }, saved;
	struct text line = text_printf("%s\n", command);
	ssize_t written;

	if (!await(fd, POLLOUT, deadline))
		return "it does not read its commands";
	sigaction(SIGPIPE, &ignore, &saved);
	written = write(fd, line.s, strlen(line.s));
	sigaction(SIGPIPE, &saved, NULL);
	return written < 0 ? "it no longer listens" : NULL;
}

static const char *read_ack(int fd, uint64_t deadline)
{
	for (const char *expected = "ack\n"; *expected;) {
		char byte;

		if (monotonic_ns() > deadline || !await(fd, POLLIN, deadline))
			return "it did not answer in time";
		if (read(fd, &byte, 1) != 1)
			return "it no longer listens";
		/* perf sends the string's NUL too. */
		if (byte && byte != *expected++)
			return "its answer was not 'ack'";
	}
	return NULL;
}

char *control_send(struct control *control, const char *command)
{
	uint64_t deadline = monotonic_ns() + control->timeout_ms * NS_PER_MS;
	const char *problem;

	if (!control->open)
		return NULL;
	if (control->ack_fd >= 0)
		discard_answers(control->ack_fd, deadline);
	problem = write_line(control->command_fd, command, deadline);
	if (!problem && control->ack_fd >= 0)
		problem = read_ack(control->ack_fd, deadline);
	if (!problem)
		return NULL;
	return xasprintf(
		"--control: cannot %s perf: %s; check that it runs with the same --control",
		command, problem);
}
