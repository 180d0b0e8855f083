// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Placement on two NUMA nodes, with 1, 2 and 4 threads a core. */
#include <kselftest_harness.h>

#include "userspace/cli/system/system.h"

#define NODES 2
#define CORES 4

TEST(two_numa_nodes)
{
	for (unsigned int threads = 1; threads <= 4; threads *= 2) {
		unsigned int count = CORES * threads;
		struct machine machine = {};
		char text[64];

		snprintf(text, sizeof(text), "pack:%d [numa] core:%d pu:%u",
			 NODES, CORES / NODES, threads);
		setenv("HWLOC_SYNTHETIC", text, 1);
		snprintf(text, sizeof(text), "0-%u", count - 1);
		machine_survey(&machine, text);
		ASSERT_EQ(count, machine.nr_cpus);
		EXPECT_EQ(NULL, machine_check_node(&machine, NODES - 1));

		/* The threads of a core have consecutive numbers here. */
		for (unsigned int i = 0; i < count; i++) {
			uint32_t spread = machine.order[PLACEMENT_SPREAD][i];

			EXPECT_EQ(i, machine.order[PLACEMENT_COMPACT][i]);
			EXPECT_EQ(i % CORES * threads + i / CORES,
				  machine.order[PLACEMENT_CORES][i]);
			EXPECT_EQ(i % NODES, machine_socket(&machine, spread));
			EXPECT_EQ(i / CORES, spread % threads);
		}
		machine_free(&machine);
	}
}

TEST_HARNESS_MAIN
