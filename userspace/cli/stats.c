// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* lwscale stats: the module's totals, from whatever files it has in /sys. */
#include <dirent.h>
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "userspace/cli/catalog/catalog.h"
#include "userspace/cli/result/result.h"
#include "userspace/cli/system/system.h"
#include "userspace/common/text.h"

#define LOCKS_DIR "/sys/kernel/lwscale/locks"

static const struct option_spec specs[] = {
	{ "watch", "[INTERVAL]",
	  "show them again every INTERVAL (default 1s), until Ctrl-C", 0 },
	{ "format", "NAME", "table (default), json or csv", 0 },
	WIDTH_OPTION,
	{ "help", NULL, "show this", 'h' },
	{}
};

static struct names read_directory(const char *path)
{
	struct names names = {};
	struct dirent **entries;
	int count = scandir(path, &entries, NULL, alphasort);

	if (count < 0 && errno == ENOENT)
		die(STATUS_FAILED,
		    "the module is not loaded, so there is no %s; load it with 'sudo modprobe lwscale' or 'sudo insmod lwscale.ko'",
		    LOCKS_DIR);
	if (count < 0)
		die(STATUS_FAILED, "cannot read %s: %s", path, strerror(errno));
	for (int i = 0; i < count; i++) {
		if (entries[i]->d_name[0] != '.')
			names_add(&names, entries[i]->d_name);
		free(entries[i]);
	}
	free(entries);
	return names;
}

static json_t *read_counter(const char *directory, const char *name)
{
	char *path = xasprintf("%s/%s", directory, name);
	char *text = lws_read_text(path);
	json_t *json = json_null();
	uint64_t value;

	if (text && !lws_quantity_parse(QUANTITY_COUNT, text, &value))
		json = json_count(value);
	free(text);
	free(path);
	return json;
}

static json_t *read_lock(const char *lock)
{
	char *directory = xasprintf(LOCKS_DIR "/%s", lock);
	struct names counters = read_directory(directory);
	json_t *json = json_object();

	for (size_t i = 0; i < counters.count; i++)
		put(json, counters.words[i],
		    read_counter(directory, counters.words[i]));
	names_free(&counters);
	free(directory);
	return json;
}

static json_t *read_stats(void)
{
	struct names names = read_directory(LOCKS_DIR);
	json_t *stats = json_object(), *locks = json_object();
	struct timespec now;

	clock_gettime(CLOCK_REALTIME, &now);
	for (size_t i = 0; i < names.count; i++)
		put(locks, names.words[i], read_lock(names.words[i]));
	names_free(&names);

	put(stats, "format", json_integer(1));
	put(stats, "time_ms",
	    json_integer(now.tv_sec * 1000LL + now.tv_nsec / 1000000));
	put(stats, "timing", json_string(environment_timing()));
	put(stats, "guest", json_pack("s?", environment_guest()));
	put(stats, "locks", locks);
	return stats;
}

static json_t *lock_row(const char *lock, json_t *counters)
{
	json_t *row = json_pack("{ss}", "lock", lock);

	json_object_update(row, counters);
	return row;
}

static void print_csv(const json_t *stats, bool first)
{
	json_t *rows = json_array(), *counters;
	const char *lock;

	json_object_foreach(lookup(stats, "locks"), lock, counters) {
		json_t *row = lock_row(lock, counters);

		put(row, "time_ms", copy_at(stats, "time_ms"));
		put(row, "timing", copy_at(stats, "timing"));
		put(row, "guest", copy_at(stats, "guest"));
		append(rows, row);
	}
	rows_print_csv(stdout, rows, first);
	json_decref(rows);
}

static bool was_used(json_t *counters)
{
	const char *name;
	json_t *value;

	json_object_foreach(counters, name, value)
		if (json_number_value(value))
			return true;
	return false;
}

static void print_table(const json_t *stats, unsigned int width, bool first)
{
	json_t *rows = json_array(), *counters;
	struct page page;
	const char *lock;

	json_object_foreach(lookup(stats, "locks"), lock, counters)
		if (was_used(counters))
			append(rows, lock_row(lock, counters));
	page_open(&page, stdout, width);
	fprintf(page.text, "%sTotals since the module was loaded, %s\n",
		first ? "" : "\n",
		timing_text(string_at(stats, "timing"), environment_guest()).s);
	if (!json_array_size(rows))
		fputs("No lock has been used yet.\n", page.text);
	page_table(&page, "", rows, &(struct table_layout){});
	page_close(&page);
}

/* Shows one sample, or one every @interval_ns until a signal says to stop. */
static void show(enum format format, unsigned int width, uint64_t interval_ns)
{
	struct timespec interval = {
		.tv_sec = (time_t)(interval_ns / NS_PER_SEC),
		.tv_nsec = (long)(interval_ns % NS_PER_SEC),
	};
	bool first = true;
	sigset_t stop;

	/* Blocked, so that Ctrl-C never cuts a sample in two. */
	sigemptyset(&stop);
	sigaddset(&stop, SIGINT);
	sigaddset(&stop, SIGTERM);
	sigprocmask(SIG_BLOCK, &stop, NULL);

	do {
		json_t *stats = read_stats();

		if (format == FORMAT_JSON)
			json_print(stdout, stats, interval_ns ? 0 : 1);
		else if (format == FORMAT_CSV)
			print_csv(stats, first);
		else
			print_table(stats, width, first);
		json_decref(stats);
		first = false;
	} while (interval_ns && !fflush(stdout) &&
		 sigtimedwait(&stop, NULL, &interval) < 0);
}

static void print_help(const struct options *options)
{
	puts("Usage: lwscale stats [OPTION]...\n\n"
	     "Shows the counters in " LOCKS_DIR ".\n"
	     "The table leaves out locks that were never used.\n");
	options_print_help(specs);
}

static enum status run(const struct options *options, char **argv)
{
	uint64_t interval_ns =
		options_number(options, "watch", QUANTITY_TIME, NS_PER_MS,
			       24 * (3600 * NS_PER_SEC), NS_PER_SEC);

	show(options_choice(options, "format", FORMAT_NAMES),
	     choose_width(options, fileno(stdout)),
	     options_has(options, "watch") ? interval_ns : 0);
	return STATUS_DONE;
}

const struct subcommand stats_subcommand = {
	.specs = specs,
	.check_first = true,
	.print_help = print_help,
	.run = run,
};
