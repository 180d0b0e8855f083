// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "userspace/cli/result/result.h"

static bool is_open_as(const struct stat *file, int fd)
{
	struct stat other;

	return !fstat(fd, &other) && other.st_dev == file->st_dev &&
	       other.st_ino == file->st_ino;
}

/* Devices, pipes, and names for descriptors, whatever those lead to. */
static bool is_stream(const char *path, const struct stat *file)
{
	return !S_ISREG(file->st_mode) || !strncmp(path, "/dev/fd/", 8) ||
	       !strncmp(path, "/proc/", 6);
}

/* Creates an empty file beside @path. The caller frees @name. */
static int create_temporary(const char *path, char **name)
{
	*name = sibling(path, ".lwscale-XXXXXX");
	return mkostemp(*name, O_CLOEXEC);
}

static _Noreturn void refuse(const struct output *output, const char *path)
{
	const char *option = output->content == CONTENT_TRACE ? "--record" :
								"-o";
	/* The uml guest of selftests/vm/run can write only there. */
	const char *results = getenv("LWSCALE_RESULTS");

	if (errno == EROFS && results)
		die(STATUS_USAGE,
		    "cannot write %s: %s; give -o a file in %s, or start the guest with --results and this file's directory",
		    path, strerror(errno), results);
	die(STATUS_USAGE, "cannot write %s: %s; give %s another file", path,
	    strerror(errno), option);
}

/* The trial file goes at once, so that SIGKILL leaves nothing behind. */
static void prepare_file(struct output *output, const char *path)
{
	char *trial;
	int fd;

	output->path = follow_links(path);
	if (access(output->path, W_OK) && errno != ENOENT)
		refuse(output, path);
	fd = create_temporary(output->path, &trial);
	if (fd < 0)
		refuse(output, path);
	close(fd);
	unlink(trial);
	free(trial);
}

void output_open(struct output *output, const char *path, enum content content,
		 const struct names *inputs)
{
	struct stat file;
	bool exists;

	*output = (struct output){ "standard output", NULL, STDOUT_FILENO,
				   content };
	if (!path || !strcmp(path, "-"))
		return;
	guard_inputs(path, inputs);
	exists = !stat(path, &file);
	if (exists && is_open_as(&file, STDOUT_FILENO))
		return;

	output->name = path;
	if (exists && is_open_as(&file, STDERR_FILENO))
		output->fd = STDERR_FILENO;
	else if (exists && is_stream(path, &file))
		output->fd = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
	else
		prepare_file(output, path);
	if (output->fd < 0)
		refuse(output, path);
	if (output->path)
		guard_result(path, content);
}

/* From a.json to a.partial.json, a.partial-2.json and so on. */
static char *partial_name(const char *path, unsigned int number)
{
	const char *name = basename(path), *dot = strrchr(name, '.');
	const char *end = dot && dot > name ? dot : strchr(name, '\0');

	return xasprintf("%.*s.partial%s%s", (int)(end - path), path,
			 number > 1 ? text_printf("-%u", number).s : "", end);
}

void output_step_aside(struct output *output, size_t runs)
{
	char *path = NULL;
	struct stat file;

	if (!output->path || !outweighs_partial(output->path, runs))
		return;
	for (unsigned int number = 1; !path || !lstat(path, &file); number++) {
		free(path);
		path = partial_name(output->path, number);
	}
	notice("this result is partial, so %s is kept and it goes to %s",
	       output->name, path);
	free(output->path);
	output->path = path;
	output->name = path;
}

static int write_all(int fd, const char *data, size_t size)
{
	while (size) {
		ssize_t written = write(fd, data, size);

		if (written < 0)
			return -errno;
		data += written;
		size -= written;
	}
	return 0;
}

/* Gives @fd the permissions that writing to @path in place would have left. */
static void inherit_permissions(int fd, const char *path)
{
	mode_t mask = umask(0);
	struct stat old;

	umask(mask);
	if (stat(path, &old))
		old.st_mode = 0666 & ~mask;
	else if (fchown(fd, old.st_uid, old.st_gid))
		old.st_mode &= ~mask; /* it is ours now, in another group */
	fchmod(fd, old.st_mode & 0777);
}

static int replace_file(const char *path, const char *data, size_t size)
{
	char *temporary;
	int fd = create_temporary(path, &temporary);
	int err = fd < 0 ? -errno : 0;

	if (fd >= 0) {
		inherit_permissions(fd, path);
		err = write_all(fd, data, size);
		if (!err && fsync(fd))
			err = -errno;
		if (close(fd) && !err)
			err = -errno;
		if (!err && rename(temporary, path))
			err = -errno;
		if (err)
			unlink(temporary);
	}
	free(temporary);
	return err;
}

bool output_write(struct output *output, const char *data, size_t size)
{
	int err;

	/* Past ulimit -f, get an error and clean up instead of being killed. */
	signal(SIGXFSZ, SIG_IGN);
	if (output->path)
		err = replace_file(output->path, data, size);
	else
		err = write_all(output->fd, data, size);
	if (err)
		notice("cannot write %s: %s", output->name, strerror(-err));

	/* The sweep may have taken hours. */
	if (err && output->path && output->content != CONTENT_TRACE) {
		notice("writing the result to standard output instead");
		write_all(STDOUT_FILENO, data, size);
	}
	if (output->fd > STDERR_FILENO)
		close(output->fd);
	free(output->path);
	return !err;
}
