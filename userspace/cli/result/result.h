/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Reading, judging, showing and saving a result. */
#ifndef LWSCALE_CLI_RESULT_RESULT_H
#define LWSCALE_CLI_RESULT_RESULT_H

#include <jansson.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

#include "userspace/cli/base/base.h"
#include "userspace/cli/stats/stats.h"

/* shape.c: the types that readers of a result may rely on. */

#define RESULT_FORMAT 1
#define MAX_REPEATS 10000

/* NULL, or the first value that is wrong, by its path. The caller frees. */
char *result_shape_error(const json_t *result);

/* file.c: reading a result that lwscale wrote, of this or any earlier format. */

/*
 * Returns the result, whose shape has been checked; or NULL, with the cause in
 * *@error for the caller to free.
 */
json_t *result_parse(const char *data, size_t size, char **error);

/* The same from a file of any size. Dies, naming @path, if it is not a result. */
json_t *result_file_read(const char *path);

/* Whatever JSON object the file @path holds, or NULL. */
json_t *result_file_peek(const char *path);

/* The kinds of plot, of which a study may name one. */
#define PLOT_NAMES \
	"throughput|latency|cpu|fairness|time|wait|hold|acquire|classes"

/* The repeats of all its points. */
size_t result_runs(const json_t *result);

/* Whether the values at @path differ among the @points. */
bool points_vary(const json_t *points, const char *path);
/* Whether @point had a rate, and fell behind it. */
bool point_is_overloaded(const json_t *point);

/* The name of the most contended cache line of a @point, or NULL. */
json_t *point_top_line(const json_t *point);

/* settings.c: the settings that identify a point, and how they are shown. */

enum setting_kind {
	SETTING_WORKLOAD = 1 << 0, /* the scenario and its parameters */
	SETTING_TUNABLE = 1 << 1,
	SETTING_LOCK = 1 << 2,
	SETTING_WORKERS = 1 << 3,
	SETTING_TIMING = 1 << 4,
	/* How the workload was run: */
	SETTING_PLACE = 1 << 5, /* on which CPUs and memory, and how isolated */
	SETTING_METHOD = 1 << 6, /* the back end, duration and verification */
	SETTING_WARMUP = 1 << 7,
	SETTING_CONDITIONS = SETTING_PLACE | SETTING_METHOD | SETTING_WARMUP,
};

/* A flat object with those that are of any of these @kinds; null for one not set. */
json_t *point_settings(const json_t *point, unsigned int kinds);
bool setting_is_condition(const char *key);

/* 1 and 1.0 are one value. */
bool settings_equal(const json_t *a, const json_t *b);
/* The keys, as an object, whose values differ among those objects in @list that have them. */
json_t *settings_varying(const json_t *list);

/* From "think_sleep_ns" to "think-sleep", or "THINK-SLEEP". The caller frees. */
char *setting_option(const char *key);
char *setting_heading(const char *key);
/* As the option would be given. @types is a result's "param_types". The caller frees. */
char *setting_text(const json_t *types, const char *key, const json_t *value);
bool setting_is_time(const char *key);

/* causes.c: the causes for which a point of a result is marked as disturbed. */

enum cause {
	CAUSE_LOAD,
	CAUSE_STEAL,
	CAUSE_INTERRUPTS,
	CAUSE_WINDOWS,
	CAUSE_OVERLAP,
	CAUSE_DRAIN,
	CAUSE_SLEEP,
	CAUSE_THROTTLED,
	CAUSE_UNSETTLED,
	NR_CAUSES
};

const char *cause_name(enum cause cause);

/* A cause in words, with its threshold; NULL if its @name is unknown. */
const char *cause_explain(const char *name);

/* Explains each of the causes @marks in a line. */
void causes_print(FILE *file, const struct names *marks);

/* Adds those of @point to the set @names. */
void point_add_causes(struct names *names, const json_t *point);

/* verdict.c: the one rule for whether a figure of one point is above that of another. */

/* Smaller differences do not count. */
#define LEAST_EFFECT 0.05

enum verdict {
	VERDICT_FASTER,
	VERDICT_SLOWER,
	VERDICT_SAME,
	VERDICT_UNCLEAR,
	VERDICT_TOO_FEW,
	NR_VERDICTS,
};

extern const char *const verdict_names[NR_VERDICTS];

/* Where an interval lies, against a range of ratios. */
enum position {
	POSITION_INSIDE,
	POSITION_OUTSIDE,
	POSITION_ACROSS,
	POSITION_UNKNOWN, /* it has too little confidence */
};

enum position ratio_position(struct estimate ratio, double low, double high);

/* Ratios from 1 / (1 + @least_effect) to 1 + @least_effect are the same. */
enum verdict ratio_verdict(struct estimate ratio, double least_effect);

/* The median of its repeats. */
double point_throughput(const json_t *point);

/* Figures that each run has under these paths. */
#define RUN_FIGURES                                                            \
	"min_share|wait_ns.shared.p50|wait_ns.shared.p99|wait_ns.shared.p999|" \
	"wait_ns.exclusive.p50|wait_ns.exclusive.p99|wait_ns.exclusive.p999|"  \
	"latency_ns.p50|latency_ns.p99|latency_ns.p999|latency_ns.max|latency_ns.mean"
bool is_run_figure(const char *metric);

/* Two points of results, set against each other. */
struct contrast {
	struct estimate ratio;
	double drift; /* the factor by which both ends have been moved out */
	struct names doubts; /* the caller frees them */
};

/*
 * Of throughputs if @metric is NULL; or else of one of RUN_FIGURES, or of a counter
 * for each operation. The points are @paired if they are of one sweep. Without
 * @over, the "ratio" is the figure itself.
 */
struct contrast contrast_points(const json_t *of, const json_t *over,
				const char *metric, bool paired);

struct judgement {
	enum verdict verdict;
	double drift;
};

/* Adds "ratio", "latency_ratio", "verdict" and "verdict_cause" to @json. */
struct judgement judge_points(json_t *json, const json_t *of,
			      const json_t *over, bool paired,
			      double least_effect);

/* postgres_versions.c: which versions of PostgreSQL a point is a model of. */

/* From the @point's scenario and parameters: "9.6 to 13", "9.4", "mixed" or null. */
json_t *postgres_versions(const json_t *point);

/* render_models.c: for the "models" of an environment. */
void render_models(FILE *file, const json_t *models);

/* output_guard.c: what an output may not replace. */

/* How a file that calibrate wrote begins. */
#define CALIBRATED_MARK "; Made by lwscale calibrate"

/* What a file holds. An output never replaces a file that comes later here. */
enum content {
	CONTENT_OTHER,
	CONTENT_TRACE, /* but only a trace replaces one */
	CONTENT_TABLE_RESULT,
	CONTENT_CSV_RESULT,
	CONTENT_RESULT,
};

/* Dies if @path is one of the @inputs, under any name, or is where one is to be. */
void guard_inputs(const char *path, const struct names *inputs);

/* Dies if the file @path holds a result, and @content is less than that. */
void guard_result(const char *path, enum content content);

/* Whether @path has more that is worth keeping than a partial result of @runs. */
bool outweighs_partial(const char *path, size_t runs);

/* Unlike realpath(), this follows a link to a file that is yet to be made. */
char *follow_links(const char *start);

/* The file @name in the directory of @path. The caller frees both results. */
char *sibling(const char *path, const char *name);

/* output.c: where a result goes. A file is replaced whole, or not at all. */

struct output {
	const char *name; /* for messages */
	char *path; /* of the file to replace, past any symbolic links */
	int fd; /* if there is no @path: a stream to write to */
	enum content content;
};

/*
 * @path is NULL or "-" for standard output. Dies if it cannot be written, or if
 * writing @content there would lose a result or one of the command's @inputs.
 */
void output_open(struct output *output, const char *path, enum content content,
		 const struct names *inputs);

/* For a partial result of @runs: moves @output beside a file that has more. */
void output_step_aside(struct output *output, size_t runs);

/* Writes and closes. Returns false, having said why, on failure. */
bool output_write(struct output *output, const char *data, size_t size);

/* format.c: table, JSON or CSV: which was asked for, and writing a result in it. */

enum format {
	FORMAT_TABLE,
	FORMAT_JSON,
	FORMAT_CSV,
};

#define FORMAT_NAMES "table|json|csv"

/* Entries of a table of struct option_spec. */
/* clang-format off */
#define WIDTH_OPTION \
	{ "width", "N", "of a table and its text, such as 72 for a mail " \
	  "(default the terminal's, or else 100)", 0 }
#define COLUMNS_OPTION \
	{ "columns", "NAME,...", "the table's columns, such as ops/s,p99,cpu/op; or all " \
	  "(default the most useful that fit)", 0 }
#define OUTPUT_OPTIONS \
	{ "format", "NAME", "table, json or csv (default by -o's extension, else table)", 0 }, \
	{ "output", "FILE", "write the result here; a terminal still gets the table", 'o' }, \
	WIDTH_OPTION, \
	{ "help", NULL, "show this", 'h' }
/* clang-format on */

/* By --format, or else by the extension of -o. Exits if that or --width is bad. */
enum format choose_format(const struct options *options);

/* By --width, or else for writing to @fd. */
unsigned int choose_width(const struct options *options, int fd);

/* Exits if --columns names one that is neither a figure nor one of these @settings. */
void check_columns(const struct options *options, const struct names *settings);

typedef void table_fn(struct page *page, const json_t *result);
typedef void csv_fn(FILE *file, const json_t *result);

/* In the form that the @options ask for. Returns as output_write(). */
bool write_result(struct output *output, const struct options *options,
		  const json_t *result, table_fn *table, csv_fn *csv);

/* What the result of a sweep is in that format. */
enum content result_content(enum format format);

/* A JSON result in the other formats. They need nothing but the result. */

/* render_study.c: for a study, each sweep's table and the verdicts; else render_sweep(). */
void render_table(struct page *page, const json_t *result);
/* render_table.c */
void render_sweep(struct page *page, const json_t *result);
void render_csv(FILE *file, const json_t *result);
/* Adds a row of that to @rows for each point. */
void append_csv_rows(json_t *rows, const json_t *result);

/* render_figures.c: the columns of a sweep's table that have its figures. */

/* What is true of any of a table's points. */
struct table_facts {
	bool has_rate;
	bool is_overloaded;
	bool repeats_vary;
	bool versions_vary;
};

struct table_facts figure_facts(const json_t *points);
/* The names of all such columns but those of perf events, in lower case. */
struct names figure_columns(void);
void render_figure_cells(json_t *row, const json_t *point,
			 const struct table_facts *facts);
const struct table_layout *figure_layout(const struct table_facts *facts);
/* Explains the table that @page has just shown. */
void render_figure_notes(struct page *page, const json_t *points,
			 const struct table_facts *facts);

/*
 * Adds a CSV column to @row for each value of @object that is not in an array.
 * It is named by @prefix and the path to the value, with '_' between the keys.
 */
void put_csv_columns(json_t *row, const char *prefix, json_t *object);

/* render_observed.c: the table's columns and notes on perf events and on noise. */

void render_observed_cells(json_t *row, const json_t *point);
void render_observed_notes(FILE *file, const json_t *points);

#endif
