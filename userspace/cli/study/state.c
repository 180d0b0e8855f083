// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * The file is a line of MAGIC, a line of JSON that identifies the study, and one
 * for each run. Lines are only appended, and a run counts once its line is
 * whole, so a crash at any moment loses that run at most.
 */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "userspace/cli/study/study.h"

#define MAGIC "lwscale study state\n"
#define MODULE_BUILD_ID "/sys/module/lwscale/notes/.note.gnu.build-id"

/* A file can be edited, so its name does not say what it holds. */
static void mix_inputs(uint64_t *hash, const struct sweep *sweep)
{
	const char *settings = text_at(sweep->fixed_params, "set") ?: "";

	hash_bytes(hash, settings, strlen(settings));
	for (const struct axis *axis = sweep->axes;
	     axis < sweep->axes + sweep->nr_axes; axis++) {
		hash_bytes(hash, axis->param->name, strlen(axis->param->name));
		for (size_t i = 0; axis->inputs && i < axis->count; i++) {
			hash_bytes(hash, axis->inputs[i].name,
				   strlen(axis->inputs[i].name));
			hash_bytes(hash, axis->inputs[i].data.bytes,
				   axis->inputs[i].data.size);
		}
	}
}

/* Locks and parameters go by number, which the same build keeps. */
static void mix_sweep(uint64_t *hash, const struct sweep *sweep)
{
	const struct lwscale_spec *common = &sweep->common;
	const uint64_t shared[] = {
		sweep->scenario->index, sweep->repeats,
		sweep->nr_points,	common->duration_ns,
		common->warmup_ns,	common->window_ns,
		common->seed,		common->flags,
		common->mem_policy,	common->mem_node,
		sweep->auto_duration,	sweep->auto_warmup,
	};

	for (size_t i = 0; i < ARRAY_SIZE(shared); i++)
		hash_value(hash, shared[i]);
	for (size_t i = 0; i < sweep->nr_points; i++)
		for (unsigned int axis = 0; axis < sweep->nr_axes; axis++)
			hash_value(hash,
				   point_value(sweep, &sweep->points[i], axis));
}

static json_t *hash_json(uint64_t hash)
{
	return json_sprintf("%016" PRIx64, hash);
}

/* The keys are worded for the message that says which one differs. */
static json_t *identify(const struct study *study, const json_t *environment)
{
	json_t *identity = json_object(),
	       *machine = environment_select(environment, FACT_MACHINE);
	uint64_t settings = 0, cpus = 0, build = 0, host = 0;
	struct utsname system;

	for (size_t i = 0; i < study->sweep_names.count; i++) {
		const struct sweep *sweep = &study->sweeps[i];

		mix_sweep(&settings, sweep);
		mix_inputs(&settings, sweep);
		for (unsigned int cpu = 0; cpu < sweep->machine.nr_cpus; cpu++)
			hash_value(&cpus,
				   sweep->machine.order[PLACEMENT_CORES][cpu]);
	}
	hash_file(&build, "/proc/self/exe");
	if (lookup(environment, "module_version"))
		hash_file(&build, MODULE_BUILD_ID);
	uname(&system);
	/* A simulation comes out the same on any host. */
	for (const char *c = system.nodename;
	     *c && study->sweeps->backend->on_host; c++)
		hash_value(&host, (unsigned char)*c);
	put(machine, "host", hash_json(host));
	put(machine, "timing", json_string(study->sweeps->backend->timing()));

	put(identity, "another back end",
	    json_string(study->sweeps->backend->name));
	put(identity, "another build of lwscale", hash_json(build));
	put(identity, "another machine or kernel", machine);
	put(identity, "other CPUs", hash_json(cpus));
	put(identity, "another governor, turbo, SMT, clock source or CPU quota",
	    environment_select(environment, FACT_TUNING));
	put(identity, "other settings", hash_json(settings));
	return identity;
}

/* NULL at the end, or if the line is not whole. */
static json_t *read_line(FILE *file)
{
	char *line = NULL;
	size_t size = 0;
	ssize_t length = getline(&line, &size, file);
	json_t *json = NULL;

	if (length > 0 && line[length - 1] == '\n')
		json = json_loadb(line, length, 0, NULL);
	free(line);
	return json;
}

/* Takes over @json. */
static void write_line(struct study_state *state, json_t *json)
{
	if (state->file) {
		json_dumpf(json, state->file, JSON_COMPACT);
		fputc('\n', state->file);
		if (fflush(state->file) || ferror(state->file) ||
		    fdatasync(fileno(state->file))) {
			notice("cannot write %s: %s; going on without saving",
			       state->path, strerror(errno));
			fclose(state->file);
			state->file = NULL;
		}
	}
	json_decref(json);
}

static json_t *record_json(const struct figure *figure, struct bucket bucket)
{
	return json_pack("[iiiIII]", figure->counter->index, figure->lock_class,
			 figure->mode, (json_int_t)bucket.count,
			 (json_int_t)bucket.low, (json_int_t)bucket.high);
}

void study_state_save(void *context, const struct sweep *sweep,
		      const struct point *point, const struct tally *run)
{
	const struct repeat *repeat = &point->repeats[point->nr_repeats - 1];
	json_t *ops = json_array(), *records = json_array(),
	       *classes = json_array();
	struct study_state *state = context;

	for (uint64_t i = 0; i < point_value(sweep, point, AXIS_WORKERS); i++)
		append(ops, json_integer((json_int_t)repeat->worker_ops[i]));
	for (unsigned int i = 0; i < sweep->nr_classes; i++)
		append(classes, json_string(sweep->classes[i].name));
	for (size_t i = 0; i < run->count; i++) {
		const struct figure *figure = &run->figures[i];
		struct bucket whole = { .count = figure->value };

		if (!figure->histogram.nr_buckets)
			append(records, record_json(figure, whole));
		for (size_t j = 0; j < figure->histogram.nr_buckets; j++)
			append(records,
			       record_json(figure,
					   figure->histogram.buckets[j]));
	}
	write_line(state,
		   json_pack("[iiiioooO*]", (int)(sweep - state->study->sweeps),
			     (int)sweep_index_of(sweep, point),
			     point->doublings, point->redone, ops, records,
			     classes, repeat->lines));
	state->runs += !!state->file;
}

static bool restore_records(const struct sweep *sweep, json_t *records,
			    struct tally *run)
{
	json_t *item;
	size_t i;

	json_array_foreach(records, i, item) {
		const struct lwscale_describe *counter;
		int index, lock_class, mode;
		json_int_t value, low, high;
		struct lwscale_record record;

		if (json_unpack(item, "[iiiIII]", &index, &lock_class, &mode,
				&value, &low, &high))
			return false;
		counter = sweep_entry(sweep, LWSCALE_TABLE_COUNTERS, index);
		if (!counter)
			return false;
		record = (struct lwscale_record){
			.lock_class = lock_class,
			.mode = mode,
			.value = value,
			.low = low,
			.high = high,
		};
		tally_add(run, counter, &record);
	}
	return run->count;
}

static bool restore_run(struct study *study, json_t *line)
{
	int sweep_index, point_index, doublings, redone;
	json_t *ops, *records, *classes, *name;
	struct tally run = {};
	struct sweep *sweep;
	struct point *point;
	size_t at;
	bool good;

	if (json_unpack(line, "[iiiiooo]", &sweep_index, &point_index,
			&doublings, &redone, &ops, &records, &classes) ||
	    (size_t)sweep_index >= study->sweep_names.count)
		return false;
	sweep = &study->sweeps[sweep_index];
	point = sweep_any_point(sweep, point_index);
	if (!point || (unsigned int)doublings > SIM_MAX_DOUBLINGS)
		return false;
	/* They only grow at the end, so each gets the number that it had. */
	json_array_foreach(classes, at, name)
		sweep_add_class(sweep, json_string_value(name) ?: "");
	/* The runs before this one had not settled. */
	if ((unsigned int)doublings != point->doublings)
		point_drop_repeats(point);
	point->doublings = doublings;
	point->redone = redone;
	good = point->nr_repeats < sweep->repeats &&
	       json_array_size(ops) ==
		       point_value(sweep, point, AXIS_WORKERS) &&
	       restore_records(sweep, records, &run);
	if (good) {
		uint64_t *worker_ops =
			xcalloc(json_array_size(ops), sizeof(uint64_t));

		for (size_t i = 0; i < json_array_size(ops); i++)
			worker_ops[i] =
				json_integer_value(json_array_get(ops, i));
		point_add_repeat(point, sweep_seed(sweep, point->nr_repeats),
				 worker_ops, &run);
		point->repeats[point->nr_repeats - 1].lines =
			json_incref(json_array_get(line, 7));
	}
	tally_free(&run);
	return good;
}

/* Returns how much of the file is worth keeping. */
static off_t restore(struct study_state *state, json_t *identity)
{
	json_t *saved = read_line(state->file), *value, *line;
	const char *difference;
	off_t kept = 0;

	while (saved && (line = read_line(state->file))) {
		bool good;

		json_object_foreach(identity, difference, value)
			if (!json_equal(value,
					json_object_get(saved, difference)))
				die(STATUS_USAGE,
				    "%s has unfinished runs made with %s; discard them with --restart, or keep them and give --state another file",
				    state->path, difference);
		good = restore_run(state->study, line);
		json_decref(line);
		if (!good)
			break;
		state->runs++;
		kept = ftello(state->file);
	}
	json_decref(saved);
	return kept;
}

/* Root may be running this in a directory that others can write. */
static bool open_file(struct study_state *state)
{
	int fd = open(state->path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC,
		      0644);
	char magic[sizeof(MAGIC)] = "";
	struct stat file;

	if (fd < 0)
		return false;
	if (flock(fd, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK)
		die(STATUS_FAILED,
		    "another lwscale is using %s; wait for it, or give --state another file",
		    state->path);
	state->file = must(fdopen(fd, "r+"));
	if (fstat(fd, &file) || !S_ISREG(file.st_mode) ||
	    (fread(magic, 1, strlen(MAGIC), state->file) &&
	     strcmp(magic, MAGIC) != 0))
		die(STATUS_USAGE,
		    "%s is not a study's state; give --state another file",
		    state->path);
	return true;
}

char *study_state_path(const struct study *study, const struct options *command)
{
	const char *path = options_get(command, "state", NULL);
	/* The uml guest of selftests/vm/run can write only there. */
	const char *directory = getenv("LWSCALE_RESULTS");

	if (path)
		return must(strdup(path));
	return xasprintf("%s%s%s%s.lwscale-state", directory ?: "",
			 directory ? "/" : "", study->name,
			 study->quick ? "-quick" : "");
}

void study_state_open(struct study_state *state, struct study *study,
		      const struct options *command, const json_t *environment)
{
	const char *path = options_get(command, "state", NULL);
	json_t *identity;
	off_t kept = 0;

	*state = (struct study_state){ .study = study };
	state->path = study_state_path(study, command);
	if (!open_file(state)) {
		if (path || !access(state->path, F_OK))
			die(STATUS_USAGE,
			    "cannot write %s: %s; give --state another file",
			    state->path, strerror(errno));
		notice("cannot create %s, so the study cannot be resumed; try --state FILE",
		       state->path);
		return;
	}
	signal(SIGXFSZ, SIG_IGN);
	identity = identify(study, environment);
	if (!options_has(command, "restart"))
		kept = restore(state, identity);
	if (fseeko(state->file, kept, SEEK_SET) ||
	    ftruncate(fileno(state->file), kept))
		die(STATUS_FAILED, "cannot write %s: %s", state->path,
		    strerror(errno));
	if (!kept) {
		fputs(MAGIC, state->file);
		write_line(state, json_incref(identity));
	}
	json_decref(identity);
}

void study_state_close(struct study_state *state, bool done)
{
	if (!done && state->runs)
		notice("%zu runs are saved in %s; the same command goes on from there",
		       state->runs, state->path);
	else if (state->file || state->runs)
		unlink(state->path);
	if (state->file)
		fclose(state->file);
	free(state->path);
}
