/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What the readers of machine files and of latency matrices share. */
#ifndef LWSCALE_SIM_MACHINE_INPUT_H
#define LWSCALE_SIM_MACHINE_INPUT_H

#include "userspace/common/text_file.h"
#include "userspace/sim/machine/machine.h"

/* Adds @name to a list for a message, as far as it fits. */
void lws_list_append(char *list, size_t size, const char *name);

/* Loads what the current line of @input names as its base. */
int lws_machine_base(struct text_file *input, const char *base,
		     topology_reader *read_xml, struct machine_model *model);

/* Fills all of @model but its name. */
int lws_machine_parse(const char *path, const char *data, size_t size,
		      topology_reader *read_xml, struct machine_model *model);

/* For the two forms of a matrix. They replace @model's shape, help and transfer costs. */
int lws_matrix_parse(const char *path, const char *data, size_t size,
		     struct machine_model *model);
int lws_printed_matrix_parse(const char *path, const char *data, size_t size,
			     struct machine_model *model);

/* What the printed form has between a latency and its deviation. */
#define PLUS_MINUS "\xc2\xb1"
#define MATRIX_MIN_NS 0.01
#define MATRIX_MAX_NS 1e6

/* Where the latency between two different CPUs is, in a lower triangle. */
static inline size_t matrix_index(size_t a, size_t b)
{
	return a > b ? a * (a - 1) / 2 + b : b * (b - 1) / 2 + a;
}

/* The second half of reading a matrix. */
int lws_matrix_infer(const char *path, const double *triangle,
		     unsigned int cpus, struct machine_model *model);

/* Adds a sentence to @model's caveat. */
void lws_machine_note(struct machine_model *model, const char *format, ...)
	__attribute__((format(printf, 2, 3)));
void lws_machine_note_costs(struct machine_model *model);

#endif
