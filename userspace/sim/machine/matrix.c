// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Reading the output of core-to-core-latency: CPU n's row has its latencies to
 * CPUs 0 to n - 1, and then empty cells. Spreadsheets drop CPU 0's empty row
 * and the empty last column, so a row is known by its place among those that
 * have figures.
 */
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "userspace/common/error.h"
#include "userspace/common/units.h"
#include "userspace/sim/machine/input.h"

struct row {
	unsigned int line;
	unsigned int cells;
	unsigned int used; /* up to the last figure */
};

struct reader {
	struct text_file *input;
	char separator;
	bool after_empty_row;
	bool full; /* both triangles are there */
	bool unequal_rows, unequal_padding;
	struct row first, row;
	double *figures; /* of the row; 0 for an empty cell */
	unsigned int cpus; /* whose rows are in the triangle */
	double *triangle;
};

static char *next_cell(char **rest, char separator)
{
	char *cell = *rest, *end = cell + strspn(cell, " ");

	if (*end == '"')
		end = strchrnul(end + 1, '"');
	end = strchrnul(end, separator);
	*rest = *end ? end + 1 : NULL;
	*end = '\0';
	return lws_unquote(cell);
}

static int read_cell(struct reader *reader, const char *cell, double *ns)
{
	const char *unit;

	*ns = 0;
	if (!*cell || !strcmp(cell, "-") || !strcasecmp(cell, "nan") ||
	    !strcasecmp(cell, "na"))
		return 0;
	unit = lws_real_parse(cell, reader->separator == ';', ns);
	if (!unit || (*unit && strcasecmp(unit, "ns") != 0))
		return lws_text_fail(
			reader->input,
			"column %u has '%.40s', not a latency such as 1234.5; give the output of core-to-core-latency --csv, without headings",
			reader->row.cells + 1, cell);
	if (*ns && (*ns < MATRIX_MIN_NS || *ns > MATRIX_MAX_NS))
		return lws_text_fail(
			reader->input,
			"column %u has %.40s; a latency is in nanoseconds, from %g to %.0f",
			reader->row.cells + 1, cell, MATRIX_MIN_NS,
			MATRIX_MAX_NS);
	return 0;
}

static int too_large(struct reader *reader)
{
	return lws_text_fail(reader->input,
			     "the matrix is too large; keep to %d CPUs",
			     MACHINE_MAX_CPUS);
}

static int read_row(struct reader *reader, char *line)
{
	struct row *row = &reader->row;

	*row = (struct row){ .line = reader->input->line };
	for (; line; row->cells++) {
		double *ns = &reader->figures[row->cells];
		int err;

		if (row->cells == MACHINE_MAX_CPUS)
			return too_large(reader);
		err = read_cell(reader, next_cell(&line, reader->separator),
				ns);
		if (err)
			return err;
		if (*ns)
			row->used = row->cells + 1;
	}
	return 0;
}

/* CPU numbers above the columns would pass for latencies. */
static bool is_heading(const struct reader *reader)
{
	for (unsigned int i = 2; i < reader->row.used; i++)
		if (reader->figures[i] != reader->figures[i - 1] + 1)
			return false;
	return reader->row.used > 2 && reader->figures[1] <= 2;
}

static int take_first_row(struct reader *reader)
{
	if (is_heading(reader))
		return lws_text_fail(
			reader->input,
			"these are CPU numbers; remove the headings of the columns and rows");
	reader->first = reader->row;
	reader->full = reader->row.used > 1 &&
		       (!reader->after_empty_row || !reader->figures[0]);
	reader->cpus = !reader->full;
	return 0;
}

/* The rows must be as long as each other, or else end as soon as each other. */
static int check_row(struct reader *reader)
{
	const struct row *row = &reader->row, *first = &reader->first;
	unsigned int cpu = reader->cpus;
	unsigned int wanted = reader->full ? first->used : cpu;

	if (cpu == MACHINE_MAX_CPUS)
		return too_large(reader);
	if (reader->full && cpu == wanted)
		return lws_text_fail(
			reader->input,
			"the matrix is ragged: it has more rows than its %u columns; remove the extra ones",
			wanted);
	for (unsigned int i = 0; i < wanted; i++)
		if (i != cpu && (i >= row->used || !reader->figures[i]))
			return lws_text_fail(
				reader->input,
				"the matrix is ragged: column %u lacks the latency between CPUs %u and %u; fill it in, or measure again",
				i + 1, cpu, i);
	if (row->used > wanted)
		return lws_text_fail(
			reader->input,
			"the matrix is ragged: CPU %u's row should end at column %u, not %u; look for a lost row or an extra cell",
			cpu, wanted, row->used);
	reader->unequal_rows |= row->cells != first->cells;
	reader->unequal_padding |= row->cells - wanted !=
				   first->cells - first->used;
	if (reader->unequal_rows && reader->unequal_padding)
		return lws_text_fail(
			reader->input,
			"the matrix is ragged: this row has %u cells and line %u has %u; make them equal",
			row->cells, first->line, first->cells);
	return 0;
}

static int store_row(struct reader *reader)
{
	unsigned int cpu = reader->cpus++;
	unsigned int rows = reader->full ? reader->first.used : cpu + 1;
	double *triangle = reader->triangle;

	if (!triangle || !reader->full)
		triangle = reallocarray(triangle, matrix_index(rows, 0),
					sizeof(*triangle));
	if (!triangle)
		return lws_fail_errno(-ENOMEM, "read the matrix");
	reader->triangle = triangle;
	for (unsigned int i = 0; i < rows; i++) {
		double ns = reader->figures[i];

		if (i < cpu && reader->full)
			ns = (ns + triangle[matrix_index(cpu, i)]) / 2;
		if (i != cpu)
			triangle[matrix_index(cpu, i)] = ns;
	}
	return 0;
}

static char find_separator(const char *line)
{
	if (strchr(line, ';'))
		return ';';
	if (strchr(line, '\t'))
		return '\t';
	return strchr(line, ',') ? ',' : '\0';
}

/* The tool's banner, a title or a comment. Among the rows, "#N/A" is a spreadsheet's. */
static bool is_remark(const struct reader *reader, const char *start)
{
	if (reader->first.line || reader->after_empty_row)
		return !strncmp(start, "# ", 2);
	start += *start == '"';
	return *start == '#' ||
	       (isalpha((unsigned char)*start) &&
		strncasecmp(start, "na,", 3) != 0 &&
		strncasecmp(start, "nan", 3) != 0) ||
	       (isdigit((unsigned char)*start) && start[1] == ')');
}

static int take_line(struct reader *reader, char *line)
{
	const char *start = line + strspn(line, " \t");
	int err;

	if (is_remark(reader, start))
		return 0;
	if (!reader->separator && *start)
		reader->separator = find_separator(line);
	err = read_row(reader, line);
	if (err)
		return err;
	if (!reader->row.used) {
		reader->after_empty_row |= reader->row.cells > 1;
		return 0;
	}
	if (!reader->first.line)
		err = take_first_row(reader);
	return err ?: check_row(reader) ?: store_row(reader);
}

static int check_end(struct reader *reader)
{
	const struct row *first = &reader->first;
	unsigned int columns = reader->full ? first->used : first->cells;

	reader->input->line = reader->input->line ?: 1;
	if (!first->line)
		return lws_text_fail(
			reader->input,
			"there are no latencies; give the output of core-to-core-latency --csv, for two CPUs or more");
	/* Had the last row been lost, an odd number would be left. */
	if (!reader->full && reader->cpus > 2 && reader->cpus % 2 == 0)
		columns--;
	if (reader->cpus < columns && (reader->full || !reader->unequal_rows))
		return lws_text_fail(
			reader->input,
			"the matrix is ragged: it ends after %u rows, but has %u columns; add the lost rows, or remove the extra columns",
			reader->cpus, first->cells);
	return 0;
}

int lws_matrix_parse(const char *path, const char *data, size_t size,
		     struct machine_model *model)
{
	struct text_file input;
	struct reader reader = { .input = &input };
	char *line;
	int err;

	reader.figures = calloc(MACHINE_MAX_CPUS, sizeof(*reader.figures));
	if (!reader.figures)
		return lws_fail_errno(-ENOMEM, "read the matrix");
	err = lws_text_decode(&input, path, data, size);
	while (!err && (line = lws_text_line(&input)))
		err = take_line(&reader, line);
	if (!err)
		err = check_end(&reader);
	if (!err)
		err = lws_matrix_infer(path, reader.triangle, reader.cpus,
				       model);
	free(input.text);
	free(reader.triangle);
	free(reader.figures);
	return err;
}
