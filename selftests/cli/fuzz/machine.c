// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The input is read as a machine file, and as a latency matrix. */
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "harness.h"
#include "userspace/common/text.h"
#include "userspace/sim/machine/machine.h"

WRAP(lws_read_file);

static const char *bytes;
static size_t nr_bytes;

/* Every file has the input in it, so a base reaches no real one. */
char *__wrap_lws_read_file(const char *path, size_t limit, size_t *size)
{
	*size = nr_bytes;
	return memcpy(calloc(nr_bytes + 1, 1), bytes, nr_bytes);
}

static void try_machine(const char *path)
{
	struct machine_model model;
	const struct lwscale_machine *shape = &model.shape;
	int err = lws_machine_load(path, NULL, &model);
	uint64_t cpus;

	if (err) {
		REQUIRE(err == -EINVAL);
		REQUIRE(!strncmp(lwscale_error(), path, strlen(path)));
		return;
	}
	cpus = (uint64_t)shape->sockets * shape->clusters * shape->cores *
	       shape->threads;
	REQUIRE(cpus >= 1 && cpus <= MACHINE_MAX_CPUS);
	REQUIRE(*shape->help && model.hit > 0 && model.slice > 0);
	for (int i = 0; i < NR_DISTANCES; i++)
		REQUIRE(isfinite(model.transfer[i]) && model.transfer[i] >= 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	bytes = (const char *)data;
	nr_bytes = size;
	try_machine("fuzz.ini");
	try_machine("fuzz.csv");
	return 0;
}
