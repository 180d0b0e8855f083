// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* lwscale study: the sweeps of a study file, and what they say of its finding. */
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "userspace/cli/study/study.h"

/* Leaves time for the last run, and for writing the result. */
#define QUICK_DEADLINE_NS (50 * NS_PER_SEC)

static const struct option_spec specs[] = {
	{ "quick", NULL,
	  "run only the points that the checks need; on a real machine, end within a minute",
	  0 },
	{ "dry-run", NULL, "check everything and say how long it would take",
	  0 },
	{ "show", NULL, "print the study's file, to copy and change", 0 },
	{ "state", "FILE",
	  "keep finished runs here until the study ends (default NAME.lwscale-state, or NAME-quick.lwscale-state)",
	  0 },
	{ "restart", NULL, "discard the runs of an interrupted study", 0 },
	BACKEND_OPTION,
	MACHINE_OPTION("NAME|FILE", "the study's own"),
	POSTGRES_OPTIONS,
	{ "lock", "LOCK,...", "test these locks in place of the study's", 0 },
	{ "baseline", "LOCK", "compare them with this one", 0 },
	{ "lock-for", "CLASS=LOCK,...", "another lock for one class", 0 },
	{ "workers", "N,...",
	  "threads; 2x is twice the CPUs, and 1..96 doubles up to 96", 0 },
	{ "duration", "TIME", "measured time of each run", 0 },
	{ "warmup", "TIME", "unmeasured time before each run", 0 },
	{ "repeat", "N", "runs of each point; a verdict needs 3", 0 },
	{ "seed", "N", "of every random choice", 0 },
	{ "verify", NULL, "check mutual exclusion, and exit with 3 if it broke",
	  0 },
	{ "scenario", "NAME", "one that has the study's parameters", 0 },
	{ "isolation", "NAME,...", "none, cooperative, preempt or irq", 0 },
	{ "window", "TIME", "how long workers stay unpreempted at a stretch",
	  0 },
	SWEEP_PLACE_OPTIONS("the inherited CPU mask; on sim, all"),
	{ "mem-node", "NODE", "a NUMA node's number, or interleave", 0 },
	COLUMNS_OPTION,
	OUTPUT_OPTIONS,
	{}
};

static void print_help(const struct options *options)
{
	json_t *studies = shipped_studies_json(), *study;
	size_t i;

	puts("Usage: lwscale study NAME|FILE [OPTION]...\n\n"
	     "Repeats a published experiment, and says whether its finding shows here.\n");
	json_array_foreach(studies, i, study)
		printf("  %-17s%s\n", text_at(study, "name"),
		       text_at(study, "help"));
	puts("\nOptions, and the scenario's parameters, override the study's keys:");
	options_print_help(specs);
	json_decref(studies);
}

static char *read_study(const char *operand, size_t *size, bool *shipped)
{
	struct names names = {};
	char *data;
	int err = 0;

	for (size_t i = 0; shipped_studies[i].name; i++)
		names_add(&names, shipped_studies[i].name);
	*shipped = names_find(&names, operand) >= 0;
	if (*shipped && !access(operand, F_OK))
		notice("using the shipped study '%s'; for the file, write ./%s",
		       operand, operand);
	if (*shipped) {
		data = must(strdup(
			shipped_studies[names_find(&names, operand)].text));
		*size = strlen(data);
	} else {
		err = lws_text_read(operand, INI_MAX_MIB, &data, size);
	}
	if (err == -ENOENT && !strpbrk(operand, "./"))
		die_if(NULL, names_choose(&names, "study", operand, NULL));
	if (err)
		die(STATUS_USAGE, "%s", lwscale_error());
	names_free(&names);
	return data;
}

/* The file's name without directory and extension, if JSON can hold that. */
static char *name_of(const char *path)
{
	const char *start = basename(path), *dot = strrchr(start, '.');
	size_t length = dot && dot > start ? (size_t)(dot - start) :
					     strlen(start);

	return must(is_utf8(start, length) ? strndup(start, length) :
					     strdup("study"));
}

static struct text span_text(double seconds)
{
	long minutes = lround(seconds / 60);

	if (seconds < 100)
		return text_printf("%.0f s", ceil(seconds));
	if (minutes < 100)
		return text_printf("%ld min", minutes);
	return text_printf("%ld h %ld min", minutes / 60, minutes % 60);
}

static void announce(const struct study *study, struct progress *progress)
{
	const struct machine_model *model = study->sweeps->machine.model;
	size_t points = 0, runs = 0;
	double seconds = 0;
	char *cost;

	for (size_t i = 0; i < study->sweep_names.count; i++) {
		const struct sweep *sweep = &study->sweeps[i];
		size_t left = sweep_runs_left(sweep);

		points += sweep->nr_points;
		runs += left;
		seconds += (double)left * sweep_run_seconds(sweep);
	}
	if (model)
		cost = xasprintf(
			"will be simulated on %s, in a time not yet known",
			model->shape.name);
	else
		cost = xasprintf("will take %s, plus the time to set each up",
				 span_text(seconds).s);
	notice("%s has %zu point%s; %zu run%s to go %s", study->name, points,
	       points == 1 ? "" : "s", runs, runs == 1 ? "" : "s", cost);
	free(cost);
	progress_init(progress, runs, runs ? seconds / (double)runs : 0);
}

static bool measure_study(struct study *study, struct campaign *campaign)
{
	announce(study, &campaign->progress);
	for (size_t i = 0; i < study->sweep_names.count; i++) {
		if (!campaign->progress.visible && study->sweep_names.count > 1)
			notice("sweep %zu of %zu: %s", i + 1,
			       study->sweep_names.count,
			       study->sweep_names.words[i]);
		if (!measure_rest(&study->sweeps[i], campaign))
			return false;
	}
	return true;
}

/* A simulated run takes what it needs to settle, and the same on every host. */
static bool has_time_limit(const struct study *study,
			   const struct options *options)
{
	return study->quick && study->sweeps->backend->on_host &&
	       !options_has(options, "duration") &&
	       !options_has(options, "warmup") &&
	       !options_has(options, "repeat");
}

static void open_output(struct output *output, const struct study *study,
			const struct options *options)
{
	char *state = study_state_path(study, options);
	struct names inputs = {};

	names_add(&inputs, state);
	if (!study->shipped)
		names_add(&inputs, study->file.text.path);
	for (size_t i = 0; i < study->sweep_names.count; i++)
		for (size_t j = 0; j < study->sweeps[i].files.count; j++)
			names_add(&inputs, study->sweeps[i].files.words[j]);
	output_open(output, options_get(options, "output", NULL),
		    result_content(choose_format(options)), &inputs);
	names_free(&inputs);
	free(state);
}

static enum status perform_study(struct study *study,
				 const struct options *options, char **argv)
{
	struct study_state state;
	struct campaign campaign = {
		.finished = study_state_save,
		.context = &state,
	};
	json_t *environment, *result;
	bool done, broken = false;
	struct output output;
	uint64_t began = monotonic_ns();

	choose_format(options);
	study_plan(study, options);
	sweep_check_columns(study->sweeps, options);
	json_decref(study_checks(study, true));
	json_decref(study_plot_json(study));
	json_decref(study_published_json(study));
	if (study->quick) {
		study_keep_checked_points(study);
		study_shorten(study, options);
	}
	if (has_time_limit(study, options))
		campaign.deadline_ns = began + QUICK_DEADLINE_NS;
	if (options_has(options, "dry-run")) {
		announce(study, &campaign.progress);
		return STATUS_DONE;
	}
	open_output(&output, study, options);
	environment = study->sweeps->backend->environment(study->sweeps, argv);
	study_state_open(&state, study, options, environment);
	if (state.runs)
		notice("resuming after the %zu runs in %s", state.runs,
		       state.path);

	done = measure_study(study, &campaign);
	lwscale_end_turn(study->sweeps->lws);
	result = study_result_json(study, environment);
	if (json_array_size(lookup(result, "results")))
		done &= write_result(&output, options, result, render_table,
				     render_csv);
	study_state_close(&state, done);
	for (size_t i = 0; i < study->sweep_names.count; i++)
		broken |= report_verification(&study->sweeps[i]);

	json_decref(result);
	json_decref(environment);
	if (broken)
		return STATUS_VIOLATION;
	return done ? STATUS_DONE : STATUS_FAILED;
}

static enum status open_study(const struct options *options, char **argv)
{
	struct study study = { .quick = options_has(options, "quick") };
	enum status status = STATUS_DONE;
	const char *operand;
	char *data;
	size_t size;

	if (!options->operands.count)
		die(STATUS_USAGE,
		    "name a study or its file; 'lwscale study --help' lists the shipped ones");
	operand = options->operands.words[0];
	data = read_study(operand, &size, &study.shipped);
	if (study_file_parse(&study.file, operand, data, size))
		die(STATUS_USAGE, "%s", lwscale_error());
	study.name = name_of(operand);
	study.head = lws_ini_section(&study.file, "study", "");
	if (options_has(options, "show"))
		fwrite(data, 1, size, stdout);
	else
		status = perform_study(&study, options, argv);

	for (size_t i = 0; i < study.sweep_names.count; i++)
		sweep_free(&study.sweeps[i]);
	free(study.sweeps);
	json_decref(study.origins);
	names_free(&study.sweep_names);
	lws_ini_free(&study.file);
	free(study.name);
	free(data);
	return status;
}

const struct subcommand study_subcommand = {
	.specs = specs,
	.print_help = print_help,
	.run = open_study,
};
