// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "userspace/cli/study/study.h"

#define CHECK_KEYS "claim sweep metric expect needs-cpus"

/* The ratio is that of one side over the other. */
enum {
	OF,
	OVER,
	NR_SIDES
};

/* The value that a side has on an axis. */
struct pin {
	bool set;
	uint64_t value;
};

struct check {
	const struct study *study;
	const struct ini_section *section;
	const struct sweep *sweep;
	const char *counter; /* to take for each operation; NULL for throughput */
	struct expectation expected;
	struct pin pins[NR_SIDES][MAX_AXES];
	const struct ini_entry *lacking; /* a pin that no point has */
};

static struct names axis_names(const struct sweep *sweep)
{
	struct names names =
		names_split("lock workers placement isolation", ' ');

	for (unsigned int axis = AXIS_PARAMS; axis < sweep->nr_axes; axis++)
		names_add(&names, sweep_param(sweep, axis)->name);
	return names;
}

static uint64_t extreme(const struct axis *axis, bool greatest)
{
	uint64_t found = axis->values[0];

	for (size_t i = 1; i < axis->count; i++)
		if (greatest ? axis->values[i] > found :
			       axis->values[i] < found)
			found = axis->values[i];
	return found;
}

static uint64_t parse_value(const struct sweep *sweep, unsigned int axis,
			    const char *text)
{
	if (axis == AXIS_LOCK && strcasecmp(text, "baseline") != 0)
		return catalog_lock(sweep->lws, sweep->backend, text)->index;
	if (axis == AXIS_LOCK && !sweep->baseline)
		die(STATUS_USAGE,
		    "the sweep has no baseline; give it one, or name a lock");
	if (axis == AXIS_LOCK)
		return sweep->baseline->index;
	if (axis == AXIS_PLACEMENT)
		return choose_word(placement_names, NR_PLACEMENTS, "placement",
				   text);
	if (axis == AXIS_ISOLATION)
		return choose_word(isolation_names, ARRAY_SIZE(isolation_names),
				   "isolation", text);
	if (!strcasecmp(text, "min") || !strcasecmp(text, "max"))
		return extreme(&sweep->axes[axis], !strcasecmp(text, "max"));
	if (axis == AXIS_WORKERS)
		return plan_worker_count(sweep, text);
	return param_parse(sweep_param(sweep, axis), text);
}

static void read_pin(struct check *check, const struct ini_entry *entry)
{
	struct names names = axis_names(check->sweep);
	const char *dot = strchr(entry->key, '.');
	char *prefix = must(strndup(entry->key, dot - entry->key));
	unsigned int sides = choose("of|over|at", "prefix", prefix);
	unsigned int axis = names_choose(&names, "setting", dot + 1);
	uint64_t value = parse_value(check->sweep, axis, entry->value);

	for (unsigned int side = OF; side < NR_SIDES; side++) {
		if (sides != side && sides != NR_SIDES)
			continue;
		if (check->pins[side][axis].set)
			die(STATUS_USAGE,
			    "give at.%s, or of.%s and over.%s, but not both",
			    dot + 1, dot + 1, dot + 1);
		check->pins[side][axis] = (struct pin){ true, value };
	}
	if (!axis_has(&check->sweep->axes[axis], value))
		check->lacking = entry;
	free(prefix);
	names_free(&names);
}

static void read_metric(struct check *check, const char *text)
{
	const struct lwscale_describe *counter;
	struct names metrics = {};

	names_add(&metrics, "throughput");
	for (unsigned int i = 0;
	     (counter = sweep_entry(check->sweep, LWSCALE_TABLE_COUNTERS, i));
	     i++)
		if (counter->type == LWSCALE_COUNTER_SUM)
			names_add(&metrics, counter->name);
	if (names_choose(&metrics, "metric", text))
		check->counter = text;
	names_free(&metrics);
}

static void read_entry(struct check *check, const struct ini_entry *entry)
{
	struct names keys = names_split(CHECK_KEYS, ' ');

	study_set_context(check->study, entry->line);
	if (strchr(entry->key, '.'))
		read_pin(check, entry);
	else
		names_choose(&keys, "key", entry->key);
	names_free(&keys);

	if (!strcmp(entry->key, "metric"))
		read_metric(check, entry->value);
	if (!strcmp(entry->key, "needs-cpus"))
		check->expected.cpus = parse_in_range(entry->key, entry->value,
						      QUANTITY_COUNT, 1,
						      INT32_MAX);
	if (!strcmp(entry->key, "expect") &&
	    !expectation_parse(&check->expected, entry->value))
		die(STATUS_USAGE,
		    "expect '%s': write 'above 1.1', 'below 0.9' or 'between 0.9 and 1.1'",
		    entry->value);
}

static const struct sweep *find_sweep(const struct study *study,
				      const struct ini_section *section)
{
	const struct ini_entry *entry = lws_ini_entry(section, "sweep");
	const struct ini_section *named;

	study_set_context(study, entry ? entry->line : section->line);
	if (!entry && study->sweep_names.count > 1)
		die(STATUS_USAGE,
		    "the study has several sweeps; add 'sweep = NAME' to this check");
	if (!entry)
		return study->sweeps;
	named = lws_ini_section(&study->file, "sweep", entry->value);
	if (!named)
		die(STATUS_USAGE, "there is no [sweep %s]", entry->value);
	return &study->sweeps[names_find(&study->sweep_names, named->name)];
}

/* Returns false if @section is not a check. */
static bool read_check(struct check *check, const struct study *study,
		       const struct ini_section *section)
{
	bool contrast = false;

	if (!section_is(section, "check"))
		return false;
	*check = (struct check){ .study = study,
				 .section = section,
				 .sweep = find_sweep(study, section) };
	for (size_t i = 0; i < section->nr_entries; i++) {
		read_entry(check, &section->entries[i]);
		contrast |= !strncmp(section->entries[i].key, "over.", 5);
	}
	study_set_context(check->study, section->line);
	if (!lws_ini_entry(section, "claim") ||
	    !lws_ini_entry(section, "expect") || !contrast)
		die(STATUS_USAGE,
		    "a check needs 'claim', 'expect', and a key such as 'over.lock' to say what it compares with");
	set_error_context(NULL);
	return true;
}

/* The baseline is there to be compared with, unless the check asks for it. */
static bool is_subject(const struct check *check, const struct point *point)
{
	const struct sweep *sweep = check->sweep;
	const struct pin *pins = check->pins[OF];

	for (unsigned int axis = 0; axis < sweep->nr_axes; axis++)
		if (pins[axis].set &&
		    pins[axis].value != point_value(sweep, point, axis))
			return false;
	return pins[AXIS_LOCK].set || sweep->axes[AXIS_LOCK].count == 1 ||
	       point_lock(sweep, point) != sweep->baseline;
}

/* Is @point like @subject wherever the check does not say otherwise? */
static bool is_partner(const struct check *check, const struct point *subject,
		       const struct point *point)
{
	const struct sweep *sweep = check->sweep;
	const struct pin *pins = check->pins[OVER];

	for (unsigned int axis = 0; axis < sweep->nr_axes; axis++) {
		uint64_t wanted = point_value(sweep, subject, axis);

		if (pins[axis].set)
			wanted = pins[axis].value;
		if (point_value(sweep, point, axis) != wanted)
			return false;
	}
	return true;
}

static unsigned int busy_cpus(const struct sweep *sweep,
			      const struct point *point)
{
	uint64_t workers = point_value(sweep, point, AXIS_WORKERS);

	return workers < sweep->machine.nr_cpus ? workers :
						  sweep->machine.nr_cpus;
}

static struct contrast contrast_of(const struct check *check,
				   const struct point *of,
				   const struct point *over)
{
	json_t *a = point_json(check->sweep, of),
	       *b = point_json(check->sweep, over);
	struct contrast contrast = contrast_points(a, b, check->counter, true);

	json_decref(a);
	json_decref(b);
	return contrast;
}

static json_t *verdict_json(const struct check *check, const char *verdict,
			    json_t *detail, const struct estimate *ratio)
{
	json_t *json = json_pack("{s:s, s:s, s:s, s:o, s:n}", "name",
				 check->section->name, "claim",
				 section_get(check->section, "claim", ""),
				 "verdict", verdict, "detail", detail, "ratio");

	if (ratio)
		put(json, "ratio", estimate_json(*ratio));
	return json;
}

static struct text ratio_text(const struct estimate *ratio)
{
	if (isnan(ratio->median))
		return text_printf("unknown");
	if (isnan(ratio->low))
		return round_ratio(ratio->median);
	return text_printf("%s (%s..%s)", round_ratio(ratio->median).s,
			   round_ratio(ratio->low).s,
			   round_ratio(ratio->high).s);
}

static json_t *compare(const struct check *check, const struct point *of,
		       const struct point *over)
{
	const struct sweep *sweep = check->sweep;
	unsigned int cpus = busy_cpus(sweep, of);
	struct contrast contrast;
	struct finding finding;
	char *left, *right;
	json_t *detail;

	if (of->nr_repeats < sweep->repeats ||
	    over->nr_repeats < sweep->repeats)
		return verdict_json(check, FINDING_UNTESTED,
				    json_string("its points were not finished"),
				    NULL);
	if (cpus < busy_cpus(sweep, over))
		cpus = busy_cpus(sweep, over);
	contrast = contrast_of(check, of, over);
	finding = finding_of(&check->expected, &contrast, cpus);

	left = point_label(sweep, of);
	right = point_label(sweep, over);
	detail = json_sprintf("%s%s%s of [%s] over [%s] is %s, expected %s%s%s",
			      sweep->machine.model ? "simulated " : "",
			      check->counter ? check->counter : "throughput",
			      check->counter ? " per operation" : "", left,
			      right, ratio_text(&contrast.ratio).s,
			      section_get(check->section, "expect", ""),
			      finding.reason ? "; " : "",
			      finding.reason ? finding.reason : "");
	free(left);
	free(right);
	free(finding.reason);
	names_free(&contrast.doubts);
	return verdict_json(check, finding.word, detail, &contrast.ratio);
}

static void add_verdicts(json_t *verdicts, const struct check *check, bool warn)
{
	size_t before = json_array_size(verdicts);
	const struct sweep *sweep = check->sweep;
	json_t *detail;

	for (size_t i = 0; !check->lacking && i < sweep->nr_points; i++) {
		const struct point *of = &sweep->points[i];

		if (!is_subject(check, of))
			continue;
		for (size_t j = 0; j < sweep->nr_points; j++)
			if (j != i && is_partner(check, of, &sweep->points[j]))
				append(verdicts,
				       compare(check, of, &sweep->points[j]));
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

static json_t *all_verdicts(const struct study *study, bool warn)
{
	json_t *verdicts = json_array();
	struct check check;

	for (size_t i = 0; i < study->file.nr_sections; i++)
		if (read_check(&check, study, &study->file.sections[i]))
			add_verdicts(verdicts, &check, warn);
	return verdicts;
}

void study_validate_checks(const struct study *study)
{
	json_decref(all_verdicts(study, true));
}

json_t *study_checks(const struct study *study)
{
	return all_verdicts(study, false);
}

/* Returns whether @check compares any of its sweep's points. */
static bool mark_points(const struct check *check, bool *needed)
{
	const struct sweep *sweep = check->sweep;
	bool any = false;

	for (size_t i = 0; !check->lacking && i < sweep->nr_points; i++) {
		if (!is_subject(check, &sweep->points[i]))
			continue;
		for (size_t j = 0; j < sweep->nr_points; j++) {
			if (j == i || !is_partner(check, &sweep->points[i],
						  &sweep->points[j]))
				continue;
			needed[i] = true;
			needed[j] = true;
			any = true;
		}
	}
	return any;
}

void study_keep_checked_points(struct study *study)
{
	bool(*needed)[MAX_POINTS] =
		xcalloc(study->sweep_names.count, sizeof(*needed));
	bool any = false;
	struct check check;

	for (size_t i = 0; i < study->file.nr_sections; i++)
		if (read_check(&check, study, &study->file.sections[i]))
			any |= mark_points(&check,
					   needed[check.sweep - study->sweeps]);
	for (size_t i = 0; any && i < study->sweep_names.count; i++)
		sweep_select(&study->sweeps[i], needed[i]);
	free(needed);
}
