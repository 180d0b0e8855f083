/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Messages, words, units, JSON, options and tables: what every command is made of. */
#ifndef LWSCALE_CLI_BASE_BASE_H
#define LWSCALE_CLI_BASE_BASE_H

#include <jansson.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#include "userspace/common/units.h"

/* util.c: messages, exit statuses, allocation that cannot fail, and other small tools. */

#ifndef ARRAY_SIZE
#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#endif

#define PRINTF_LIKE(string, first) \
	__attribute__((format(printf, string, first)))

enum status {
	STATUS_DONE = 0,
	STATUS_FAILED = 1,
	STATUS_USAGE = 2,
	STATUS_VIOLATION = 3,
};

/* @origin starts the message, unless it is NULL. It is "FILE:LINE" for what came from a file. */
void notice_at(const char *origin, const char *format, ...) PRINTF_LIKE(2, 3);
_Noreturn void die_at(const char *origin, enum status status,
		      const char *format, ...) PRINTF_LIKE(3, 4);
#define notice(...) notice_at(NULL, __VA_ARGS__)
#define die(...) die_at(NULL, __VA_ARGS__)

/*
 * What reads a value returns NULL, or a message for the caller to free. A command
 * passes that to this, which exits on bad input.
 */
void die_if(const char *origin, char *error);

/* Keeps @text on the terminal's last line until the next message; "" clears. */
void status_line(const char *text);

/* Returns @pointer, or dies for lack of memory if it is NULL. */
void *must(void *pointer) __attribute__((returns_nonnull));
void *xcalloc(size_t count, size_t size);
void *xreallocarray(void *array, size_t count, size_t size);
char *xasprintf(const char *format, ...) PRINTF_LIKE(1, 2);

uint64_t monotonic_ns(void);

/* A descriptor of a file in memory that holds these @bytes; or -1, with errno. */
int memory_file(const void *bytes, size_t size);

/* SplitMix64, which adds RANDOM_STEP to @state each time. */
#define RANDOM_STEP 0x9e3779b97f4a7c15
uint64_t random_next(uint64_t *state);

/* These stir @hash, for telling things apart. A missing file adds nothing. */
void hash_value(uint64_t *hash, uint64_t value);
void hash_bytes(uint64_t *hash, const void *bytes, size_t size);
void hash_file(uint64_t *hash, const char *path);

/* names.c: lists of words, and the nearest of them to a word that is not there. */

/* Starts out zeroed, and owns its words. */
struct names {
	char **words;
	size_t count;
};

void names_add(struct names *names, const char *word);
void names_addf(struct names *names, const char *format, ...) PRINTF_LIKE(2, 3);
/* Each of the @words that spaces divide. */
void names_add_all(struct names *names, const char *words);
void names_add_once(struct names *names, const char *word);
/* The words and then NULL, as for exec(), until the list changes. */
char **names_terminated(struct names *names);
void names_free(struct names *names);

/* Splits @text at each @separator, trims blanks, and keeps empty words. */
struct names names_split(const char *text, char separator);
char *names_join(const struct names *names, const char *separator);

/* The index of @word, or -1. */
int names_find(const struct names *names, const char *word);

/* The index of what a misspelt @word likely meant; -1 if nothing is close. */
int names_nearest(const struct names *names, const char *word);

/* Stores the @index of @word, unless NULL, or returns a suggestion. @what is "lock" or the like. */
char *names_choose(const struct names *names, const char *what,
		   const char *word, uint64_t *index);

/* The same, from a string like "table|json|csv". */
char *choose(const char *choices, const char *what, const char *word,
	     uint64_t *index);

/* units.c: numbers with their units, in options and in tables. */

/* A short string that is returned by value, so that nobody has to free it. */
struct text {
	char s[64];
};

/* Cuts what does not fit, between characters. */
struct text text_printf(const char *format, ...)
	__attribute__((format(printf, 1, 2)));

/* Reads the value of the option @key. */
char *parse_in_range(const char *key, const char *text, enum quantity quantity,
		     uint64_t min, uint64_t max, uint64_t *value);

/* Whether an @item of a list can only be the end of a number such as 1,000. */
bool is_digit_group(const char *item);

/* In a form that lws_quantity_parse() reads back to the same value. */
struct text quantity_format(enum quantity quantity, uint64_t value);

/* Rounded for a table. */
struct text round_rate(double per_second); /* 12.3M */
struct text round_time(double ns); /* 1.50us */
struct text round_ratio(double ratio); /* 1.76x */
struct text round_plain(double value); /* 0.98 */
struct text round_percent(double share); /* 12.5% */
struct text round_hits(double share); /* 99.99%, rounded down */
struct text round_per_op(double count); /* 4.02, or 0.0031 */
struct text round_count(double count); /* 12345 */

/* clean_text.c: text from outside, such as the name of a file, made safe to show. */

#define CLEAN_WHOLE SIZE_MAX

/*
 * Valid UTF-8 with spaces for control characters, cut to @width characters. The
 * caller frees.
 */
char *clean_text(const char *text, size_t width);

/* Clean lines of at most @width characters. Only a word that is longer than that is divided. */
struct names clean_lines(const char *text, size_t width);

/* quote.c: arguments and names of files, which may hold any bytes, as valid UTF-8. */

/* @word as Bash would read it back. The caller frees. */
char *shell_quote(const char *word);

/* @text as a JSON string, quoted in that way only if it is not printable UTF-8. */
json_t *quoted_json(const char *text);

/* json.c: shorthand for Jansson. */

/* These take over @value. */
void put(json_t *object, const char *key, json_t *value);
void append(json_t *array, json_t *value);

/* The value at a @path like "ops_per_sec.median"; NULL if absent or null. */
json_t *lookup(const json_t *object, const char *path);

/* The same, with 0 and "unknown" for what is missing or of another type. */
double number_at(const json_t *object, const char *path);
const char *string_at(const json_t *object, const char *path);
/* Or else with NULL. */
const char *text_at(const json_t *object, const char *path);

/* New references, which are to JSON's null if there is no value. */
json_t *or_null(json_t *value);
json_t *copy_at(const json_t *object, const char *path);

json_t *json_count(uint64_t value);

/* Null unless @value is finite. */
json_t *json_measure(double value);

/* One string of all the @words, or null if there are none. Frees @words. */
json_t *json_joined(struct names *words, const char *separator);

/* Only such text can be a JSON string. */
bool is_utf8(const char *text, size_t length);

/* @indent is 0 for a single line. */
void json_print(FILE *file, const json_t *json, unsigned int indent);

/* rows.c: an array of flat JSON objects, in which each key is a column. */

/* Adds the number @value to @row as text, or null if @value is NULL. */
void put_cell(json_t *row, const char *column, const json_t *value,
	      struct text (*format)(double value));

/* "LOW..HIGH" of an estimate, or null if it has no interval. */
json_t *interval_cell(const json_t *estimate,
		      struct text (*format)(double value));

/* The keys of all @rows, in order of appearance. */
struct names rows_columns(const json_t *rows);
/* NULL for a cell that is absent or null. The caller frees. */
char *rows_cell(const json_t *row, const char *column);

void rows_print_csv(FILE *file, const json_t *rows, bool header);

/* page.c: text for people, wrapped to a width. */

#define PAGE_MIN_WIDTH 40
#define PAGE_MAX_WIDTH 10000
#define PAGE_PIPE_WIDTH 100

struct page {
	FILE *text; /* what is written here is wrapped, and keeps its indentation */
	unsigned int width;
	unsigned int table_width;
	struct names columns; /* that the user chose */
	struct names shown; /* the columns of the last table */
	unsigned int nr_left_out; /* those for which it had no room */

	FILE *file;
	char *buffer;
	size_t size;
};

/* Of the terminal, if @fd is one. */
unsigned int page_width(int fd);
void page_open(struct page *page, FILE *file, unsigned int width);
/* Moves whole lines of the text to the file. */
void page_flush(struct page *page);
void page_close(struct page *page);

/* table.c: rows as a table on a page. No number is ever cut. */

/* Lists have spaces between their names. Any member may be NULL. */
struct table_layout {
	const char *
		last_key; /* the columns up to it identify a row; by default, the first */
	const char *
		optional; /* these are shown if there is room, the most useful first */
	const char *
		warnings; /* the page's chosen columns apply, with these added */
	const char *wrapped; /* the last column, if it is prose */
};

/*
 * Prints @title and the table, unless there are no @rows, and takes those over. Columns that
 * are null throughout are left out. If the others are too wide, keys become the headings of
 * groups of rows, and then the columns go on in further tables.
 */
void page_table(struct page *page, const char *title, json_t *rows,
		const struct table_layout *layout);

/* As a user may type it: "p999" for P99.9, and in any case. Returns an index, or -1. */
int table_find_column(const struct names *columns, const char *typed);

/* progress.c: a progress bar on standard error, if that is a terminal. */

struct progress {
	bool visible;
	size_t runs;
	size_t done;
	const char *label;
	double run_seconds; /* expected at first, or 0; then the mean so far */
	double run_started;
};

void progress_init(struct progress *progress, size_t runs, double run_seconds);
void progress_begin_run(struct progress *progress, const char *label);
void progress_end_run(struct progress *progress);

/* Brings the bar up to date during a run. */
void progress_draw(const struct progress *progress);

/*
 * options.c: a subcommand's options, as keys and the text of their values. They are given
 * meaning later, since a scenario's parameters are options too and only the
 * back end knows those.
 */

/* A table of these ends with a NULL @key. */
struct option_spec {
	const char *key;
	const char *value; /* NULL for a flag; in brackets if optional */
	const char *help;
	char letter; /* of the short form, if any */
};

struct options {
	const struct option_spec *specs;
	const char *command;
	json_t *values; /* a string for each key, or null if it had no value */
	json_t *origins; /* "FILE:LINE" for keys from a file; may be NULL */
	struct names operands;
};

/*
 * @argv[0] is the subcommand. The last of a repeated option counts, except that
 * those of --lock-for and --set add up.
 */
void options_parse(struct options *options, const struct option_spec *specs,
		   int argc, char **argv);
void options_free(struct options *options);

/* Dies on a key that is in neither the specs nor @more, or a stray operand. */
void options_check(const struct options *options, const struct names *more,
		   size_t max_operands);

/* Whether the command has such an option, and whether that was given. */
bool options_knows(const struct options *options, const char *key);
bool options_has(const struct options *options, const char *key);

/* "FILE:LINE" if @key came from a file, or else NULL. */
const char *options_origin(const struct options *options, const char *key);
#define options_refuse(options, key, ...) \
	die_at(options_origin(options, key), STATUS_USAGE, __VA_ARGS__)

/* These give @fallback, or the first choice, for an absent option. They exit on a bad value. */
const char *options_get(const struct options *options, const char *key,
			const char *fallback);
uint64_t options_number(const struct options *options, const char *key,
			enum quantity quantity, uint64_t min, uint64_t max,
			uint64_t fallback);
unsigned int options_choice(const struct options *options, const char *key,
			    const char *choices);
/* The items between its commas; none if the option and @fallback are absent. */
struct names options_list(const struct options *options, const char *key,
			  const char *fallback);

void options_print_line(const char *key, const char *value, const char *help);
void options_print_help(const struct option_spec *specs);

/* subcommand.c: the subcommands, one a file. */

struct subcommand {
	const struct option_spec *specs;
	/* Refuse unknown options and stray operands at once, even with --help. */
	bool check_first;
	size_t max_operands; /* for @check_first */
	void (*print_help)(const struct options *options);
	enum status (*run)(const struct options *options, char **argv);
};

extern const struct subcommand run_subcommand;
extern const struct subcommand stress_subcommand;
extern const struct subcommand study_subcommand;
extern const struct subcommand compare_subcommand;
extern const struct subcommand report_subcommand;
extern const struct subcommand build_postgres_subcommand;
extern const struct subcommand calibrate_subcommand;
extern const struct subcommand doctor_subcommand;
extern const struct subcommand list_subcommand;
extern const struct subcommand stats_subcommand;

/* @argv[0] is the subcommand's name. */
enum status subcommand_main(const struct subcommand *subcommand, int argc,
			    char **argv);

#endif
