// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "userspace/cli/report/report.h"

/* More would push the plot off the first screen. The tables have them all. */
#define MOST_SENTENCES 10

/*
 * Verdicts that would read alike share a sentence. @groups has {"first", "count",
 * "least", "greatest"} for each, under @key, which this frees.
 */
static void add_to_group(json_t *groups, char *key, json_t *item, double figure)
{
	json_t *group = json_object_get(groups, key);

	if (!group) {
		group = json_pack("{sO}", "first", item);
		put(groups, key, group);
	}
	put(group, "count", json_real(number_at(group, "count") + 1));
	put(group, "least",
	    json_measure(fmin(figure, report_number(group, "least"))));
	put(group, "greatest",
	    json_measure(fmax(figure, report_number(group, "greatest"))));
	free(key);
}

static void print_figures(FILE *file, const json_t *group, const char *what,
			  struct text (*format)(double))
{
	if (!lookup(group, "least"))
		return;
	fprintf(file, " (%s%s", what, format(number_at(group, "least")).s);
	if (number_at(group, "count") > 1)
		fprintf(file, " to %s, at %.0f points",
			format(number_at(group, "greatest")).s,
			number_at(group, "count"));
	fputc(')', file);
}

static void print_check(FILE *file, const json_t *group)
{
	const json_t *check = lookup(group, "first");
	char *verdict = must(strdup(string_at(check, "verdict")));

	*verdict = (char)toupper((unsigned char)*verdict);
	html_wrap(file, "<b>", verdict, ":</b> ");
	label_html(file, string_at(check, "claim"));
	print_figures(file, group, "",
		      json_is_false(lookup(check, "is_ratio")) ? round_plain :
								 round_ratio);
	if (text_at(check, "reason"))
		html_wrap(file, "; ", text_at(check, "reason"), "");
	free(verdict);
}

static bool is_on_latency(const json_t *point)
{
	return lookup(point, "latency_ratio.median");
}

static void print_ratio(FILE *file, const json_t *group)
{
	static const char *const phrases[NR_VERDICTS] = {
		[VERDICT_FASTER] = " is <b>faster</b> than ",
		[VERDICT_SLOWER] = " is <b>slower</b> than ",
		[VERDICT_SAME] = " is <b>the same</b> as ",
		[VERDICT_UNCLEAR] = " has <b>no clear verdict</b> against ",
		[VERDICT_TOO_FEW] =
			" has <b>too few repeats</b> for a verdict against ",
	};
	const json_t *point = lookup(group, "first");
	const char *phrase = phrases[VERDICT_UNCLEAR];

	for (int i = 0; i < NR_VERDICTS; i++)
		if (!strcmp(string_at(point, "verdict"), verdict_names[i]))
			phrase = phrases[i];
	html_wrap(file, "", string_at(point, "lock"), phrase);
	label_html(file, string_at(point, "baseline"));
	print_figures(file, group,
		      is_on_latency(point) ? "p99 latency " : "throughput ",
		      round_ratio);
}

static json_t *group_checks(const json_t *checks)
{
	json_t *groups = json_object(), *check;
	size_t i;

	json_array_foreach(checks, i, check)
		add_to_group(groups,
			     xasprintf("%s\n%s", string_at(check, "claim"),
				       string_at(check, "verdict")),
			     check, report_number(check, "ratio.median"));
	return groups;
}

static json_t *group_ratios(const json_t *points)
{
	json_t *groups = json_object(), *point;
	size_t i;

	json_array_foreach(points, i, point)
		if (lookup(point, "verdict"))
			add_to_group(
				groups,
				xasprintf("%s\n%s\n%s\n%d",
					  string_at(point, "lock"),
					  string_at(point, "baseline"),
					  string_at(point, "verdict"),
					  is_on_latency(point)),
				point,
				report_number(point,
					      is_on_latency(point) ?
						      "latency_ratio.median" :
						      "ratio.median"));
	return groups;
}

void html_verdicts(FILE *file, const json_t *result)
{
	json_t *checks = lookup(result, "study.checks"), *group;
	bool has_checks = json_array_size(checks);
	json_t *groups = has_checks ? group_checks(checks) :
				      group_ratios(lookup(result, "results"));
	size_t count = 0;
	const char *key;

	fputs("<ul class=verdicts>\n", file);
	json_object_foreach(groups, key, group) {
		if (count++ == MOST_SENTENCES)
			fputs("</ul><details><summary>More verdicts</summary><ul class=verdicts>\n",
			      file);
		fputs("<li>", file);
		(has_checks ? print_check : print_ratio)(file, group);
		fputs(".</li>\n", file);
	}
	fputs(count > MOST_SENTENCES ? "</ul></details>\n" : "</ul>\n", file);
	json_decref(groups);
}
