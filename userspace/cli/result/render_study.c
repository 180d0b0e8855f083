// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <string.h>

#include "userspace/cli/result/result.h"
#include "userspace/cli/system/system.h"

static const char *sweep_of(const json_t *points, size_t index)
{
	return text_at(json_array_get(points, index), "sweep") ?: "";
}

/* Prints the sweep that starts at point @first, and returns where it ends. */
static size_t print_sweep(struct page *page, const json_t *result, size_t first)
{
	json_t *all = lookup(result, "results"), *points = json_array();
	const char *name = sweep_of(all, first);
	json_t *part = json_copy((json_t *)result);
	size_t end = first;

	while (end < json_array_size(all) && !strcmp(name, sweep_of(all, end)))
		json_array_append(points, json_array_get(all, end++));
	put(part, "results", points);
	if (*name)
		fprintf(page->text, "Sweep %s: ", name);
	render_sweep(page, part);
	fputc('\n', page->text);
	json_decref(part);
	return end;
}

static void print_paragraph(FILE *file, int indent, const char *text)
{
	if (text)
		fprintf(file, "%*s%s\n", indent, "", text);
}

static void print_verdicts(FILE *file, const json_t *result)
{
	json_t *checks = lookup(result, "study.checks"), *check;
	const char *machine = text_at(result, "environment.machine");
	size_t i;

	if (!json_array_size(checks))
		return;
	if (machine)
		fprintf(file, "\nThis run, simulated on %s:\n", machine);
	else if (result_guest(result))
		fprintf(file, "\nThis run, in the %s guest:\n",
			result_guest(result));
	else
		fputs("\nThis run:\n", file);
	json_array_foreach(checks, i, check) {
		fprintf(file, "  [%s] %s\n", string_at(check, "verdict"),
			string_at(check, "claim"));
		print_paragraph(file, 6, text_at(check, "detail"));
	}
}

void render_table(struct page *page, const json_t *result)
{
	json_t *study = lookup(result, "study");

	if (!study) {
		render_sweep(page, result);
		return;
	}
	for (size_t i = 0; i < json_array_size(lookup(result, "results"));)
		i = print_sweep(page, result, i);
	print_paragraph(page->text, 0, text_at(study, "title"));
	if (lookup(study, "finding") || lookup(study, "source"))
		fputs("\nPublished:\n", page->text);
	print_paragraph(page->text, 2, text_at(study, "finding"));
	print_paragraph(page->text, 2, text_at(study, "source"));
	print_verdicts(page->text, result);
}
