// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Finding a machine's shape in its latencies.
 *
 * Line the CPUs up as Prim's algorithm does: next comes the one nearest to any
 * that is in line, and that latency is its link. Whatever their numbers were,
 * the CPUs of a core, a cluster or a socket now stand together, and a long link
 * starts the next group. A link is the least of many latencies, and noise
 * mostly adds to them, so the links fall into tiers with clear gaps between.
 */
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "userspace/common/error.h"
#include "userspace/sim/machine/input.h"

#define GAP 1.5 /* from one tier's longest link to the next one's shortest */
#define MAX_TIERS 16 /* each at least halves the number of groups */

/* Only the latency tells threads from cores, and clusters from sockets. */
#define MAX_THREADS 8
#define THREADS_BELOW_NS 15
#define TWO_THREADS_BELOW_NS 25
#define SOCKETS_FROM_NS 100

struct place {
	unsigned int cpu;
	double link;
};

struct tier {
	double longest; /* of its links */
	double gap; /* to the next tier */
	unsigned int size; /* of its groups, in CPUs */
};

struct groups {
	unsigned int count;
	unsigned int least, most; /* CPUs in one */
	unsigned int largest; /* where it starts in the line */
};

struct survey {
	const char *path;
	const double *triangle;
	unsigned int cpus;
	struct place *line;
	double *scratch; /* with room for the whole triangle */
	struct tier tiers[MAX_TIERS];
	unsigned int nr_tiers;
	struct groups home; /* if only one socket shows */
	bool ignored_pairs;
};

static double latency(const struct survey *survey, unsigned int i,
		      unsigned int j)
{
	return survey->triangle[matrix_index(survey->line[i].cpu,
					     survey->line[j].cpu)];
}

static int compare(const void *a, const void *b)
{
	double x = *(const double *)a, y = *(const double *)b;

	return (x > y) - (x < y);
}

static void line_up(struct survey *survey)
{
	struct place *line = survey->line;

	for (unsigned int i = 0; i < survey->cpus; i++)
		line[i] = (struct place){ i, INFINITY };
	for (unsigned int next = 1; next < survey->cpus; next++) {
		struct place displaced;
		unsigned int nearest = next;

		for (unsigned int i = next; i < survey->cpus; i++) {
			line[i].link = fmin(line[i].link,
					    latency(survey, next - 1, i));
			if (line[i].link < line[nearest].link)
				nearest = i;
		}
		displaced = line[next];
		line[next] = line[nearest];
		line[nearest] = displaced;
	}
}

static struct groups count_groups(const struct survey *survey, double longest)
{
	struct groups groups = { .least = survey->cpus };

	for (unsigned int start = 0, i = 1; i <= survey->cpus; i++) {
		unsigned int size = i - start;

		if (i < survey->cpus && survey->line[i].link <= longest)
			continue;
		if (size < groups.least)
			groups.least = size;
		if (size > groups.most) {
			groups.most = size;
			groups.largest = start;
		}
		groups.count++;
		start = i;
	}
	return groups;
}

/*
 * On EPYC, a line that leaves its cluster goes by way of its memory's socket.
 * So only that socket shows as a group: the others' clusters are as far from
 * each other as from it.
 */
static bool only_home_shows(const struct survey *survey,
			    const struct groups *groups, double next_link)
{
	unsigned int cluster =
		survey->nr_tiers ? survey->tiers[survey->nr_tiers - 1].size : 0;

	return cluster > 2 && next_link >= SOCKETS_FROM_NS &&
	       survey->cpus % groups->most == 0 &&
	       groups->count == 1 + (survey->cpus - groups->most) / cluster;
}

/* Adds the tier whose links are at most @longest, if its groups are even. */
static int add_tier(struct survey *survey, double longest, double gap)
{
	struct groups groups = count_groups(survey, longest);
	unsigned int most = groups.most;

	if (groups.least != most && most > 2) {
		if (survey->home.most ||
		    !only_home_shows(survey, &groups, longest * gap))
			return lws_fail(
				-EINVAL,
				"%s: the CPUs within %.0f ns of each other form groups of %u to %u, and the model needs equal ones; measure equal groups on an idle machine, or write a machine file",
				survey->path, ceil(longest), groups.least,
				most);
		survey->home = groups;
	} else if (survey->home.most && groups.count > 1) {
		return 0; /* what lies beyond home is all remote */
	}
	if (most == 2) {
		unsigned int alone = 2 * groups.count - survey->cpus;

		/* A few threads alone are noise; many are cores of another kind. */
		survey->ignored_pairs = 8 * alone > survey->cpus;
		survey->nr_tiers = 0;
		if (survey->ignored_pairs)
			return 0;
	} else if (survey->nr_tiers && most % survey->tiers[0].size) {
		survey->ignored_pairs = true;
		survey->nr_tiers = 0;
	}
	survey->tiers[survey->nr_tiers++] = (struct tier){ longest, gap, most };
	return 0;
}

static int find_tiers(struct survey *survey)
{
	unsigned int count = survey->cpus - 1;
	double *links = survey->scratch;
	int err = 0;

	for (unsigned int i = 0; i < count; i++)
		links[i] = survey->line[i + 1].link;
	qsort(links, count, sizeof(*links), compare);
	for (unsigned int i = 0; !err && i < count; i++) {
		double gap = i + 1 < count ? links[i + 1] / links[i] : INFINITY;

		if (gap >= GAP)
			err = add_tier(survey, links[i], gap);
	}
	return err;
}

/* Merges the tiers that differ least, from @first on, until @count are left. */
static void merge_tiers(struct survey *survey, unsigned int first,
			unsigned int count)
{
	struct tier *tiers = survey->tiers;

	while (survey->nr_tiers > first + count) {
		unsigned int least = first;

		for (unsigned int i = first; i < survey->nr_tiers; i++)
			if (tiers[i].gap < tiers[least].gap)
				least = i;
		memmove(tiers + least, tiers + least + 1,
			(--survey->nr_tiers - least) * sizeof(*tiers));
	}
}

static bool at_home(const struct survey *survey, unsigned int place)
{
	return place - survey->home.largest < survey->home.most;
}

/* Of the pairs that are in one group of tier @index, and of no lower tier. */
static double median(const struct survey *survey, unsigned int index)
{
	double below = index ? survey->tiers[index - 1].longest : 0;
	double *sample = survey->scratch;
	bool from_home = survey->home.most && index + 1 == survey->nr_tiers;
	size_t count = 0;

	for (unsigned int i = 0; i < survey->cpus; i++) {
		double link = 0;

		for (unsigned int j = i + 1; j < survey->cpus; j++) {
			link = fmax(link, survey->line[j].link);
			if (link > survey->tiers[index].longest)
				break;
			if (link > below && (!from_home || at_home(survey, i) ||
					     at_home(survey, j)))
				sample[count++] = latency(survey, i, j);
		}
	}
	qsort(sample, count, sizeof(*sample), compare);
	return (sample[(count - 1) / 2] + sample[count / 2]) / 2;
}

static bool has_threads(const struct survey *survey)
{
	unsigned int size = survey->tiers[0].size;

	if (size > MAX_THREADS)
		return false;
	return survey->nr_tiers >= NR_DISTANCES ||
	       median(survey, 0) <
		       (size == 2 ? TWO_THREADS_BELOW_NS : THREADS_BELOW_NS);
}

static void describe(struct survey *survey, struct machine_model *model)
{
	uint32_t *counts[NR_DISTANCES] = { &model->shape.threads,
					   &model->shape.cores,
					   &model->shape.clusters,
					   &model->shape.sockets };
	enum distance distance = has_threads(survey) ? SAME_CORE : SAME_CLUSTER;
	double *transfer = model->transfer;
	unsigned int inner = 1;

	merge_tiers(survey, distance == SAME_CORE, NR_DISTANCES - 1);
	for (unsigned int i = 0; i < NR_DISTANCES; i++)
		*counts[i] = 1;
	for (unsigned int i = 0; i < survey->nr_tiers; i++, distance++) {
		double ns = median(survey, i);

		if (i + 1 == survey->nr_tiers && distance == SAME_SOCKET &&
		    ns >= SOCKETS_FROM_NS)
			distance = OTHER_SOCKET;
		transfer[distance] = ns;
		*counts[distance] = survey->tiers[i].size / inner;
		inner = survey->tiers[i].size;
	}

	/* A file based on this one may add distances. Keep those in order. */
	if (model->shape.cores == 1)
		transfer[SAME_CLUSTER] =
			fmax(transfer[SAME_CLUSTER], transfer[SAME_CORE]);
	if (model->shape.threads == 1)
		transfer[SAME_CORE] =
			fmin(transfer[SAME_CORE], transfer[SAME_CLUSTER]);
	if (model->shape.clusters == 1)
		transfer[SAME_SOCKET] = transfer[SAME_CLUSTER];
	if (model->shape.sockets == 1)
		transfer[OTHER_SOCKET] =
			fmax(transfer[OTHER_SOCKET], transfer[SAME_SOCKET]);
	snprintf(model->shape.help, sizeof(model->shape.help),
		 "inferred from the latencies between %u CPUs%s", survey->cpus,
		 survey->ignored_pairs ?
			 "; only some have a sibling, so each counts as a core" :
			 "");
}

int lws_matrix_infer(const char *path, const double *triangle,
		     unsigned int cpus, struct machine_model *model)
{
	struct survey survey = {
		.path = path,
		.triangle = triangle,
		.cpus = cpus,
		.line = calloc(cpus, sizeof(*survey.line)),
		.scratch = calloc(matrix_index(cpus, 0), sizeof(double)),
	};
	int err;

	if (survey.line && survey.scratch) {
		line_up(&survey);
		err = find_tiers(&survey);
		if (!err)
			describe(&survey, model);
	} else {
		err = lws_fail_errno(-ENOMEM, "read the matrix");
	}
	free(survey.scratch);
	free(survey.line);
	return err;
}
