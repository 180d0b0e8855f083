// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "userspace/cli/study/study.h"

#define CHECK_KEYS "claim|sweep|metric|expect|needs-cpus"
#define EVERY_SWEEP "*"

/* The ratio is that of one side over the other. */
enum {
	OF,
	OVER,
	NR_SIDES
};

/* What a side must have on an axis. */
struct pin {
	enum {
		PIN_NONE,
		PIN_VALUE,
		PIN_BEST, /* the other value with the most throughput */
		PIN_NEIGHBOUR, /* of the two values beside it, the one with less */
	} kind;
	uint64_t value;
};

struct check {
	const struct study *study;
	const struct ini_section *section;
	const struct sweep *sweep;
	const char *metric; /* as for contrast_points() */
	struct expectation expected;
	struct pin pins[NR_SIDES][MAX_AXES];
	bool has_over; /* or else its figure is judged as it is */
	bool takes_best, takes_neighbour;
	const struct ini_entry *lacking; /* a pin that no point has */
};

static char *parse_pin(const struct sweep *sweep, unsigned int axis,
		       const char *text, struct pin *pin)
{
	pin->kind = PIN_VALUE;
	if (!strcasecmp(text, "best"))
		pin->kind = PIN_BEST;
	else if (!strcasecmp(text, "neighbour"))
		pin->kind = PIN_NEIGHBOUR;
	else if (axis != AXIS_LOCK || strcasecmp(text, "baseline") != 0)
		return axis_pick(sweep, axis, text, &pin->value);
	else if (sweep->baseline)
		pin->value = 1 + sweep->baseline->index;
	else
		return xasprintf(
			"the sweep has no baseline; give it one, or name a lock");
	return NULL;
}

static void read_pin(struct check *check, const struct ini_entry *entry,
		     const char *origin)
{
	const struct sweep *sweep = check->sweep;
	const char *setting = strchr(entry->key, '.') + 1;
	int prefix_length = (int)(setting - 1 - entry->key);
	struct pin pin = {};
	uint64_t sides, axis;

	die_if(origin, choose("of|over|at", "prefix",
			      text_printf("%.*s", prefix_length, entry->key).s,
			      &sides));
	die_if(origin, axis_choose(sweep, setting, &axis));
	die_if(origin, parse_pin(sweep, axis, entry->value, &pin));
	if (pin.kind != PIN_VALUE &&
	    (sides != OVER || check->takes_best || check->takes_neighbour))
		die_at(origin, STATUS_USAGE,
		       "'%s' can stand once in a check, in a key such as over.%s",
		       entry->value, setting);

	for (unsigned int side = OF; side < NR_SIDES; side++) {
		if (sides != side && sides != NR_SIDES)
			continue;
		if (check->pins[side][axis].kind)
			die_at(origin, STATUS_USAGE,
			       "give at.%s, or of.%s and over.%s, but not both",
			       setting, setting, setting);
		check->pins[side][axis] = pin;
	}
	check->has_over |= sides == OVER;
	check->takes_best |= pin.kind == PIN_BEST;
	check->takes_neighbour |= pin.kind == PIN_NEIGHBOUR;
	if (pin.kind == PIN_VALUE &&
	    axis_find(&sweep->axes[axis], pin.value) < 0)
		check->lacking = entry;
}

static char *read_metric(struct check *check, const char *text)
{
	struct names metrics = names_split("throughput|" RUN_FIGURES, '|');
	const struct lwscale_describe *counter;
	char *error;

	for (unsigned int i = 0;
	     (counter = sweep_entry(check->sweep, LWSCALE_TABLE_COUNTERS, i));
	     i++)
		if (counter->type == LWSCALE_COUNTER_SUM)
			names_add(&metrics, counter->name);
	error = names_choose(&metrics, "metric", text, NULL);
	check->metric = strcmp(text, "throughput") ? text : NULL;
	names_free(&metrics);
	return error;
}

static char *read_entry(struct check *check, const struct ini_entry *entry)
{
	if (!strcmp(entry->key, "metric"))
		return read_metric(check, entry->value);
	if (!strcmp(entry->key, "needs-cpus"))
		return parse_in_range(entry->key, entry->value, QUANTITY_COUNT,
				      1, INT32_MAX, &check->expected.cpus);
	if (!strcmp(entry->key, "expect") &&
	    !expectation_parse(&check->expected, entry->value))
		return xasprintf(
			"expect '%s': write 'above 1.1', 'below 0.9', 'between 0.9 and 1.1' or 'any'",
			entry->value);
	return choose(CHECK_KEYS, "key", entry->key, NULL);
}

/* Whether the check in @section is about the sweep at @index. */
static bool applies(const struct study *study,
		    const struct ini_section *section, size_t index)
{
	const struct ini_entry *entry = lws_ini_entry(section, "sweep");

	if (!entry && study->sweep_names.count > 1)
		die_at(study_origin(study, section->line), STATUS_USAGE,
		       "the study has several sweeps; add 'sweep = NAME' to this check");
	if (!entry || !strcmp(entry->value, EVERY_SWEEP))
		return true;
	if (!lws_ini_section(&study->file, "sweep", entry->value))
		die_at(study_origin(study, entry->line), STATUS_USAGE,
		       "there is no [sweep %s]", entry->value);
	return !strcasecmp(study->sweep_names.words[index], entry->value);
}

/* Reads the next pair of a check and a sweep, from *@place on. False after the last. */
static bool next_check(struct check *check, const struct study *study,
		       size_t *place)
{
	size_t sweeps = study->sweep_names.count, index;
	const struct ini_section *section;

	do {
		if (*place == study->file.nr_sections * sweeps)
			return false;
		section = &study->file.sections[*place / sweeps];
		index = (*place)++ % sweeps;
	} while (!section_is(section, "check") ||
		 !applies(study, section, index));

	*check = (struct check){ .study = study,
				 .section = section,
				 .sweep = &study->sweeps[index] };
	for (size_t i = 0; i < section->nr_entries; i++) {
		const struct ini_entry *entry = &section->entries[i];

		if (strchr(entry->key, '.'))
			read_pin(check, entry,
				 study_origin(study, entry->line));
		else
			die_if(study_origin(study, entry->line),
			       read_entry(check, entry));
	}
	if (!lws_ini_entry(section, "claim") ||
	    !lws_ini_entry(section, "expect") ||
	    !(check->has_over || is_run_figure(check->metric ?: "")))
		die_at(study_origin(study, section->line), STATUS_USAGE,
		       "a check needs 'claim', 'expect', and a key such as 'over.lock' to say what it compares with");
	return true;
}

/* The baseline is there to be compared with, unless the check asks for it. */
static bool is_subject(const struct check *check, const struct point *point)
{
	const struct sweep *sweep = check->sweep;
	const struct pin *pins = check->pins[OF];

	for (unsigned int axis = 0; axis < sweep->nr_axes; axis++)
		if (pins[axis].kind &&
		    pins[axis].value != point_value(sweep, point, axis) &&
		    point_uses(sweep, point, axis))
			return false;
	return !check->lacking &&
	       (pins[AXIS_LOCK].kind || sweep->axes[AXIS_LOCK].count == 1 ||
		point_lock(sweep, point) != sweep->baseline);
}

/* Is @point, on @axis, what the check sets against @subject? */
static bool fits(const struct check *check, const struct point *subject,
		 const struct point *point, unsigned int axis)
{
	const struct sweep *sweep = check->sweep;
	uint64_t own = point_value(sweep, subject, axis),
		 value = point_value(sweep, point, axis);

	switch (check->pins[OVER][axis].kind) {
	case PIN_VALUE:
		return value == check->pins[OVER][axis].value ||
		       !point_uses(sweep, point, axis);
	case PIN_BEST:
		return value != own;
	case PIN_NEIGHBOUR:
		return abs(axis_find(&sweep->axes[axis], value) -
			   axis_find(&sweep->axes[axis], own)) == 1;
	default:
		return value == own || !point_uses(sweep, point, axis) ||
		       !point_uses(sweep, subject, axis);
	}
}

/* Fills @partners with all that @subject may be compared with, and returns how many. */
static size_t find_partners(const struct check *check,
			    const struct point *subject,
			    const struct point **partners)
{
	const struct sweep *sweep = check->sweep;
	size_t count = 0;

	if (!is_subject(check, subject))
		return 0;
	if (!check->has_over) {
		partners[0] = subject;
		return 1;
	}
	for (size_t i = 0; i < sweep->nr_points; i++) {
		unsigned int axis = 0;

		while (axis < sweep->nr_axes &&
		       fits(check, subject, &sweep->points[i], axis))
			axis++;
		if (axis == sweep->nr_axes && &sweep->points[i] != subject)
			partners[count++] = &sweep->points[i];
	}
	/* The ends of a list have only one neighbour. */
	return check->takes_neighbour && count < 2 ? 0 : count;
}

/* Leaves the fastest or the slowest, if the check asks for that; or one that is unfinished. */
static size_t choose_partner(const struct check *check,
			     const struct point **partners, size_t count)
{
	if (!count || !(check->takes_best || check->takes_neighbour))
		return count;
	for (size_t i = 1;
	     i < count && partners[0]->nr_repeats == check->sweep->repeats; i++)
		if (partners[i]->nr_repeats < check->sweep->repeats ||
		    (point_rate(partners[i]).median >
		     point_rate(partners[0]).median) == check->takes_best)
			partners[0] = partners[i];
	return 1;
}

static unsigned int busy_cpus(const struct sweep *sweep,
			      const struct point *point)
{
	uint64_t workers = point_value(sweep, point, AXIS_WORKERS);

	return workers < sweep->machine.nr_cpus ? workers :
						  sweep->machine.nr_cpus;
}

static const char *sweep_name(const struct check *check)
{
	return check->study->sweep_names
		.words[check->sweep - check->study->sweeps];
}

static json_t *verdict_json(const struct check *check, const char *verdict,
			    json_t *detail, const struct estimate *ratio)
{
	return json_pack(
		"{s:s, s:s, s:s, s:o, s:o?, s:s, s:{s:o, s:o}, s:b, s:n}",
		"name", check->section->name, "claim",
		section_get(check->section, "claim", ""), "verdict", verdict,
		"detail", detail, "ratio", ratio ? estimate_json(*ratio) : NULL,
		"sweep", sweep_name(check), "expected", "low",
		json_measure(check->expected.low), "high",
		json_measure(check->expected.high), "is_ratio", check->has_over,
		"reason");
}

static struct text estimate_text(const struct estimate *estimate,
				 struct text (*format)(double))
{
	if (isnan(estimate->median))
		return text_printf("unknown");
	if (isnan(estimate->low))
		return format(estimate->median);
	return text_printf("%s (%s..%s)", format(estimate->median).s,
			   format(estimate->low).s, format(estimate->high).s);
}

static json_t *detail_json(const struct check *check, const struct point *of,
			   const struct point *over,
			   const struct estimate *ratio, const char *reason)
{
	bool everywhere =
		!strcmp(section_get(check->section, "sweep", ""), EVERY_SWEEP);
	char *left = point_label(check->sweep, of),
	     *right = point_label(check->sweep, over);
	const char *metric = check->metric ?: "throughput";
	json_t *detail;

	detail = json_sprintf("%s%s%s%s%s of [%s%s%s] is %s, expected %s%s%s",
			      everywhere ? sweep_name(check) : "",
			      everywhere ? ": " : "",
			      check->sweep->machine.model ? "simulated " : "",
			      metric,
			      check->metric && !is_run_figure(metric) ?
				      " per operation" :
				      "",
			      left, check->has_over ? "] over [" : "",
			      check->has_over ? right : "",
			      estimate_text(ratio, check->has_over ?
							   round_ratio :
							   round_plain)
				      .s,
			      section_get(check->section, "expect", ""),
			      reason ? "; " : "", reason ?: "");
	free(left);
	free(right);
	return detail;
}

static json_t *compare(const struct check *check, const struct point *of,
		       const struct point *over)
{
	const struct sweep *sweep = check->sweep;
	unsigned int cpus = busy_cpus(sweep, of);
	struct contrast contrast;
	struct finding finding;
	json_t *a, *b, *json;

	if (of->nr_repeats < sweep->repeats ||
	    over->nr_repeats < sweep->repeats)
		return verdict_json(check, FINDING_UNTESTED,
				    json_string("its points were not finished"),
				    NULL);
	if (cpus < busy_cpus(sweep, over))
		cpus = busy_cpus(sweep, over);
	a = point_json(sweep, of);
	b = check->has_over ? point_json(sweep, over) : NULL;
	contrast = contrast_points(a, b, check->metric, true);
	finding = finding_of(&check->expected, &contrast, cpus);
	json = verdict_json(check, finding.word,
			    detail_json(check, of, over, &contrast.ratio,
					finding.reason),
			    &contrast.ratio);
	put(json, "reason", json_pack("s?", finding.reason));
	free(finding.reason);
	names_free(&contrast.doubts);
	json_decref(a);
	json_decref(b);
	return json;
}

static void add_verdicts(json_t *verdicts, const struct check *check, bool warn)
{
	size_t before = json_array_size(verdicts);
	const struct point *partners[MAX_POINTS];
	const struct sweep *sweep = check->sweep;
	json_t *detail;

	for (size_t i = 0; i < sweep->nr_points; i++) {
		size_t count =
			choose_partner(check, partners,
				       find_partners(check, &sweep->points[i],
						     partners));

		for (size_t j = 0; j < count; j++)
			append(verdicts,
			       compare(check, &sweep->points[i], partners[j]));
	}
	if (json_array_size(verdicts) > before)
		return;
	if (check->lacking)
		detail = json_sprintf("this run has no point with %s %s",
				      strchr(check->lacking->key, '.') + 1,
				      check->lacking->value);
	else
		detail = json_string(
			"this run has no two points that differ as the check asks");
	if (warn)
		notice("%s:%u: this check will not be tested: %s",
		       check->study->file.text.path, check->section->line,
		       json_string_value(detail));
	append(verdicts, verdict_json(check, FINDING_UNTESTED, detail, NULL));
}

json_t *study_checks(const struct study *study, bool warn)
{
	json_t *verdicts = json_array();
	struct check check;

	for (size_t place = 0; next_check(&check, study, &place);)
		add_verdicts(verdicts, &check, warn);
	return verdicts;
}

void study_keep_checked_points(struct study *study)
{
	bool(*needed)[MAX_POINTS] =
		xcalloc(study->sweep_names.count, sizeof(*needed));
	const struct point *partners[MAX_POINTS];
	struct check check;
	bool any = false;

	for (size_t place = 0; next_check(&check, study, &place);) {
		const struct point *points = check.sweep->points;
		bool *marks = needed[check.sweep - study->sweeps];

		for (size_t i = 0; i < check.sweep->nr_points; i++) {
			size_t count =
				find_partners(&check, &points[i], partners);

			marks[i] |= count > 0;
			any |= count > 0;
			while (count)
				marks[partners[--count] - points] = true;
		}
	}
	for (size_t i = 0; any && i < study->sweep_names.count; i++)
		sweep_select(&study->sweeps[i], needed[i]);
	free(needed);
}
