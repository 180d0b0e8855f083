// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Finding a machine's shape in its latencies: first the threads of each core, and
 * then, from the mean latencies between cores, the clusters and the sockets.
 *
 * For both, line the items up as Prim's algorithm does: next comes the one nearest
 * to any that is in line, and that latency is its link. Whatever their numbers were,
 * the members of a group now stand together, and a long link starts the next
 * group. A link is the least of many latencies, and noise mostly adds to them, so
 * the links fall into tiers with clear gaps between.
 */
#include <errno.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "userspace/common/error.h"
#include "userspace/sim/machine/input.h"

#define GAP 1.5 /* from one tier's longest link to the next one's shortest */
#define MAX_TIERS 64 /* the latencies that a matrix may have span fewer gaps */

/* Only the latency tells threads from cores. */
#define MAX_THREADS 8
#define THREADS_BELOW_NS 15
#define TWO_THREADS_BELOW_NS 25
/* And nothing tells clusters from sockets. These are the rules of thumb. */
#define MAX_LIKELY_SOCKETS 4
#define SOCKETS_FROM_NS 60
#define CORES_OF_SOCKETS_FROM_NS 25
#define BEYOND_HOME_FROM_NS 100
/* Memory is taken to be as far away as the farthest CPU, or this far. */
#define LEAST_MEMORY_NS 100

struct place {
	unsigned int item;
	double link;
};

/* CPUs or cores, in line. */
struct line {
	unsigned int count;
	struct place *places;
	struct tier {
		double longest; /* of its links */
		double gap; /* to the next tier */
	} tiers[MAX_TIERS];
	unsigned int nr_tiers;
};

struct survey {
	const double *triangle;
	unsigned int cpus;
	struct cpu_units *units; /* by CPU */
	unsigned int *groups; /* by item of the line */
	double *scratch; /* with room for the whole triangle */
	struct line line;
};

static int compare(const void *a, const void *b)
{
	double x = *(const double *)a, y = *(const double *)b;

	return (x > y) - (x < y);
}

static void line_up(struct line *line, const double *triangle,
		    unsigned int count)
{
	struct place *places = line->places;

	line->count = count;
	for (unsigned int i = 0; i < count; i++)
		places[i] = (struct place){ i, INFINITY };
	for (unsigned int next = 1; next < count; next++) {
		unsigned int nearest = next, last = places[next - 1].item;
		struct place displaced;

		for (unsigned int i = next; i < count; i++) {
			places[i].link = fmin(
				places[i].link,
				triangle[matrix_index(last, places[i].item)]);
			if (places[i].link < places[nearest].link)
				nearest = i;
		}
		displaced = places[next];
		places[next] = places[nearest];
		places[nearest] = displaced;
	}
}

/* Sorts the links in @scratch. */
static void find_tiers(struct line *line, double *scratch)
{
	unsigned int count = line->count - 1;

	for (unsigned int i = 0; i < count; i++)
		scratch[i] = line->places[i + 1].link;
	qsort(scratch, count, sizeof(*scratch), compare);
	line->nr_tiers = 0;
	for (unsigned int i = 0; i < count; i++) {
		double gap = i + 1 < count ? scratch[i + 1] / scratch[i] :
					     INFINITY;

		if (gap >= GAP)
			line->tiers[line->nr_tiers++] =
				(struct tier){ scratch[i], gap };
	}
}

/* Merges the tiers that differ least, until @count are left. */
static void merge_tiers(struct line *line, unsigned int count)
{
	struct tier *tiers = line->tiers;

	while (line->nr_tiers > count) {
		unsigned int least = 0;

		for (unsigned int i = 0; i < line->nr_tiers; i++)
			if (tiers[i].gap < tiers[least].gap)
				least = i;
		memmove(tiers + least, tiers + least + 1,
			(--line->nr_tiers - least) * sizeof(*tiers));
	}
}

/* Numbers the groups whose links are at most @longest. Returns the size of the largest. */
static unsigned int find_groups(struct survey *survey, double longest)
{
	const struct line *line = &survey->line;
	unsigned int group = 0, size = 0, largest = 0;

	for (unsigned int i = 0; i < line->count; i++) {
		if (i && line->places[i].link > longest) {
			group++;
			size = 0;
		}
		survey->groups[line->places[i].item] = group;
		if (++size > largest)
			largest = size;
	}
	return largest;
}

static bool is_alone(const struct survey *survey, unsigned int cpu)
{
	for (unsigned int other = 0; other < survey->cpus; other++)
		if (other != cpu &&
		    survey->groups[other] == survey->groups[cpu])
			return false;
	return true;
}

/* A coarse clock can put some pairs of threads in a later tier, among the closest cores. */
static void pair_lone_threads(struct survey *survey)
{
	for (unsigned int a = 0; a < survey->cpus; a++) {
		for (unsigned int b = 0; b < a; b++) {
			if (survey->triangle[matrix_index(a, b)] >=
			    THREADS_BELOW_NS)
				continue;
			if (is_alone(survey, a) && is_alone(survey, b))
				survey->groups[a] = survey->groups[b];
		}
	}
}

/* Returns how many cores there are, which it numbers from 0. */
static unsigned int find_cores(struct survey *survey)
{
	struct line *line = &survey->line;
	unsigned int size, cores = 0;
	double longest;

	line_up(line, survey->triangle, survey->cpus);
	find_tiers(line, survey->scratch);
	longest = line->tiers[0].longest;
	size = find_groups(survey, longest);
	if (size > MAX_THREADS ||
	    (line->nr_tiers < NR_DISTANCES &&
	     longest >= (size == 2 ? TWO_THREADS_BELOW_NS : THREADS_BELOW_NS)))
		find_groups(survey, 0);
	else if (size == 2)
		pair_lone_threads(survey);

	for (unsigned int cpu = 0; cpu < survey->cpus; cpu++) {
		unsigned int first = 0;

		while (survey->groups[first] != survey->groups[cpu])
			first++;
		survey->units[cpu].of[SAME_CORE] =
			first == cpu ? cores++ :
				       survey->units[first].of[SAME_CORE];
	}
	return cores;
}

/* Leaves the mean latencies between the cores in the scratch space. */
static void average_cores(struct survey *survey, unsigned int cores)
{
	unsigned int *threads = survey->groups;

	memset(threads, 0, cores * sizeof(*threads));
	memset(survey->scratch, 0, matrix_index(cores, 0) * sizeof(double));
	for (unsigned int cpu = 0; cpu < survey->cpus; cpu++)
		threads[survey->units[cpu].of[SAME_CORE]]++;
	for (unsigned int i = 0; i < survey->cpus; i++) {
		for (unsigned int j = 0; j < i; j++) {
			unsigned int a = survey->units[i].of[SAME_CORE],
				     b = survey->units[j].of[SAME_CORE];

			if (a != b)
				survey->scratch[matrix_index(a, b)] +=
					survey->triangle[matrix_index(i, j)] /
					threads[a] / threads[b];
		}
	}
}

/* With one tier of cores, or two, all are taken to be in one socket for now. */
static void group_cores(struct survey *survey, unsigned int cores)
{
	struct line *line = &survey->line;

	average_cores(survey, cores);
	line_up(line, survey->scratch, cores);
	find_tiers(line, survey->scratch);
	merge_tiers(line, NR_DISTANCES - 1);
	for (unsigned int tier = 0; tier + 1 < line->nr_tiers; tier++) {
		find_groups(survey, line->tiers[tier].longest);
		for (unsigned int cpu = 0; cpu < survey->cpus; cpu++) {
			unsigned int *of = survey->units[cpu].of;

			of[SAME_CLUSTER + tier] = survey->groups[of[SAME_CORE]];
		}
	}
}

static unsigned int cpus_with(const struct survey *survey, unsigned int cpu,
			      enum distance unit)
{
	unsigned int count = 0;

	for (unsigned int other = 0; other < survey->cpus; other++)
		count += survey->units[other].of[unit] ==
			 survey->units[cpu].of[unit];
	return count;
}

static unsigned int count_units(const struct survey *survey, enum distance unit)
{
	unsigned int count = 0;

	for (unsigned int cpu = 0; cpu < survey->cpus; cpu++)
		if (survey->units[cpu].of[unit] >= count)
			count = survey->units[cpu].of[unit] + 1;
	return count;
}

/* A few lone threads in a complete cluster are siblings whose measurement was disturbed. */
static void pair_disturbed_threads(struct survey *survey)
{
	unsigned int clusters = count_units(survey, SAME_CLUSTER), count = 0;
	unsigned int *lone = survey->groups;

	for (unsigned int cpu = 0; cpu < survey->cpus; cpu++)
		if (cpus_with(survey, cpu, SAME_CORE) == 1)
			lone[count++] = cpu;
	for (unsigned int i = 0; 8 * count <= survey->cpus && i < count; i++) {
		for (unsigned int j = 0; j < i; j++) {
			struct cpu_units *a = &survey->units[lone[i]],
					 *b = &survey->units[lone[j]];

			if (units_distance(a, b) == SAME_CLUSTER &&
			    cpus_with(survey, lone[i], SAME_CORE) == 1 &&
			    cpus_with(survey, lone[j], SAME_CORE) == 1 &&
			    cpus_with(survey, lone[i], SAME_CLUSTER) *
					    clusters ==
				    survey->cpus)
				*a = *b;
		}
	}
}

/* Of the pairs at this @distance; 0 if there are none. */
static double median(const struct survey *survey, enum distance distance)
{
	double *sample = survey->scratch;
	size_t count = 0;

	for (unsigned int a = 0; a < survey->cpus; a++)
		for (unsigned int b = 0; b < a; b++)
			if (units_distance(&survey->units[a],
					   &survey->units[b]) == distance)
				sample[count++] =
					survey->triangle[matrix_index(a, b)];
	if (!count)
		return 0;
	qsort(sample, count, sizeof(*sample), compare);
	return (sample[(count - 1) / 2] + sample[count / 2]) / 2;
}

/* Either way the groups are as far apart, so a file can correct this by the counts alone. */
static void guess_sockets(struct survey *survey, struct machine_model *model)
{
	unsigned int groups = count_units(survey, SAME_CLUSTER);
	double *transfer = model->transfer;
	bool sockets = groups <= MAX_LIKELY_SOCKETS &&
		       transfer[SAME_SOCKET] >= SOCKETS_FROM_NS &&
		       transfer[SAME_CLUSTER] >= CORES_OF_SOCKETS_FROM_NS;

	transfer[OTHER_SOCKET] = transfer[SAME_SOCKET];
	for (unsigned int cpu = 0; sockets && cpu < survey->cpus; cpu++)
		survey->units[cpu].of[SAME_SOCKET] =
			survey->units[cpu].of[SAME_CLUSTER];
	lws_machine_note(
		model,
		"That its %u groups of cores are %s is a guess, which latencies cannot settle. If they are %s, write a machine file with this base, sockets = %u and clusters = %u.",
		groups, sockets ? "sockets" : "clusters of one socket",
		sockets ? "clusters of one socket" : "sockets",
		sockets ? 1 : groups, sockets ? groups : 1);
}

/*
 * On EPYC, a line that leaves its cluster goes by way of its memory's socket.
 * So only that socket shows as a group: the others' clusters are as far from
 * each other as from it. Clusters are numbered along the line, so those of one
 * socket have consecutive numbers.
 */
static void regroup_beyond_home(struct survey *survey,
				struct machine_model *model)
{
	unsigned int clusters = count_units(survey, SAME_CLUSTER);
	unsigned int size = clusters - count_units(survey, SAME_SOCKET) + 1;
	unsigned int first = clusters, home = 0;

	/* A cluster's number is ahead of its socket's by the clusters that shared one before. */
	for (unsigned int cpu = 0; cpu < survey->cpus; cpu++) {
		const unsigned int *of = survey->units[cpu].of;

		if (of[SAME_CLUSTER] > of[SAME_SOCKET] &&
		    of[SAME_SOCKET] < first)
			first = of[SAME_SOCKET];
	}
	for (unsigned int cpu = 0; cpu < survey->cpus; cpu++)
		home |= survey->units[cpu].of[SAME_SOCKET] == first &&
			survey->units[cpu].of[SAME_CLUSTER] == first + size - 1;
	if (!home || clusters % size ||
	    model->transfer[OTHER_SOCKET] < BEYOND_HOME_FROM_NS)
		return;

	for (unsigned int cpu = 0; cpu < survey->cpus; cpu++) {
		unsigned int *of = survey->units[cpu].of;

		of[SAME_SOCKET] =
			(of[SAME_CLUSTER] + clusters - first) % clusters / size;
	}
	lws_machine_note(
		model,
		"Only one socket shows in the latencies, as on EPYC. That the other clusters form sockets like it is a guess.");
}

static void note_misfits(const struct survey *survey,
			 struct machine_model *model)
{
	size_t misfits = 0, pairs = matrix_index(survey->cpus, 0);

	for (unsigned int a = 0; a < survey->cpus; a++) {
		for (unsigned int b = 0; b < a; b++) {
			enum distance d = units_distance(&survey->units[a],
							 &survey->units[b]);
			double ratio = survey->triangle[matrix_index(a, b)] /
				       model->transfer[d];

			misfits += ratio > GAP || ratio < 1 / GAP;
		}
	}
	if (20 * misfits > pairs)
		snprintf(model->misfits, sizeof(model->misfits),
			 "These costs are off by a factor of over %g for %.0f%% of the measured pairs.",
			 GAP, 100.0 * (double)misfits / (double)pairs);
}

/* A file based on this one may add distances. Keep those in order. */
static void set_costs(const struct survey *survey, struct machine_model *model)
{
	double measured[NR_DISTANCES], *transfer = model->transfer;

	model->memory = LEAST_MEMORY_NS;
	for (int d = 0; d < NR_DISTANCES; d++) {
		measured[d] = median(survey, d);
		model->memory = fmax(model->memory, measured[d]);
	}
	transfer[SAME_CLUSTER] =
		measured[SAME_CLUSTER] ?:
			fmax(transfer[SAME_CLUSTER], measured[SAME_CORE]);
	transfer[SAME_CORE] =
		measured[SAME_CORE] ?:
			fmin(transfer[SAME_CORE], transfer[SAME_CLUSTER]);
	transfer[SAME_SOCKET] = measured[SAME_SOCKET] ?: transfer[SAME_CLUSTER];
	transfer[OTHER_SOCKET] =
		measured[OTHER_SOCKET] ?:
			fmax(transfer[OTHER_SOCKET], transfer[SAME_SOCKET]);
}

static int describe(struct survey *survey, const char *path,
		    struct machine_model *model)
{
	int err;

	group_cores(survey, find_cores(survey));
	pair_disturbed_threads(survey);
	set_costs(survey, model);
	if (survey->line.nr_tiers == 2)
		guess_sockets(survey, model);
	else if (survey->line.nr_tiers == 3)
		regroup_beyond_home(survey, model);
	note_misfits(survey, model);
	snprintf(model->shape.help, sizeof(model->shape.help),
		 "inferred from the latencies between %u CPUs", survey->cpus);
	err = lws_machine_fit(model, survey->units, survey->cpus, path);
	for (int d = 0; d < NR_DISTANCES; d++)
		model->is_own[d] = machine_count(&model->shape, d) > 1;
	return err;
}

int lws_matrix_infer(const char *path, const double *triangle,
		     unsigned int cpus, struct machine_model *model)
{
	struct survey survey = {
		.triangle = triangle,
		.cpus = cpus,
		.units = calloc(cpus, sizeof(*survey.units)),
		.groups = calloc(cpus, sizeof(*survey.groups)),
		.scratch = calloc(matrix_index(cpus, 0), sizeof(double)),
		.line.places = calloc(cpus, sizeof(struct place)),
	};
	int err = survey.units && survey.groups && survey.scratch &&
				  survey.line.places ?
			  describe(&survey, path, model) :
			  lws_fail_errno(-ENOMEM, "read the matrix");

	free(survey.line.places);
	free(survey.scratch);
	free(survey.groups);
	free(survey.units);
	return err;
}
