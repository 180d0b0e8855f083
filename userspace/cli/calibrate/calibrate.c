// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* lwscale calibrate: a machine file for the machine that it runs on. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "userspace/cli/calibrate/probes.h"
#include "userspace/cli/result/result.h"
#include "userspace/cli/stats/stats.h"
#include "userspace/cli/system/system.h"
#include "userspace/lib/cgroup.h"

/* At each distance, so that a large machine takes no longer than a small one. */
#define MAX_PAIRS 24
#define MOST_MEMORY (512ULL << 20)

static const struct option_spec specs[] = {
	{ "cpus", "LIST",
	  "the CPUs to measure and model, such as 0-3,8 (default the inherited CPU mask)",
	  0 },
	{ "output", "FILE", "where to write it (default standard output)",
	  'o' },
	{ "help", NULL, "show this", 'h' },
	{}
};

struct calibration {
	const uint32_t *cpus;
	unsigned int count;
	struct cpu_units *units; /* of each of the @cpus */
	struct cpu_pair pairs[NR_DISTANCES][MAX_PAIRS];
	unsigned int nr_pairs[NR_DISTANCES];
	enum distance nearest; /* at which there are two cores, if there are */
	FILE *file;
};

static void print_help(const struct options *options)
{
	puts("Usage: lwscale calibrate [OPTION]...\n\n"
	     "Measures this machine, which should be idle, and writes a machine file for the simulator:\n"
	     "  lwscale calibrate -o mine.ini\n"
	     "  lwscale run --backend sim --machine mine.ini\n");
	options_print_help(specs);
}

/* A fair sample of the pairs at each distance. */
static void choose_pairs(struct calibration *calibration)
{
	uint64_t seen[NR_DISTANCES] = {}, random = 1;

	for (unsigned int a = 0; a < calibration->count; a++) {
		for (unsigned int b = 0; b < a; b++) {
			enum distance d =
				units_distance(&calibration->units[a],
					       &calibration->units[b]);
			uint64_t place = seen[d]++;

			if (place < MAX_PAIRS)
				calibration->nr_pairs[d]++;
			else
				place = random_next(&random) % seen[d];
			if (place < MAX_PAIRS)
				calibration->pairs[d][place] =
					(struct cpu_pair){
						calibration->cpus[a],
						calibration->cpus[b]
					};
		}
	}
	for (int d = OTHER_SOCKET; d >= SAME_CLUSTER; d--)
		if (seen[d])
			calibration->nearest = d;
}

static double checked(double figure)
{
	if (isnan(figure))
		die(STATUS_FAILED,
		    "the machine is too busy to measure; stop its other work, or choose idle CPUs with --cpus");
	return figure;
}

/* The median over the pairs at @distance, most of which must be idle. */
static double over_pairs(const struct calibration *calibration,
			 enum distance distance,
			 double (*probe)(struct cpu_pair))
{
	unsigned int count = calibration->nr_pairs[distance], failed = 0;
	double figures[MAX_PAIRS];

	for (unsigned int i = 0; i < count; i++) {
		figures[i - failed] = probe(calibration->pairs[distance][i]);
		failed += isnan(figures[i - failed]);
		if (2 * failed > count)
			return checked(NAN);
	}
	return checked(estimate_finite(figures, count - failed).median);
}

static double print_time(FILE *file, const char *key, double ns)
{
	ns = fmax(checked(ns), 0.01);
	fprintf(file, "%s = %.*fns\n", key, ns < 1000 ? 2 : 0, ns);
	return ns;
}

static void print_shape(const struct calibration *calibration,
			hwloc_topology_t topology)
{
	struct cpu_units *units =
		topology_units(topology, calibration->cpus, calibration->count);
	struct machine_model *model = xcalloc(1, sizeof(*model));
	hwloc_bitmap_t offline = must(hwloc_bitmap_alloc());
	char *list = NULL;

	if (lws_machine_fit(model, units, calibration->count, "this machine"))
		die(STATUS_FAILED, "%s", lwscale_error());
	fprintf(calibration->file,
		"\n; From hwloc\nsockets = %u\nclusters = %u\ncores = %u\nthreads = %u\nline-size = %u\n",
		model->shape.sockets, model->shape.clusters, model->shape.cores,
		model->shape.threads, topology_line_bytes(topology));
	for (uint32_t cpu = 0; cpu < machine_cpus(&model->shape); cpu++)
		if (model->offline[cpu])
			hwloc_bitmap_set(offline, cpu);
	hwloc_bitmap_list_asprintf(&list, offline);
	if (*(char *)must(list))
		fprintf(calibration->file, "offline = %s\n", list);
	free(list);
	hwloc_bitmap_free(offline);
	free(model);
	free(units);
}

/* Returns the time of an atomic. */
static double print_instructions(const struct calibration *calibration)
{
	uint64_t spare =
		(uint64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) / 8;
	uint64_t bytes = (uint64_t)fmin(fmin(MOST_MEMORY, (double)spare),
					(double)lws_cgroup_memory_left() / 2);
	uint32_t cpu = *calibration->cpus;
	FILE *file = calibration->file;

	fprintf(file, "\n; Measured on CPU %u\n", cpu);
	probe_warm_up(cpu);
	print_time(file, "hit", probe_hit(cpu));
	print_time(file, "pause", probe_pause(cpu));
	print_time(file, "clock", probe_clock(cpu));
	print_time(file, "memory", probe_memory(cpu, bytes));
	print_time(file, "slice", probe_slice(cpu));
	fprintf(file, "llsc = %s\n", probe_llsc() ? "yes" : "no");
	return print_time(file, "atomic", probe_atomic(cpu));
}

/* The CPUs are in compact order, so a core's threads stand together. */
static void print_smt_speedup(const struct calibration *calibration)
{
	unsigned int first = 0, most = 1;

	for (unsigned int start = 0, end = 1; end <= calibration->count;
	     end++) {
		if (units_distance(&calibration->units[start],
				   &calibration->units[end - 1]) != SAME_CORE)
			start = end - 1;
		if (end - start > most) {
			first = start;
			most = end - start;
		}
	}
	if (most > 1)
		fprintf(calibration->file, "smt-speedup = %.2f\n",
			fmin(fmax(checked(probe_smt_speedup(calibration->cpus +
								    first,
							    most)),
				  1),
			     most));
}

static void print_lines(const struct calibration *calibration, double atomic)
{
	enum distance nearest = calibration->nearest;
	double transfer[NR_DISTANCES], tenure, visit;
	FILE *file = calibration->file;

	fputs("\n; Medians over pairs of CPUs\n", file);
	for (int d = NR_DISTANCES - 1; d >= 0; d--)
		if (calibration->nr_pairs[d])
			transfer[d] = print_time(file, lws_distance_keys[d],
						 over_pairs(calibration, d,
							    probe_transfer));
	/* The first atomic of a visit has spent most of its time before the line comes. */
	tenure =
		(over_pairs(calibration, nearest, probe_visit_atomics) - 0.75) *
		atomic;
	visit = over_pairs(calibration, nearest, probe_visit_time);
	print_time(file, "tenure", tenure);
	fprintf(file, "occupancy = %.2f\n",
		fmin(fmax((visit - tenure) / transfer[nearest], 0.1), 2));
	print_smt_speedup(calibration);
}

/* The model adds these up, so each is what its probe took beyond those before. */
static void print_wakeups(const struct calibration *calibration)
{
	enum distance nearest = calibration->nearest;
	FILE *file = calibration->file;
	double sum;

	sum = print_time(file, "context-switch",
			 probe_context_switch(*calibration->cpus));
	sum += print_time(file, "wake-call",
			  over_pairs(calibration, nearest, probe_wake_call));
	sum += print_time(file, "wake-latency",
			  over_pairs(calibration, nearest, probe_wake_time) -
				  sum);
	print_time(file, "idle-exit",
		   over_pairs(calibration, nearest, probe_deep_wake_time) -
			   sum);
}

static void print_head(FILE *file, const struct machine *machine, char **argv)
{
	json_t *facts = environment_json(machine->topology, NULL, argv);
	char *title = clean_text(string_at(facts, "cpu"), 56);
	bool is_virtual = json_is_true(lookup(facts, "hypervisor"));

	/* That would start a comment. */
	for (char *c = title; (c = strchr(c, ';'));)
		*c = ',';
	fprintf(file,
		CALIBRATED_MARK " on %s. What it does not set is the base's.\n"
				"[machine]\ntitle = %s%s\nbase = %s\n",
		string_at(facts, "date"), text_printf("%s", title).s,
		is_virtual ? ", a virtual machine" : "", LWS_DEFAULT_MACHINE);
	if (is_virtual)
		notice("this is a virtual machine, "
		       "so its costs hold only until the hypervisor moves its CPUs");
	free(title);
	json_decref(facts);
}

static void check_machine(const struct machine *machine)
{
	if (environment_guest() ||
	    strcmp(environment_timing(), "measured") != 0)
		die(STATUS_FAILED,
		    "this is an emulated machine or User-mode Linux, whose costs are not a real one's; run this on the host");
	if (machine->nr_cpus < 2)
		die(STATUS_USAGE,
		    "it takes two CPUs to measure a transfer, and there is only CPU %u to use",
		    *machine->order[PLACEMENT_COMPACT]);
}

/* It may be all that is left of a machine that was only borrowed. */
static void refuse_to_replace(const char *path)
{
	struct stat file;

	if (path && !stat(path, &file) && S_ISREG(file.st_mode) && file.st_size)
		die(STATUS_USAGE,
		    "%s exists; give another name, or delete it first", path);
}

static enum status calibrate(const struct options *options, char **argv)
{
	struct calibration calibration = {};
	struct machine machine = {};
	struct output output;
	size_t size = 0;
	char *text = NULL;
	bool written;

	die_if(NULL,
	       machine_survey(&machine, options_get(options, "cpus", NULL)));
	check_machine(&machine);
	output_open(&output, options_get(options, "output", NULL),
		    CONTENT_OTHER, &(struct names){});
	refuse_to_replace(options_get(options, "output", NULL));
	calibration.cpus = machine.order[PLACEMENT_COMPACT];
	calibration.count = machine.nr_cpus;
	calibration.units = topology_units(machine.topology, calibration.cpus,
					   calibration.count);
	calibration.file = must(open_memstream(&text, &size));
	choose_pairs(&calibration);

	print_head(calibration.file, &machine, argv);
	print_shape(&calibration, machine.topology);
	print_lines(&calibration, print_instructions(&calibration));
	print_wakeups(&calibration);
	fclose(calibration.file);
	written = output_write(&output, text, size);

	free(text);
	free(calibration.units);
	machine_free(&machine);
	return written ? STATUS_DONE : STATUS_FAILED;
}

const struct subcommand calibrate_subcommand = {
	.specs = specs,
	.check_first = true,
	.print_help = print_help,
	.run = calibrate,
};
