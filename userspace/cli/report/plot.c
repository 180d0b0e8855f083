// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "userspace/cli/report/plot.h"

/* In pixels. */
#define LINE_HEIGHT 17
#define SMALL_LINE_HEIGHT 14

/* In characters. */
#define TITLE_WIDTH 72
#define TEXT_WIDTH 90
#define SMALL_TEXT_WIDTH 108
#define KEY_BESIDE_WIDTH 20
/* Far more than any run's settings take. */
#define MOST_TEXT 8000

#define GREY "#555555"
#define RED "#b00020"

/* The first six stay apart for the colour-blind. */
const char *plot_colour(size_t style)
{
	static const char *const colours[] = {
		"#0072b2", "#d55e00", "#009e73", "#cc79a7",
		"#e69f00", "#56b4e9", "#333333", "#7b3294",
		"#8c510a", "#999933", "#999999",
	};

	return colours[style % ARRAY_SIZE(colours)];
}

struct text format_rate(double rate)
{
	static const char *const units[] = { "", "k", "M", "G" };
	size_t unit = 0;

	for (; unit + 1 < ARRAY_SIZE(units) && rate >= 1000; unit++)
		rate /= 1000;
	return text_printf("%g%s", rate, units[unit]);
}

struct text format_percent(double share)
{
	return text_printf("%g%%", share * 100);
}

struct text format_time(double ns)
{
	return quantity_format(QUANTITY_TIME, (uint64_t)fmin(round(ns), 1e19));
}

struct text plot_name(enum plot_kind kind)
{
	struct names names = names_split(PLOT_NAMES, '|');
	struct text name = text_printf("%s", names.words[kind]);

	names_free(&names);
	return name;
}

/* Lines of text in one style. */
struct block {
	struct names lines;
	const char *colour;
	int size, line_height;
};

static struct block block_of(const char *text, size_t width, const char *colour,
			     int size, int line_height)
{
	struct block block = { {}, colour, size, line_height };
	char *bounded = clean_text(text ?: "", MOST_TEXT);

	if (*bounded)
		block.lines = clean_lines(bounded, width);
	free(bounded);
	return block;
}

static size_t block_height(const struct block *block)
{
	return block->lines.count * block->line_height;
}

/* Frees it, and returns where it ends. @top is in pixels from the top of @height. */
static size_t put_block(struct plot *plot, struct block *block, size_t top,
			size_t height)
{
	for (size_t i = 0; i < block->lines.count; i++) {
		fputs("set label ", plot->script);
		label_gnuplot(plot->script, block->lines.words[i], CLEAN_WHOLE);
		fprintf(plot->script,
			" at screen 0.02, 1 - %zu.0 / %zu textcolor '%s' font ',%.1f'\n",
			top + block->line_height / 2, height, block->colour,
			block->size *
				(plot->format == PLOT_SVG ? 1 : 9.0 / 13));
		top += block->line_height;
	}
	names_free(&block->lines);
	return top;
}

static void set_terminal(struct plot *plot, size_t height)
{
	fputs("set encoding utf8\n", plot->script);
	if (plot->format == PLOT_SVG)
		fprintf(plot->script,
			"set terminal svg size %d,%zu font 'sans-serif,13'",
			PLOT_WIDTH, height);
	else
		fprintf(plot->script,
			"set terminal pngcairo size %d,%zu font 'sans,9' fontscale 2 linewidth 2 pointscale 2",
			2 * PLOT_WIDTH, 2 * height);
	fputs(" noenhanced background 'white'\n"
	      "set border 3 linecolor '#666666'\n"
	      "set tics nomirror out scale 0.5 textcolor '#333333'\n"
	      "set grid linetype 1 linecolor '#e4e4e4'\n"
	      "set key outside right top Left reverse samplen 2\n",
	      plot->script);
}

/* A plot may be posted alone, so it says all that is known of its points. */
void plot_begin(struct plot *plot, const char *title, const char *note,
		size_t height)
{
	const struct panel *panel = plot->panel;
	bool is_published = panel == &plot->section->published;
	bool is_measured = is_published || !strcmp(panel->timing, "measured");
	char *settings = panel_caption(panel);
	struct block above[] = {
		block_of(title, TITLE_WIDTH, "#000000", 16, 22),
		block_of(is_published ? NULL : plot->section->heading,
			 TEXT_WIDTH, GREY, 13, LINE_HEIGHT),
		block_of(panel->origin, TEXT_WIDTH, is_measured ? GREY : RED,
			 13, LINE_HEIGHT),
		block_of(note, TEXT_WIDTH, RED, 13, LINE_HEIGHT),
	};
	struct block below = block_of(settings, SMALL_TEXT_WIDTH, GREY, 11,
				      SMALL_LINE_HEIGHT);
	size_t top = 8, bottom = block_height(&below) + 8;

	height += bottom + 24;
	for (size_t i = 0; i < ARRAY_SIZE(above); i++)
		height += block_height(&above[i]);
	set_terminal(plot, height);
	for (size_t i = 0; i < ARRAY_SIZE(above); i++)
		top = put_block(plot, &above[i], top, height);
	put_block(plot, &below, height - bottom + 2, height);
	fprintf(plot->script,
		"set origin 0, %zu.0 / %zu\nset size 1, 1 - %zu.0 / %zu\n"
		"set tmargin at screen 1 - %zu.0 / %zu\n",
		bottom, height, bottom + top, height, top + 16, height);
	free(settings);
}

/* Long names beside the plot would leave it no room. */
void plot_begin_series(struct plot *plot, const char *title, const char *note,
		       size_t more)
{
	const struct panel *panel = plot->panel;
	bool below = false;

	for (size_t i = 0; i < panel->nr_series; i++)
		below |= strlen(panel->series[i].label) + more >
			 KEY_BESIDE_WIDTH;
	plot_begin(plot, title, note,
		   PLOT_HEIGHT + (below ? BAR_HEIGHT * panel->nr_series : 0));
	if (below)
		fputs("set key below vertical maxcols 1 height 1\n",
		      plot->script);
}

void plot_curve(struct plot *plot, struct text data, const char *style,
		const char *colour, const char *title)
{
	fprintf(plot->curves, "%s%s %s linecolor '%s' title ",
		plot->nr_curves++ ? ", " : "", data.s, style, colour);
	label_gnuplot(plot->curves, title ?: "", TEXT_WIDTH);
}

/* Adds where the series end, if they all end at one x. */
char *title_at_last(const struct plot *plot, const char *title)
{
	const struct panel *panel = plot->panel;
	const struct report_point *last = series_last(&panel->series[0]);
	const char *name = plot->section->x_name;

	if (!strcmp(name, "lock"))
		return must(strdup(title));
	for (size_t i = 1; i < panel->nr_series; i++)
		if (series_last(&panel->series[i])->x != last->x)
			return xasprintf("%s, at each series' last value of %s",
					 title, name);
	return xasprintf("%s, at %s %s", title, name, last->x_text);
}

static const char *mark_at_last(const struct series *series)
{
	const json_t *point = series_last(series)->json;

	if (point_is_overloaded(point))
		return " (not sustained)";
	return report_is_disturbed(point) ? " (disturbed)" : "";
}

char *name_at_last(const struct series *series)
{
	return xasprintf("%s%s", series->name, mark_at_last(series));
}

size_t marks_at_last(const struct panel *panel)
{
	for (size_t i = 0; i < panel->nr_series; i++)
		if (*mark_at_last(&panel->series[i]))
			return MARK_WIDTH;
	return 0;
}

static void draw(struct plot *plot, enum plot_kind kind)
{
	if (kind < PLOT_TIME)
		draw_sweep(plot, kind);
	else if (kind == PLOT_TIME)
		draw_time(plot);
	else if (kind == PLOT_CLASSES)
		draw_classes(plot);
	else
		draw_tails(plot, &report_distributions[kind - PLOT_WAIT]);
}

char *plot_draw(const struct section *section, const struct panel *panel,
		enum plot_kind kind, enum plot_format format, size_t *size)
{
	struct plot plot = { .section = section,
			     .panel = panel,
			     .format = format };
	char *script, *curves, *image = NULL;
	size_t script_size, curves_size;

	if (!panel->nr_series ||
	    !(panel == &section->published ?
		      section->panels->plotted && kind == PLOT_THROUGHPUT :
		      panel->plotted))
		return NULL;
	plot.script = must(open_memstream(&script, &script_size));
	plot.curves = must(open_memstream(&curves, &curves_size));
	draw(&plot, kind);
	fclose(plot.curves);
	fprintf(plot.script, "plot %s\n", (char *)must(curves));
	fclose(plot.script);

	if (plot.nr_curves)
		image = gnuplot_run(must(script), size);
	free(curves);
	free(script);
	return image;
}
