// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Fitting real CPUs, whose groups may be uneven, into the model's regular shape. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "userspace/common/error.h"
#include "userspace/sim/machine/machine.h"

static int compare_units(const void *left, const void *right)
{
	const struct cpu_units *a = left, *b = right;

	for (int d = OTHER_SOCKET - 1; d >= 0; d--)
		if (a->of[d] != b->of[d])
			return a->of[d] < b->of[d] ? -1 : 1;
	return 0;
}

/* Moves @place, which counts threads, cores, clusters and sockets, on to the CPU @index. */
static void advance(uint32_t *place, const struct cpu_units *cpus,
		    unsigned int index)
{
	enum distance d =
		index ? units_distance(&cpus[index - 1], &cpus[index]) :
			NR_DISTANCES;

	memset(place, 0, d * sizeof(*place));
	if (index)
		place[d]++;
}

int lws_machine_fit(struct machine_model *model, struct cpu_units *cpus,
		    unsigned int count, const char *path)
{
	uint32_t place[NR_DISTANCES], most[NR_DISTANCES] = {};

	qsort(cpus, count, sizeof(*cpus), compare_units);
	for (unsigned int i = 0; i < count; i++) {
		advance(place, cpus, i);
		for (int d = 0; d < NR_DISTANCES; d++)
			if (place[d] >= most[d])
				most[d] = place[d] + 1;
	}
	if (1.0 * most[0] * most[1] * most[2] * most[3] > MACHINE_MAX_CPUS)
		return lws_fail(
			-EINVAL,
			"%s: its CPUs need a shape of %u x %u x %u x %u, and the model has room for %d; write a machine file",
			path, most[3], most[2], most[1], most[0],
			MACHINE_MAX_CPUS);

	model->shape.threads = most[SAME_CORE];
	model->shape.cores = most[SAME_CLUSTER];
	model->shape.clusters = most[SAME_SOCKET];
	model->shape.sockets = most[OTHER_SOCKET];
	for (uint32_t cpu = 0; cpu < MACHINE_MAX_CPUS; cpu++)
		model->offline[cpu] = cpu < machine_cpus(&model->shape);
	for (unsigned int i = 0; i < count; i++) {
		uint32_t cpu = 0;

		advance(place, cpus, i);
		for (int d = NR_DISTANCES - 1; d >= 0; d--)
			cpu = cpu * most[d] + place[d];
		model->offline[cpu] = false;
	}
	return 0;
}
