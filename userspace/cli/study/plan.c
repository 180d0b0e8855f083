// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <stdlib.h>
#include <string.h>

#include "userspace/cli/study/study.h"
#include "userspace/common/text.h"

#define SWEEP_KEYS                                                           \
	"lock lock-for baseline workers duration warmup repeat seed verify " \
	"backend machine isolation window cpus placement mem-node postgres set"
#define HEAD_KEYS "title finding source scenario"

#define STUDY_REPEATS "5" /* on any back end, since verdicts need them */
#define QUICK_MEASURED_NS (20 * NS_PER_SEC)
#define QUICK_MAX_RUN_NS (100 * NS_PER_MS)

struct planner {
	struct study *study;
	const struct options *command;
	const struct backend *backend;
	struct lwscale *lws; /* that back end, if it can be opened */
	const char *scenario;
	struct names params; /* and tunables */
	struct names keys; /* of a sweep, with @params */
};

const char *study_origin(const struct study *study, unsigned int line)
{
	char *place = xasprintf("%s:%u", study->file.text.path, line);
	json_t *string = json_string_nocheck(place);

	free(place);
	append(study->origins, string);
	return json_string_value(string);
}

static struct options new_options(const struct planner *planner)
{
	return (struct options){
		.specs = planner->command->specs,
		.command = planner->command->command,
		.values = json_object(),
		.origins = json_object(),
	};
}

static void set_option(const struct planner *planner, struct options *options,
		       const struct ini_entry *entry)
{
	put(options->values, entry->key, json_string(entry->value));
	put(options->origins, entry->key,
	    json_string_nocheck(study_origin(planner->study, entry->line)));
}

/* The command line overrides the file, in @keys, or in all if that is NULL. */
static void add_command_line(const struct planner *planner,
			     struct options *options, const struct names *keys)
{
	const char *key;
	json_t *value;

	json_object_foreach(planner->command->values, key, value) {
		if (keys && names_find(keys, key) < 0)
			continue;
		put(options->values, key, json_incref(value));
		json_object_del(options->origins, key);
	}
}

/* Any sweep's trace may bring classes, each with an option of its own. */
static void learn_class_keys(struct planner *planner)
{
	const struct ini_file *file = &planner->study->file;
	const char *given = options_get(planner->command, "trace", NULL);

	if (names_find(&planner->params, "trace") < 0)
		return;
	if (given)
		die_if(NULL, trace_add_class_keys(given, &planner->params));
	for (size_t i = 0; i < file->nr_sections && !given; i++) {
		const struct ini_entry *entry =
			lws_ini_entry(&file->sections[i], "trace");

		if (entry)
			die_if(study_origin(planner->study, entry->line),
			       trace_add_class_keys(entry->value,
						    &planner->params));
	}
}

static void learn_keys(struct planner *planner)
{
	const struct ini_section *head = planner->study->head;
	struct options options = new_options(planner);
	const struct lwscale_describe *scenario;

	for (size_t i = 0; i < head->nr_entries; i++)
		set_option(planner, &options, &head->entries[i]);
	add_command_line(planner, &options, NULL);
	planner->backend = backend_choose(&options, "kernel");
	planner->lws = catalog_open(planner->backend->name);
	die_if(options_origin(&options, "scenario"),
	       catalog_scenario(planner->lws,
				options_get(&options, "scenario",
					    DEFAULT_SCENARIO),
				&scenario));
	options_free(&options);

	planner->scenario = scenario->name;
	planner->params = catalog_names(planner->lws, LWSCALE_TABLE_PARAMS,
					scenario->index);
	learn_class_keys(planner);
	catalog_add_tunables(planner->lws, &planner->params);
	planner->keys = names_split(SWEEP_KEYS, ' ');
	for (size_t i = 0; i < planner->params.count; i++)
		names_add(&planner->keys, planner->params.words[i]);
}

/* Also for the sections that this run does not use. */
static void check_keys(const struct planner *planner,
		       const struct ini_section *section)
{
	struct names known = names_split(HEAD_KEYS " backend", ' ');
	size_t head_only = known.count;

	for (size_t i = 0; i < planner->keys.count; i++)
		names_add_once(&known, planner->keys.words[i]);
	for (size_t i = 0; i < section->nr_entries; i++) {
		const struct ini_entry *entry = &section->entries[i];
		const char *origin = study_origin(planner->study, entry->line);
		uint64_t index;

		die_if(origin, names_choose(&known, "key", entry->key, &index));
		if (section_is(section, "study"))
			continue;
		if (index < head_only)
			die_at(origin, STATUS_USAGE, "'%s' belongs in [study]",
			       entry->key);
		if (!strcmp(entry->key, "machine") &&
		    (!section_is(section, "sim") || *section->name))
			die_at(origin, STATUS_USAGE,
			       "a study has one machine; 'machine' belongs in [sim]");
	}
	names_free(&known);
}

static void add_section(const struct planner *planner, struct options *options,
			const struct ini_section *section)
{
	for (size_t i = 0; section && i < section->nr_entries; i++) {
		const struct ini_entry *entry = &section->entries[i];
		bool on = true;

		if (names_find(&planner->keys, entry->key) < 0)
			continue;
		set_option(planner, options, entry);
		if (!strcmp(entry->key, "verify") &&
		    !lws_boolean_parse(entry->value, &on))
			options_refuse(options, "verify",
				       "verify '%s': expected on or off",
				       entry->value);
		if (!on)
			json_object_del(options->values, entry->key);
	}
	plan_lock_for(options, &planner->params);
}

/* A file is written for any back end, so it may ask for more than this has. */
static void drop_isolations(const struct planner *planner,
			    struct options *options)
{
	uint32_t offered = lwscale_get_info(planner->lws)->isolations;
	const char *origin = options_origin(options, "isolation");
	struct names asked, kept = {};
	char *list;

	if (!origin || planner->backend->uses_module ||
	    offered & 1U << LWSCALE_ISOLATION_PREEMPT)
		return;
	asked = names_split(options_get(options, "isolation", NULL), ',');
	for (size_t i = 0; i < asked.count; i++) {
		bool lacking = false;

		for (size_t j = 0; j < ARRAY_SIZE(isolation_names); j++)
			lacking |= !(offered & 1U << j) &&
				   !strcmp(asked.words[i], isolation_names[j]);
		if (lacking)
			notice_at(
				origin,
				"leaving out isolation '%s', which %s does not have",
				asked.words[i], planner->backend->name);
		else
			names_add(&kept, asked.words[i]);
	}
	list = names_join(&kept, ",");
	put(options->values, "isolation",
	    json_string(kept.count ? list : "none"));
	if (json_object_get(options->origins, "window"))
		json_object_del(options->values, "window");
	free(list);
	names_free(&asked);
	names_free(&kept);
}

/* Those of [KIND], and then those of [KIND NAME] for the sweep of that name. */
static void add_overrides(const struct planner *planner,
			  struct options *options, const char *kind,
			  const char *name)
{
	const struct ini_file *file = &planner->study->file;

	add_section(planner, options, lws_ini_section(file, kind, ""));
	add_section(planner, options, lws_ini_section(file, kind, name));
}

static void plan_section(const struct planner *planner,
			 const struct ini_section *section)
{
	struct study *study = planner->study;
	struct sweep *sweep = &study->sweeps[study->sweep_names.count];
	const struct backend *backend = planner->backend;
	struct options options = new_options(planner);

	names_add(&options.operands, planner->scenario);
	put(options.values, "repeat", json_string(STUDY_REPEATS));
	/* A guest's default would make it another experiment, in which all poll. */
	if (environment_guest() && backend->on_host)
		put(options.values, "isolation", json_string("cooperative"));
	add_section(planner, &options, study->head);
	add_section(planner, &options, section);
	if (!backend->on_host)
		add_overrides(planner, &options, "sim", section->name);
	else
		json_object_del(options.values, "machine");
	if (study->quick)
		add_overrides(planner, &options, "quick", section->name);
	add_command_line(planner, &options, &planner->keys);
	drop_isolations(planner, &options);

	/* With one handle, the study keeps the module from sweep to sweep. */
	plan_sweep(sweep, &options, backend,
		   sweep == study->sweeps ? NULL : study->sweeps->lws);
	validate_sweep(sweep, study_origin(study, section->line));
	names_add(&study->sweep_names, section->name);
	options_free(&options);
}

/* The longest duration with which all runs fit in the time. */
static uint64_t quick_duration(const struct study *study)
{
	uint64_t runs = 0, each;

	for (size_t i = 0; i < study->sweep_names.count; i++)
		runs += sweep_runs_left(&study->sweeps[i]);
	each = QUICK_MEASURED_NS / (runs ?: 1) / NS_PER_MS * NS_PER_MS;
	if (each > QUICK_MAX_RUN_NS)
		return QUICK_MAX_RUN_NS;
	return each ? each : NS_PER_MS;
}

void study_shorten(struct study *study, const struct options *command)
{
	unsigned int repeats = study->sweeps->backend->quick_repeats;
	uint64_t each;

	for (size_t i = 0; i < study->sweep_names.count; i++) {
		struct sweep *sweep = &study->sweeps[i];

		if (!options_has(command, "repeat") && sweep->repeats > repeats)
			sweep->repeats = repeats;
	}
	/* A simulated run is no longer than it must be to settle. */
	if (!study->sweeps->backend->on_host)
		return;
	each = quick_duration(study);

	for (size_t i = 0; i < study->sweep_names.count; i++) {
		struct lwscale_spec *common = &study->sweeps[i].common;

		if (!options_has(command, "duration") &&
		    common->duration_ns > each)
			common->duration_ns = each;
		if (!options_has(command, "warmup") &&
		    common->warmup_ns > common->duration_ns / 10)
			common->warmup_ns = common->duration_ns / 10;
	}
}

void study_plan(struct study *study, const struct options *command)
{
	struct planner planner = { .study = study, .command = command };
	const struct ini_file *file = &study->file;

	study->origins = json_array();
	learn_keys(&planner);
	options_check(command, &planner.params, 1);
	for (size_t i = 0; i < file->nr_sections; i++)
		if (lws_has_word("study sweep quick sim", ' ',
				 file->sections[i].kind))
			check_keys(&planner, &file->sections[i]);

	study->sweeps = xcalloc(file->nr_sections, sizeof(*study->sweeps));
	for (size_t i = 0; i < file->nr_sections; i++)
		if (section_is(&file->sections[i], "sweep"))
			plan_section(&planner, &file->sections[i]);
	if (!study->sweep_names.count)
		plan_section(&planner, study->head);

	names_free(&planner.keys);
	names_free(&planner.params);
	lwscale_close(planner.lws);
}
