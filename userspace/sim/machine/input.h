/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What the readers of machine files and of latency matrices share. */
#ifndef LWSCALE_SIM_MACHINE_INPUT_H
#define LWSCALE_SIM_MACHINE_INPUT_H

#include <stddef.h>

#include "userspace/sim/machine/machine.h"

struct machine_input {
	const char *path;
	char *text; /* UTF-8, with a line feed alone between lines */
	char *rest; /* after the last line that was taken */
	unsigned int line; /* that line's number */
};

/* Whether these fail or not, the caller frees @input->text. */
int lws_input_read(struct machine_input *input, const char *path,
		   unsigned int max_mib);
int lws_input_decode(struct machine_input *input, const char *path,
		     const char *data, size_t size);

/* The next line, or NULL. */
char *lws_input_line(struct machine_input *input);

/* Sets lwscale_error() to FILE:LINE and the message. Returns -EINVAL. */
int lws_input_fail(const struct machine_input *input, const char *format, ...)
	__attribute__((format(printf, 2, 3)));

/* Cuts off the spaces around @text, and a pair of quotes. */
char *lws_input_trim(char *text);

/*
 * Reads a number without a sign, whatever the locale, and returns what follows
 * it and its spaces, or NULL. A comma is a decimal mark, but one that could
 * also set off thousands is that only if @decimal_comma.
 */
const char *lws_input_number(const char *text, bool decimal_comma,
			     double *number);

/* Adds @name to a list for a message, as far as it fits. */
void lws_list_append(char *list, size_t size, const char *name);

/* Loads what the current line of @input names as its base. */
int lws_machine_base(struct machine_input *input, const char *base,
		     struct machine_model *model);

/* Fills all of @model but its name. */
int lws_machine_parse(struct machine_input *input, struct machine_model *model);

/* Replaces the shape, the help and the transfer costs of @model. */
int lws_matrix_parse(struct machine_input *input, struct machine_model *model);

/* Where the latency between two different CPUs is, in a lower triangle. */
static inline size_t matrix_index(size_t a, size_t b)
{
	return a > b ? a * (a - 1) / 2 + b : b * (b - 1) / 2 + a;
}

/* The second half of lws_matrix_parse(). */
int lws_matrix_infer(const char *path, const double *triangle,
		     unsigned int cpus, struct machine_model *model);

#endif
