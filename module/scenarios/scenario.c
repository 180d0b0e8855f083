// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "scenarios/scenario.h"

#define ENTRY(name) &name##_scenario,
static const struct scenario *const scenarios[] = { ALL_SCENARIOS(ENTRY) };

const struct scenario *scenario_at(u32 index)
{
	if (index >= ARRAY_SIZE(scenarios))
		return NULL;
	return scenarios[array_index_nospec(index, ARRAY_SIZE(scenarios))];
}
