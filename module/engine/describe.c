// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "engine/describe.h"
#include "engine/run.h"

void describe_backend(struct lwscale_info *info)
{
	*info = (struct lwscale_info){
		.version = LWSCALE_VERSION,
		.abi = LWSCALE_ABI,
		.isolations = host_traits.isolations,
		.default_isolation = host_traits.default_isolation,
		.max_workers = MAX_WORKERS,
		.max_duration_ns = MAX_DURATION_NS,
		.max_memory = memory_limit(),
	};
}

static int label(struct lwscale_describe *entry, const char *name,
		 const char *help)
{
	snprintf(entry->name, sizeof(entry->name), "%s", name);
	snprintf(entry->help, sizeof(entry->help), "%s", help);
	return 0;
}

static int describe_lock(struct lwscale_describe *entry, u32 index)
{
	const struct lock_kind *kind;

	if (index >= NR_LOCKS)
		return -ENOENT;
	kind = lock_kinds[array_index_nospec(index, NR_LOCKS)];
	entry->flags = kind->flags;
	entry->size = kind->size;
	return label(entry, kind->name, kind->help);
}

static int describe_scenario(struct lwscale_describe *entry, u32 index)
{
	const struct scenario *scenario = scenario_at(index);

	return scenario ? label(entry, scenario->name, scenario->help) :
			  -ENOENT;
}

static int describe_counter(struct lwscale_describe *entry, u32 index)
{
	const struct counter_info *info;

	if (index >= NR_COUNTERS)
		return -ENOENT;
	info = &counter_infos[array_index_nospec(index, NR_COUNTERS)];
	entry->type = info->type;
	entry->flags = info->flags;
	return label(entry, info->name, info->help);
}

static int describe_value(struct lwscale_describe *entry,
			  const struct param *param)
{
	entry->type = param->type;
	entry->min = param->min;
	entry->max = param->max;
	entry->initial = param->initial;
	snprintf(entry->choices, sizeof(entry->choices), "%s",
		 param->choices ?: "");
	return label(entry, param->name, param->help);
}

static int describe_param(struct lwscale_describe *entry,
			  const struct scenario *scenario, u32 index)
{
	if (!scenario || index >= scenario->nr_params)
		return -ENOENT;
	return describe_value(entry, scenario->params[array_index_nospec(
					     index, scenario->nr_params)]);
}

static int describe_tunable(struct lwscale_describe *entry, u32 id, u32 index)
{
	const struct lock_kind *kind;

	if (id >= NR_LOCKS)
		return -ENOENT;
	kind = lock_kinds[array_index_nospec(id, NR_LOCKS)];
	if (index >= kind->nr_tunables)
		return -ENOENT;
	return describe_value(
		entry,
		&kind->tunables[array_index_nospec(index, kind->nr_tunables)]);
}

static int describe_class(struct lwscale_describe *entry,
			  const struct scenario *scenario, u32 index)
{
	const struct class_info *info;

	if (!scenario || index >= scenario->nr_classes)
		return -ENOENT;
	info = &scenario->classes[array_index_nospec(index,
						     scenario->nr_classes)];
	return label(entry, info->name, info->help);
}

int describe_entry(struct lwscale_describe *entry)
{
	u32 table = entry->table, index = entry->index, owner = entry->scenario;

	*entry = (struct lwscale_describe){
		.table = table,
		.index = index,
		.scenario = owner,
	};
	switch (table) {
	case LWSCALE_TABLE_LOCKS:
		return owner ? -EINVAL : describe_lock(entry, index);
	case LWSCALE_TABLE_SCENARIOS:
		return owner ? -EINVAL : describe_scenario(entry, index);
	case LWSCALE_TABLE_COUNTERS:
		return owner ? -EINVAL : describe_counter(entry, index);
	case LWSCALE_TABLE_PARAMS:
		return describe_param(entry, scenario_at(owner), index);
	case LWSCALE_TABLE_CLASSES:
		return describe_class(entry, scenario_at(owner), index);
	case LWSCALE_TABLE_TUNABLES:
		return describe_tunable(entry, owner, index);
	default:
		return -EINVAL;
	}
}
