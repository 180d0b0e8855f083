// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Its streams are files in memory, which cannot fill up as pipes do. */
#include <errno.h>
#include <spawn.h>
#include <string.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "userspace/cli/report/report.h"

#define NR_STREAMS 3

static _Noreturn void fail(int err)
{
	die(STATUS_FAILED, "cannot run gnuplot: %s", strerror(err));
}

static char *read_stream(int fd, size_t *size)
{
	off_t end = lseek(fd, 0, SEEK_END);
	char *data;

	if (end < 0)
		fail(errno);
	data = xcalloc(end + 1, 1);
	if (pread(fd, data, end, 0) != end)
		fail(EIO);
	*size = end;
	return data;
}

/* Returns its wait status. */
static int spawn(const int streams[NR_STREAMS])
{
	/* A user's ~/.gnuplot must not change the plots. */
	char *const argv[] = { "gnuplot", "--default-settings", NULL };
	posix_spawn_file_actions_t actions;
	int err, status;
	pid_t pid;

	/* If our parent ignored it, there would be no status to wait for. */
	signal(SIGCHLD, SIG_DFL);
	err = posix_spawn_file_actions_init(&actions);
	for (int fd = 0; !err && fd < NR_STREAMS; fd++)
		err = posix_spawn_file_actions_adddup2(&actions, streams[fd],
						       fd);
	if (!err)
		err = posix_spawnp(&pid, argv[0], &actions, NULL, argv,
				   environ);
	if (err == ENOENT)
		die(STATUS_FAILED,
		    "plots need gnuplot, which is not in PATH; install gnuplot-nox (gnuplot on Fedora), or leave out -o and --plots to get text histograms");
	if (err)
		fail(err);
	posix_spawn_file_actions_destroy(&actions);
	if (waitpid(pid, &status, 0) < 0)
		fail(errno);
	return status;
}

/* It echoes the line at fault, and gives the cause last. */
static _Noreturn void complain(int fd)
{
	size_t size;
	char *text = read_stream(fd, &size), *last;

	while (size && strchr("\n ", text[size - 1]))
		text[--size] = '\0';
	last = strrchr(text, '\n');
	last = last ? last + 1 : text;
	die(STATUS_FAILED,
	    "gnuplot failed: %s; lwscale needs version 5 or later, with cairo for PNG",
	    size ? clean_text(last + strspn(last, " "), 200) :
		   "it gave no reason");
}

char *gnuplot_run(const char *script, size_t *size)
{
	int streams[NR_STREAMS], status;
	char *image;

	for (int i = 0; i < NR_STREAMS; i++) {
		streams[i] = memory_file(script, i == STDIN_FILENO ?
							 strlen(script) :
							 0);
		if (streams[i] < 0)
			fail(errno);
	}
	status = spawn(streams);
	image = read_stream(streams[STDOUT_FILENO], size);
	if (status || !*size)
		complain(streams[STDERR_FILENO]);
	for (int i = 0; i < NR_STREAMS; i++)
		close(streams[i]);
	return image;
}
