/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Running the lwscale command from a test. */
#ifndef LWSCALE_SELFTESTS_COMMAND_H
#define LWSCALE_SELFTESTS_COMMAND_H

#include <jansson.h>
#include <stdbool.h>
#include <sys/types.h>

/* The start of a command line for the back end under test. */
#define RUN "lwscale run --backend ${LWSCALE_TEST_BACKEND:-native} "
#define QUICK_RUN RUN "--duration 10ms --repeat 1 "

struct command {
	pid_t pid;
	int out_fd, err_fd;
	int status; /* as a shell gives it */
	char *out, *err;
};

bool command_on_kernel(void);

/* Moves to a new directory, which command_leave_scratch() removes. */
void command_enter_scratch(void);
void command_leave_scratch(void);

/* @line is for sh, whose process it takes over. It dies with the caller. */
void command_start(struct command *command, const char *line);

/* These fill in @status, @out and @err, and return @status. */
int command_finish(struct command *command);
int command_run(struct command *command, const char *line);

/* Waits until it has @count threads besides its first; false if it exits. */
bool command_await_workers(const struct command *command, unsigned int count);
unsigned int command_workers(const struct command *command);

/* Runs @line, and parses what it prints; NULL unless it exits with 0. */
json_t *command_json(const char *line);

/* Is @line refused with @status, no output, and @words in its message? */
bool command_refused(const char *line, int status, const char *words);

/* The value at a @path like "results.0.lock"; NULL if there is none. */
json_t *json_at(const json_t *json, const char *path);
double json_number_at(const json_t *json, const char *path);
const char *json_string_at(const json_t *json, const char *path);

#endif
