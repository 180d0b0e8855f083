// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <ctype.h>
#include <libsmartcols.h>
#include <stdlib.h>
#include <string.h>

#include "userspace/cli/base/base.h"
#include "userspace/common/text.h"

#define GAP 2
/* Grouping leaves this many keys in the table. */
#define LEAST_KEYS 2
#define LEAST_PROSE_WIDTH 24

struct column {
	const char *name;
	size_t width; /* with the gap before it */
	bool is_numeric;
	bool is_shown;
};

struct table {
	struct page *page;
	const struct table_layout *layout;
	struct column *columns;
	size_t count;
	size_t nr_keys;
	size_t nr_grouped; /* of those */
};

static bool is_listed(const char *list, const char *name)
{
	return list && lws_has_word(list, ' ', name);
}

static const char *skip_punctuation(const char *text)
{
	return text + strspn(text, "./-_");
}

int table_find_column(const struct names *columns, const char *typed)
{
	for (size_t i = 0; i < columns->count; i++) {
		const char *a = skip_punctuation(columns->words[i]),
			   *b = skip_punctuation(typed);

		while (*a && tolower((unsigned char)*a) ==
				     tolower((unsigned char)*b)) {
			a = skip_punctuation(a + 1);
			b = skip_punctuation(b + 1);
		}
		if (!*a && !*b)
			return (int)i;
	}
	return -1;
}

/* libsmartcols prints any other byte as \xNN, and so too the backslash of such a text. */
static size_t printed_width(const char *text)
{
	size_t width = 0;

	for (; *text; text++)
		width += isprint((unsigned char)*text) &&
					 strncmp(text, "\\x", 2) != 0 ?
				 1 :
				 4;
	return width;
}

/* Leaves it out if it is null throughout. */
static void add_column(struct table *table, const json_t *rows,
		       const char *name)
{
	struct column column = { .name = name,
				 .width = printed_width(name),
				 .is_numeric = true };
	bool is_empty = true;
	json_t *row;
	size_t i;

	json_array_foreach(rows, i, row) {
		char *text = rows_cell(row, name);

		if (text && printed_width(text) > column.width)
			column.width = printed_width(text);
		is_empty &= !text;
		column.is_numeric &= !text || isdigit((unsigned char)*text);
		free(text);
	}
	column.width += GAP;
	if (!is_empty)
		table->columns[table->count++] = column;
}

/* Moves the column @name, if there is one, to *@place and shows it. */
static void choose_column(struct table *table, const char *name, size_t *place)
{
	for (size_t i = *place; i < table->count; i++) {
		struct column column = table->columns[i];
		struct names names = { (char **)&column.name, 1 };

		if (table_find_column(&names, name) < 0)
			continue;
		memmove(&table->columns[*place + 1], &table->columns[*place],
			(i - *place) * sizeof(column));
		column.is_shown = true;
		table->columns[(*place)++] = column;
		return;
	}
}

static bool heeds_user(const struct table *table)
{
	return table->layout->warnings && table->page->columns.count;
}

static void show_needed(struct table *table)
{
	const struct names *chosen = &table->page->columns;
	bool all = table_find_column(chosen, "all") >= 0;
	size_t place = table->nr_keys;

	for (size_t i = 0; i < table->count; i++) {
		const char *name = table->columns[i].name;

		table->columns[i].is_shown =
			i < table->nr_keys || all ||
			(heeds_user(table) ?
				 is_listed(table->layout->warnings, name) :
				 !is_listed(table->layout->optional, name));
	}
	for (size_t i = 0; heeds_user(table) && i < chosen->count; i++)
		choose_column(table, chosen->words[i], &place);
}

static size_t shown_width(const struct table *table, size_t from, size_t to)
{
	size_t width = 0;

	for (; from < to; from++)
		if (table->columns[from].is_shown)
			width += table->columns[from].width;
	return width;
}

static bool fits(const struct table *table, size_t width)
{
	return width <= table->page->table_width + GAP;
}

static size_t whole_width(const struct table *table)
{
	return shown_width(table, table->nr_grouped, table->count);
}

static void show_optional(struct table *table)
{
	struct names optional = names_split(table->layout->optional ?: "", ' ');

	for (size_t i = 0; i < optional.count && !heeds_user(table); i++) {
		for (struct column *column = table->columns;
		     column < table->columns + table->count; column++) {
			if (column->is_shown ||
			    strcmp(column->name, optional.words[i]) != 0)
				continue;
			column->is_shown =
				fits(table, whole_width(table) + column->width);
			table->page->nr_left_out += !column->is_shown;
		}
	}
	names_free(&optional);
}

static bool is_prose(const struct table *table, const struct column *column)
{
	return is_listed(table->layout->wrapped, column->name);
}

static void narrow_prose(struct table *table)
{
	struct column *last = &table->columns[table->count - 1];

	while (is_prose(table, last) && last->width > LEAST_PROSE_WIDTH &&
	       !fits(table, whole_width(table)))
		last->width--;
}

/* Prose that is too long goes on in lines of its own. */
static void add_cell(const struct table *table, struct libscols_table *printed,
		     struct libscols_line *line, size_t at,
		     const struct column *column, const char *text)
{
	struct names lines = {};

	if (is_prose(table, column))
		lines = clean_lines(text, column->width - GAP);
	scols_line_set_data(line, at, lines.count ? lines.words[0] : text);
	for (size_t i = 1; i < lines.count; i++)
		scols_line_set_data(must(scols_table_new_line(printed, NULL)),
				    at, lines.words[i]);
	names_free(&lines);
}

/* The keys, and the columns from @from up to @to. */
static void print_part(const struct table *table, const json_t *rows,
		       size_t from, size_t to)
{
	const struct column **part =
		xcalloc(table->count, sizeof(struct column *));
	struct libscols_table *printed = must(scols_new_table());
	size_t count = 0, r;
	json_t *row;

	scols_table_set_stream(printed, table->page->file);
	scols_table_set_column_separator(printed, "  ");
	scols_table_set_termforce(printed, SCOLS_TERMFORCE_NEVER);
	for (size_t i = table->nr_grouped; i < to; i++) {
		const struct column *column = &table->columns[i];

		if (!column->is_shown || (i >= table->nr_keys && i < from))
			continue;
		part[count++] = column;
		must(scols_table_new_column(printed, column->name, 0,
					    column->is_numeric ?
						    SCOLS_FL_RIGHT :
						    0));
	}
	json_array_foreach(rows, r, row) {
		struct libscols_line *line =
			must(scols_table_new_line(printed, NULL));

		for (size_t i = 0; i < count; i++) {
			char *text = rows_cell(row, part[i]->name);

			add_cell(table, printed, line, i, part[i], text ?: "-");
			free(text);
		}
	}
	scols_print_table(printed);
	scols_unref_table(printed);
	free(part);
}

/* Where a part ends that starts at @from. It has at least one of its own columns. */
static size_t end_of_part(const struct table *table, size_t from)
{
	size_t keys = shown_width(table, table->nr_grouped, table->nr_keys),
	       to = from;

	while (to < table->count &&
	       (!table->columns[to].is_shown || !shown_width(table, from, to) ||
		fits(table, keys + shown_width(table, from, to + 1))))
		to++;
	return to;
}

static void print_parts(const struct table *table, const json_t *rows)
{
	size_t from = table->nr_keys;

	page_flush(table->page);
	do {
		size_t to = end_of_part(table, from);

		if (from > table->nr_keys)
			fputc('\n', table->page->file);
		print_part(table, rows, from, to);
		from = to;
	} while (from < table->count);
}

static char *group_heading(const struct table *table, const json_t *row)
{
	struct names phrases = {};
	char *heading;

	for (size_t i = 0; i < table->nr_grouped; i++) {
		char *text = rows_cell(row, table->columns[i].name);

		names_addf(&phrases, "%s %s", table->columns[i].name,
			   text ?: "-");
		free(text);
	}
	heading = names_join(&phrases, ", ");
	names_free(&phrases);
	return heading;
}

static void print_groups(const struct table *table, const json_t *rows)
{
	json_t *groups = json_object(), *row, *group;
	const char *heading, *gap = "";
	size_t i;

	json_array_foreach(rows, i, row) {
		char *own = group_heading(table, row);

		if (!json_object_get(groups, own))
			json_object_set_new_nocheck(groups, own, json_array());
		json_array_append(json_object_get(groups, own), row);
		free(own);
	}
	json_object_foreach(groups, heading, group) {
		if (*heading)
			fprintf(table->page->text, "%s%s:\n", gap, heading);
		print_parts(table, group);
		gap = "\n";
	}
	json_decref(groups);
}

void page_table(struct page *page, const char *title, json_t *rows,
		const struct table_layout *layout)
{
	struct names names = rows_columns(rows);
	struct table table = { page, layout,
			       xcalloc(names.count + 1, sizeof(struct column)),
			       .nr_keys = 1 };

	names_free(&page->shown);
	page->nr_left_out = 0;
	for (size_t i = 0; i < names.count; i++) {
		add_column(&table, rows, names.words[i]);
		if (is_listed(layout->last_key, names.words[i]))
			table.nr_keys = table.count;
	}
	if (table.count) {
		show_needed(&table);
		narrow_prose(&table);
		while (table.nr_grouped + LEAST_KEYS < table.nr_keys &&
		       !fits(&table, whole_width(&table)))
			table.nr_grouped++;
		show_optional(&table);
		fputs(title, page->text);
		print_groups(&table, rows);
	}
	for (size_t i = 0; i < table.count; i++)
		if (table.columns[i].is_shown)
			names_add(&page->shown, table.columns[i].name);
	free(table.columns);
	names_free(&names);
	json_decref(rows);
}
