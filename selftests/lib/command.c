// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <err.h>
#include <ftw.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/command.h"
#include "userspace/cli/base/base.h"

static char *scratch;

bool command_on_kernel(void)
{
	const char *backend = getenv("LWSCALE_TEST_BACKEND");

	return backend && !strcmp(backend, "kernel");
}

void command_enter_scratch(void)
{
	scratch =
		xasprintf("%s/lwscale-test-XXXXXX", getenv("TMPDIR") ?: "/tmp");
	if (!mkdtemp(scratch) || chdir(scratch))
		err(1, "%s", scratch);
}

static int remove_entry(const char *path, const struct stat *file, int type,
			struct FTW *walk)
{
	return remove(path);
}

void command_leave_scratch(void)
{
	nftw(scratch, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

void command_start(struct command *command, const char *line)
{
	*command = (struct command){
		.out_fd = memfd_create("out", MFD_CLOEXEC),
		.err_fd = memfd_create("err", MFD_CLOEXEC),
	};
	command->pid = fork();
	if (command->pid < 0 || command->out_fd < 0 || command->err_fd < 0)
		err(1, "cannot start %s", line);
	if (command->pid)
		return;

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	dup2(command->out_fd, STDOUT_FILENO);
	dup2(command->err_fd, STDERR_FILENO);
	execl("/bin/sh", "sh", "-c", xasprintf("exec %s", line), NULL);
	_exit(127);
}

static char *drain(int fd)
{
	off_t size = lseek(fd, 0, SEEK_END);
	char *text = xcalloc(size + 1, 1);

	if (pread(fd, text, size, 0) != size)
		err(1, "cannot read a command's output");
	close(fd);
	return text;
}

int command_finish(struct command *command)
{
	int status;

	if (waitpid(command->pid, &status, 0) < 0)
		err(1, "waitpid");
	command->status = WIFEXITED(status) ? WEXITSTATUS(status) :
					      128 + WTERMSIG(status);
	command->out = drain(command->out_fd);
	command->err = drain(command->err_fd);
	return command->status;
}

int command_run(struct command *command, const char *line)
{
	command_start(command, line);
	return command_finish(command);
}

unsigned int command_workers(const struct command *command)
{
	struct stat tasks;

	/* A link for each thread, and two for being a directory. */
	if (stat(text_printf("/proc/%d/task", command->pid).s, &tasks))
		return 0;
	return tasks.st_nlink - 3;
}

bool command_await_workers(const struct command *command, unsigned int count)
{
	while (command_workers(command) != count) {
		siginfo_t info = {};

		waitid(P_PID, command->pid, &info, WEXITED | WNOHANG | WNOWAIT);
		if (info.si_pid)
			return false;
		usleep(2000);
	}
	return true;
}

static void complain(const char *line, const struct command *command)
{
	fprintf(stderr, "# %s\n# exited with %d, saying: %s\n", line,
		command->status, command->err);
}

json_t *command_json(const char *line)
{
	struct command command;
	json_t *json = NULL;

	if (!command_run(&command, line))
		json = json_loads(command.out, JSON_REJECT_DUPLICATES, NULL);
	if (!json)
		complain(line, &command);
	free(command.out);
	free(command.err);
	return json;
}

bool command_refused(const char *line, int status, const char *words)
{
	struct command command;
	bool refused = command_run(&command, line) == status && !*command.out &&
		       strstr(command.err, words);

	if (!refused)
		complain(line, &command);
	free(command.out);
	free(command.err);
	return refused;
}

json_t *json_at(const json_t *json, const char *path)
{
	struct names keys = names_split(path, '.');

	for (size_t i = 0; i < keys.count; i++)
		if (json_is_array(json))
			json = json_array_get(json,
					      strtoul(keys.words[i], NULL, 10));
		else
			json = json_object_get(json, keys.words[i]);
	names_free(&keys);
	return (json_t *)json;
}

double json_number_at(const json_t *json, const char *path)
{
	json = json_at(json, path);
	return json_is_number(json) ? json_number_value(json) : NAN;
}

const char *json_string_at(const json_t *json, const char *path)
{
	json = json_at(json, path);
	return json_is_string(json) ? json_string_value(json) : "(no string)";
}
