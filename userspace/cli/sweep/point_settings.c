// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "userspace/cli/sweep/internal.h"

static json_t *mem_node_json(const struct lwscale_spec *spec)
{
	if (spec->mem_policy == LWSCALE_MEM_BIND)
		return json_count(spec->mem_node);
	if (spec->mem_policy == LWSCALE_MEM_INTERLEAVE)
		return json_string("interleave");
	return json_null();
}

static json_t *axis_json(const struct sweep *sweep, const struct point *point,
			 unsigned int axis)
{
	if (sweep->axes[axis].param->type == LWSCALE_PARAM_DATA) {
		const struct input *input =
			point_input(sweep, point,
				    sweep->axes[axis].param->name);

		return input ? quoted_json(input->name) : json_null();
	}
	return param_json(sweep->lws, sweep->axes[axis].param,
			  point_value(sweep, point, axis));
}

/* All that the point's locks have: those that were given, and the others' defaults. */
static json_t *tunables_json(const struct sweep *sweep,
			     const struct point *point,
			     const struct lwscale_spec *spec)
{
	json_t *json = json_object();
	struct names names = {};

	catalog_add_tunables(sweep->lws, &names);
	for (size_t i = 0; i < names.count; i++) {
		const struct lwscale_describe *tunable =
			point_tunable(sweep, point, names.words[i]);

		if (tunable)
			put(json, param_key(tunable).s,
			    param_json(sweep->lws, tunable,
				       spec_value(spec, tunable->name,
						  tunable->initial)));
	}
	names_free(&names);
	return json;
}

json_t *param_types_json(const struct sweep *sweep)
{
	const struct lwscale_describe *param;
	json_t *types = json_object();

	for (unsigned int i = 0;
	     (param = sweep_entry(sweep, LWSCALE_TABLE_PARAMS, i)); i++)
		put(types, param_key(param).s,
		    json_string(param_type_name(param)));
	for_each_entry(lock, sweep->lws, LWSCALE_TABLE_LOCKS, 0)
		for_each_entry(tunable, sweep->lws, LWSCALE_TABLE_TUNABLES,
			       lock->index)
			put(types, param_key(tunable).s,
			    json_string(param_type_name(tunable)));
	return types;
}

void put_settings(json_t *json, const struct sweep *sweep,
		  const struct point *point, const struct lwscale_spec *spec)
{
	json_t *params = json_object();

	for (unsigned int axis = AXIS_PARAMS; axis < sweep->nr_axes; axis++)
		if (sweep->axes[axis].param->table != LWSCALE_TABLE_TUNABLES &&
		    point_uses(sweep, point, axis))
			put(params, param_key(sweep->axes[axis].param).s,
			    axis_json(sweep, point, axis));
	json_object_update(params, sweep->fixed_params);
	put(json, "machine", json_null());
	put(json, "isolation", json_string(isolation_names[spec->isolation]));
	put(json, "scenario", json_string(spec->scenario));
	put(json, "lock", json_string(spec->lock));
	put(json, "workers", json_count(spec->workers));
	put(json, "params", params);
	put(json, "tunables", tunables_json(sweep, point, spec));
	put(json, "checksums", point_checksums_json(sweep, point));
	put(json, "postgres_versions", postgres_versions(json));
	put(json, "placement", axis_json(sweep, point, AXIS_PLACEMENT));
	put(json, "mem_node", mem_node_json(spec));
	put(json, "duration_ns", json_count(spec->duration_ns));
	put(json, "auto_duration", json_boolean(sweep->auto_duration));
	put(json, "warmup_ns", json_count(spec->warmup_ns));
	put(json, "window_ns",
	    spec->window_ns ? json_count(spec->window_ns) : json_null());
	put(json, "seed", json_count(spec->seed));
	put(json, "verify", json_boolean(spec->flags & LWSCALE_RUN_VERIFY));
	put(json, "baseline",
	    sweep->baseline ? json_string(sweep->baseline->name) : json_null());
	put(json, "repeats", json_count(point->nr_repeats));
	put(json, "redone", json_count(point->redone));
	put(json, "interrupted",
	    json_boolean(point->nr_repeats < sweep->repeats));
}
