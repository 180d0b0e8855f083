// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Reading a matrix as core-to-core-latency prints it for people. A row is a CPU's
 * number, and then its latency to each CPU before it, with a plus-minus sign and a
 * deviation. Other lines are the tool's banner and summary. If it ran several
 * benchmarks, the first matrix counts.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "userspace/common/error.h"
#include "userspace/common/units.h"
#include "userspace/sim/machine/input.h"

#define BLANKS " \t"
#define DIGITS "0123456789"

struct reader {
	struct text_file input;
	unsigned int columns; /* in the heading, if there is one */
	unsigned int cpus;
	double *triangle;
};

/* The tool writes them even to a file. Returns the new size. */
static size_t strip_colours(char *data, size_t size)
{
	size_t kept = 0;

	for (size_t i = 0; i < size; i++) {
		if (data[i] == '\033' && data[i + 1] == '[')
			i += 2 + strspn(data + i + 2, DIGITS ";");
		else
			data[kept++] = data[i];
	}
	return kept;
}

static unsigned int count_words(const char *line)
{
	unsigned int count = 0;

	for (; *(line += strspn(line, BLANKS)); count++)
		line += strcspn(line, BLANKS);
	return count;
}

static int read_row(struct reader *reader, char *line)
{
	unsigned int cpu = reader->cpus++, cells = count_words(line) - 1;
	double *triangle;
	char *rest;

	if (cpu == MACHINE_MAX_CPUS)
		return lws_text_fail(&reader->input,
				     "the matrix is too large; keep to %d CPUs",
				     MACHINE_MAX_CPUS);
	if (cells != cpu)
		return lws_text_fail(
			&reader->input,
			"the matrix is ragged: this row should have %u latencies, not %u; look for a lost or a wrapped line",
			cpu, cells);
	triangle = reallocarray(reader->triangle, matrix_index(cpu + 1, 0),
				sizeof(*triangle));
	if (!triangle)
		return lws_fail_errno(-ENOMEM, "read the matrix");
	reader->triangle = triangle;

	strtok_r(line, BLANKS, &rest);
	for (unsigned int i = 0; i < cells; i++) {
		const char *cell = strtok_r(NULL, BLANKS, &rest), *end;
		double *ns = &triangle[matrix_index(cpu, i)];

		end = lws_real_parse(cell, false, ns);
		if (!end || strstr(end, PLUS_MINUS) != end ||
		    !(*ns >= MATRIX_MIN_NS && *ns <= MATRIX_MAX_NS))
			return lws_text_fail(
				&reader->input,
				"column %u has '%.40s', not a latency in nanoseconds "
				"such as 41" PLUS_MINUS "0",
				i + 1, cell);
	}
	return 0;
}

static int read_rows(struct reader *reader)
{
	char *line;
	int err = 0;

	while (!err && (line = lws_text_line(&reader->input))) {
		line = lws_trim(line);
		if (strspn(line, DIGITS) && strstr(line, PLUS_MINUS))
			err = read_row(reader, line);
		else if (*line && reader->cpus > 1)
			break;
		else if (!line[strspn(line, DIGITS BLANKS)] &&
			 count_words(line) > 1)
			reader->columns = count_words(line);
	}
	if (err)
		return err;
	if (reader->cpus < 2)
		return lws_text_fail(
			&reader->input,
			"there are no latencies; give the output of core-to-core-latency, for two CPUs or more");
	if (reader->cpus < reader->columns)
		return lws_text_fail(
			&reader->input,
			"the matrix is ragged: it ends after %u rows, but has %u columns; add the lost rows",
			reader->cpus, reader->columns);
	return 0;
}

int lws_printed_matrix_parse(const char *path, const char *data, size_t size,
			     struct machine_model *model)
{
	struct reader reader = { .cpus = 1 };
	char *plain = calloc(size + 1, 1);
	int err;

	if (!plain)
		return lws_fail_errno(-ENOMEM, "read the matrix");
	memcpy(plain, data, size);
	err = lws_text_decode(&reader.input, path, plain, strip_colours(plain, size)) ?:
		      read_rows(&reader) ?:
		      lws_matrix_infer(path, reader.triangle, reader.cpus,
				       model);
	free(reader.triangle);
	free(reader.input.text);
	free(plain);
	return err;
}
