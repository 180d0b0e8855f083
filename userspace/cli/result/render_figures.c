// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <ctype.h>
#include <math.h>

#include "userspace/cli/result/result.h"

/* A choice of columns must not hide these. */
#define WARNINGS "SUSTAINED VIOLATIONS DISTURBED"
#define MINOR_COLUMNS                                                           \
	"COSTLIEST MIN-SHARE X-P99 S-P99 HITS DURATION HELD THOUGHT PREEMPTED " \
	"HOLDING BY-SOCKET"

static const struct table_layout saturated_layout = {
	.last_key = "LOCK",
	.optional =
		"RATIO-INTERVAL INTERVAL P99 CPU/OP POSTGRESQL CONFIDENCE " MINOR_COLUMNS
		" P99.9 P50 MEAN MAX",
	.warnings = WARNINGS,
};

static const struct table_layout offered_layout = {
	.last_key = "LOCK",
	.optional =
		"OPS/S P99-RATIO P50 OFFERED P99-INTERVAL CPU/OP MAX MEAN POSTGRESQL " MINOR_COLUMNS
		" INTERVAL RATIO RATIO-INTERVAL CONFIDENCE",
	.warnings = WARNINGS,
};

struct table_facts figure_facts(const json_t *points)
{
	struct table_facts facts = {
		.repeats_vary = points_vary(points, "repeats"),
		.versions_vary = points_vary(points, "postgres_versions"),
	};
	json_t *point;
	size_t i;

	json_array_foreach(points, i, point) {
		facts.has_rate |= !!lookup(point, "offered");
		facts.is_overloaded |= point_is_overloaded(point);
	}
	return facts;
}

const struct table_layout *figure_layout(const struct table_facts *facts)
{
	return facts->has_rate ? &offered_layout : &saturated_layout;
}

static json_t *sockets_cell(const json_t *sockets)
{
	struct names parts = {};
	json_t *socket;
	size_t i;

	if (json_array_size(sockets) < 2)
		return json_null();
	json_array_foreach(sockets, i, socket) {
		double rate = number_at(socket, "ops_per_sec.median");

		names_add(&parts,
			  text_printf("%.0f:%s", number_at(socket, "socket"),
				      round_rate(rate).s)
				  .s);
	}
	return json_joined(&parts, " ");
}

static double class_cost(const json_t *lock_class)
{
	return number_at(lock_class, "acquire_share");
}

static json_t *costliest_cell(const json_t *classes)
{
	json_t *lock_class, *worst = NULL;
	size_t i;

	json_array_foreach(classes, i, lock_class)
		if (class_cost(lock_class) > class_cost(worst))
			worst = lock_class;
	if (!worst || json_array_size(classes) < 2)
		return json_null();
	return json_sprintf("%s %s", string_at(worst, "class"),
			    round_percent(class_cost(worst)).s);
}

/* The figure at @path if @wanted, or else null. */
static json_t *lookup_if(bool wanted, const json_t *point, const char *path)
{
	return wanted ? lookup(point, path) : NULL;
}

static bool is_baseline(const json_t *point)
{
	return json_equal(lookup(point, "lock"), lookup(point, "baseline"));
}

static void put_ratio(json_t *row, const char *column, const char *interval,
		      const json_t *point, const char *key)
{
	put_cell(row, column, lookup(lookup(point, key), "median"),
		 round_ratio);
	put(row, interval,
	    interval_cell(lookup_if(!is_baseline(point), point, key),
			  round_ratio));
}

static void put_throughput(json_t *row, const json_t *point,
			   const struct table_facts *facts)
{
	put_cell(row, "OFFERED",
		 lookup_if(lookup(point, "offered.share"), point,
			   "offered.ops_per_sec"),
		 round_rate);
	put_cell(row, "OPS/S", lookup(point, "ops_per_sec.median"), round_rate);
	put(row, "INTERVAL",
	    interval_cell(lookup(point, "ops_per_sec"), round_rate));
	put(row, "SUSTAINED",
	    lookup_if(facts->is_overloaded, point, "offered") ?
		    json_string(point_is_overloaded(point) ? "no" : "yes") :
		    json_null());
	put_ratio(row, "RATIO", "RATIO-INTERVAL", point, "ratio");
}

static void put_latency(json_t *row, const json_t *point)
{
	static const char *const columns[][2] = {
		{ "P50", "p50" }, { "P99", "p99" },   { "P99.9", "p999" },
		{ "MAX", "max" }, { "MEAN", "mean" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(columns); i++)
		put_cell(row, columns[i][0],
			 lookup(lookup(point, "latency_ns"), columns[i][1]),
			 round_time);
}

static struct text exact_time(double ns)
{
	return quantity_format(QUANTITY_TIME, ns < 0x1p63 ? (uint64_t)ns : 0);
}

static struct text round_confidence(double confidence)
{
	return text_printf("%.4g%%", 100 * confidence);
}

static void put_details(json_t *row, const json_t *point)
{
	bool kills = number_at(point, "params.kill");

	put_cell(row, "CPU/OP", lookup(point, "cpu_ns_per_op"), round_time);
	put(row, "COSTLIEST", costliest_cell(lookup(point, "classes")));
	put_cell(row, "S-P99", lookup(point, "acquisition_ns.shared.p99"),
		 round_time);
	put_cell(row, "X-P99", lookup(point, "acquisition_ns.exclusive.p99"),
		 round_time);
	put_cell(row, "MIN-SHARE", lookup(point, "min_share"), round_plain);
	put_cell(row, "HITS", lookup(point, "hit_ratio"), round_hits);
	/* What a delay really took is of interest if one was asked for. */
	put_cell(row, "HELD",
		 lookup_if(number_at(point, "params.hold_ns"), point,
			   "achieved.hold_ns"),
		 round_time);
	put_cell(row, "THOUGHT",
		 lookup_if(number_at(point, "params.think_ns"), point,
			   "achieved.think_ns"),
		 round_time);
	put_cell(row, "PREEMPTED", lookup(point, "preemptions"), round_count);
	put_cell(row, "HOLDING", lookup(point, "holder_preemptions"),
		 round_count);
	put_cell(row, "KILLS", lookup_if(kills, point, "counters.kills"),
		 round_count);
	put_cell(row, "OWNER-DEATHS",
		 lookup_if(kills, point, "counters.owner_deaths"), round_count);
	put_cell(row, "VIOLATIONS", lookup(point, "violations"), round_count);
	put(row, "BY-SOCKET", sockets_cell(lookup(point, "sockets")));
	put_cell(row, "DURATION",
		 lookup_if(json_is_true(lookup(point, "auto_duration")), point,
			   "duration_ns"),
		 exact_time);
}

void render_figure_cells(json_t *row, const json_t *point,
			 const struct table_facts *facts)
{
	put_throughput(row, point, facts);
	if (facts->has_rate)
		put_latency(row, point);
	put_ratio(row, "P99-RATIO", "P99-INTERVAL", point, "latency_ratio");
	put(row, "VERDICT", copy_at(point, "verdict"));
	if (!facts->has_rate)
		put_latency(row, point);
	put_details(row, point);
	put(row, "POSTGRESQL",
	    or_null(lookup_if(facts->versions_vary, point,
			      "postgres_versions")));
	put_cell(row, "REPEATS",
		 lookup_if(facts->repeats_vary, point, "repeats"), round_count);
	put_cell(row, "CONFIDENCE",
		 lookup_if(facts->repeats_vary, point,
			   "ops_per_sec.confidence"),
		 round_confidence);
}

struct names figure_columns(void)
{
	json_t *rows = json_pack("[{}]");
	struct names columns;

	render_figure_cells(json_array_get(rows, 0), NULL,
			    &(struct table_facts){});
	render_observed_cells(json_array_get(rows, 0), NULL);
	columns = rows_columns(rows);
	json_decref(rows);
	for (size_t i = 0; i < columns.count; i++)
		for (char *c = columns.words[i]; *c; c++)
			*c = (char)tolower((unsigned char)*c);
	return columns;
}

static bool shows_any(const struct page *page, const char *columns)
{
	struct names names = names_split(columns, ' ');
	bool found = false;

	for (size_t i = 0; i < names.count; i++)
		found |= names_find(&page->shown, names.words[i]) >= 0;
	names_free(&names);
	return found;
}

static void print_method(struct page *page, const json_t *point,
			 const struct table_facts *facts)
{
	double confidence = number_at(point, "ops_per_sec.confidence");
	FILE *file = page->text;

	if (facts->repeats_vary)
		fputs("\nMedians of the repeats, with confidence intervals.\n",
		      file);
	else if (confidence && !shows_any(page, "INTERVAL"))
		fprintf(file, "\nMedians of %.0f repeats.\n",
			number_at(point, "repeats"));
	else if (confidence)
		fprintf(file,
			"\nMedians of %.0f repeats, with %s confidence intervals.\n",
			number_at(point, "repeats"),
			round_confidence(confidence).s);
	else
		fputs("\nOne repeat, so no confidence intervals.\n", file);
	if (lookup(point, "baseline"))
		fprintf(file,
			"Ratios are to %s, repeat by repeat. "
			"A verdict takes %g%% confidence and a difference of %g%%%s.\n",
			string_at(point, "baseline"), 100 * RATIO_LEVEL,
			100 * LEAST_EFFECT,
			facts->has_rate ? ", and under a rate it is on P99" :
					  "");
}

static void print_load(FILE *file, const json_t *points,
		       const struct table_facts *facts)
{
	json_t *point;
	size_t i;

	json_array_foreach(points, i, point) {
		if (!lookup(point, "offered.share"))
			continue;
		if (lookup(point, "baseline"))
			fprintf(file,
				"A rate in %% is of the saturation of %s, "
				"which was found first.\n",
				string_at(point, "baseline"));
		else
			fputs("A rate in % is of each lock's own saturation, "
			      "which was found first.\n",
			      file);
		break;
	}
	if (facts->is_overloaded)
		fputs("Where the rate was not sustained, "
		      "latency grows with the length of the run.\n",
		      file);
}

static void print_latency(struct page *page, const json_t *points,
			  const struct table_facts *facts)
{
	double needed = shows_any(page, "P99.9") ? 1000 : 100, least = needed;
	json_t *point;
	size_t i;

	fputs(facts->has_rate ?
		      "Latencies, such as P99, run from when an operation was due "
		      "to its end, and pool all repeats.\n" :
		      "Latencies, such as P99, are of a sample of whole operations.\n",
	      page->text);
	json_array_foreach(points, i, point)
		if (lookup(point, "latency_ns.max"))
			least = fmin(least,
				     number_at(point, "latency_ns.samples"));
	if (least < needed && shows_any(page, "P99 P99.9"))
		fprintf(page->text,
			"A point has only %.0f latencies, so its highest percentile is just their maximum.\n",
			least);
}

static void print_missing(struct page *page)
{
	struct names figures = figure_columns();

	for (size_t i = 0; i < page->columns.count; i++) {
		const char *column = page->columns.words[i];

		if (table_find_column(&figures, column) >= 0 &&
		    table_find_column(&page->shown, column) < 0)
			fprintf(page->text, "No point has a figure for %s.\n",
				column);
	}
	names_free(&figures);
}

void render_figure_notes(struct page *page, const json_t *points,
			 const struct table_facts *facts)
{
	print_method(page, json_array_get(points, 0), facts);
	print_load(page->text, points, facts);
	if (shows_any(page, "P50 P99 P99.9 MAX MEAN"))
		print_latency(page, points, facts);
	if (shows_any(page, "S-P99 X-P99"))
		fputs("S-P99 and X-P99 are of all shared and all exclusive acquisitions.\n",
		      page->text);
	print_missing(page);
	if (page->nr_left_out)
		fprintf(page->text, "--columns all shows %u more.\n",
			page->nr_left_out);
}
