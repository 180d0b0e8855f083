// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Keys that are not listed here are a newer version's, and may hold anything. */
#include <stdlib.h>

#include "userspace/cli/result/result.h"

enum kind {
	STRING,
	BOOLEAN,
	NUMBER,
	POSITIVE,
	OBJECT
};

static const char *const kind_names[] = {
	[STRING] = "a string",
	[BOOLEAN] = "true or false",
	[NUMBER] = "a number, and not negative",
	[POSITIVE] = "a whole number from 1 to 2147483647",
	[OBJECT] = "an object",
};

#define OPTIONAL (1U << 0) /* may be null or absent */
#define ARRAY (1U << 1) /* of that kind */

/* A table of these ends with a NULL @key. */
struct field {
	const char *key;
	enum kind kind;
	unsigned int flags;
	const struct field *members; /* of an object */
};

/* clang-format off */
static const struct field estimate[] = {
	{ "median", NUMBER, OPTIONAL, NULL },
	{ "low", NUMBER, OPTIONAL, NULL },
	{ "high", NUMBER, OPTIONAL, NULL },
	{ "confidence", NUMBER, OPTIONAL, NULL },
	{}
}, percentiles[] = {
	{ "p50", NUMBER, OPTIONAL, NULL },
	{ "p99", NUMBER, OPTIONAL, NULL },
	{ "p999", NUMBER, OPTIONAL, NULL },
	{ "max", NUMBER, OPTIONAL, NULL },
	{ "mean", NUMBER, OPTIONAL, NULL },
	{}
}, offered[] = {
	{ "ops_per_sec", NUMBER, 0, NULL },
	{ "sustained", BOOLEAN, 0, NULL },
	{ "share", NUMBER, OPTIONAL, NULL },
	{ "saturation", OBJECT, OPTIONAL, NULL },
	{}
}, by_mode[] = {
	{ "shared", OBJECT, OPTIONAL, percentiles },
	{ "exclusive", OBJECT, OPTIONAL, percentiles },
	{}
}, buckets[] = {
	{ "low", NUMBER, ARRAY, NULL },
	{ "high", NUMBER, ARRAY, NULL },
	{ "count", NUMBER, ARRAY, NULL },
	{}
}, histogram[] = {
	{ "counter", STRING, 0, NULL },
	{ "class", STRING, OPTIONAL, NULL },
	{ "mode", STRING, OPTIONAL, NULL },
	{ "buckets", OBJECT, 0, buckets },
	{}
}, breakdown[] = {
	{ "counter", STRING, 0, NULL },
	{ "class", STRING, OPTIONAL, NULL },
	{ "mode", STRING, OPTIONAL, NULL },
	{ "value", NUMBER, 0, NULL },
	{}
}, lock_class[] = {
	{ "class", STRING, 0, NULL },
	{ "acquired_per_op", NUMBER, OPTIONAL, NULL },
	{ "contended_share", NUMBER, OPTIONAL, NULL },
	{ "wait_share", NUMBER, OPTIONAL, NULL },
	{ "acquire_share", NUMBER, OPTIONAL, NULL },
	{ "hold_share", NUMBER, OPTIONAL, NULL },
	{}
}, line[] = {
	{ "name", STRING, 0, NULL },
	{ "transfers", NUMBER, OPTIONAL, NULL },
	{ "wait_ns", NUMBER, OPTIONAL, NULL },
	{ "transfers_per_op", NUMBER, OPTIONAL, NULL },
	{ "wait_share", NUMBER, OPTIONAL, NULL },
	{}
}, by_socket[] = {
	{ "socket", NUMBER, 0, NULL },
	{ "workers", NUMBER, 0, NULL },
	{ "ops_per_sec", OBJECT, 0, estimate },
	{}
}, run[] = {
	{ "seed", NUMBER, OPTIONAL, NULL },
	{ "ops", NUMBER, 0, NULL },
	{ "elapsed_ns", NUMBER, 0, NULL },
	{ "worker_ops", NUMBER, ARRAY | OPTIONAL, NULL },
	{ "acquired", OBJECT, OPTIONAL, NULL },
	{ "latency_ns", OBJECT, OPTIONAL, percentiles },
	{ "interval_ops_per_sec", NUMBER, ARRAY | OPTIONAL, NULL },
	{ "counters", OBJECT, OPTIONAL, NULL },
	{}
}, point[] = {
	{ "backend", STRING, 0, NULL },
	{ "timing", STRING, 0, NULL },
	{ "isolation", STRING, 0, NULL },
	{ "scenario", STRING, 0, NULL },
	{ "lock", STRING, 0, NULL },
	{ "workers", POSITIVE, 0, NULL },
	{ "params", OBJECT, 0, NULL },
	{ "tunables", OBJECT, OPTIONAL, NULL },
	{ "placement", STRING, OPTIONAL, NULL },
	{ "duration_ns", NUMBER, OPTIONAL, NULL },
	{ "warmup_ns", NUMBER, OPTIONAL, NULL },
	{ "window_ns", NUMBER, OPTIONAL, NULL },
	{ "seed", NUMBER, OPTIONAL, NULL },
	{ "verify", BOOLEAN, OPTIONAL, NULL },
	{ "baseline", STRING, OPTIONAL, NULL },
	{ "repeats", POSITIVE, OPTIONAL, NULL },
	{ "interrupted", BOOLEAN, OPTIONAL, NULL },
	{ "ops_per_sec", OBJECT, 0, estimate },
	{ "ratio", OBJECT, OPTIONAL, estimate },
	{ "latency_ratio", OBJECT, OPTIONAL, estimate },
	{ "offered", OBJECT, OPTIONAL, offered },
	{ "latency_ns", OBJECT, OPTIONAL, percentiles },
	{ "cpu_ns_per_op", NUMBER, OPTIONAL, NULL },
	{ "wait_ns", OBJECT, OPTIONAL, by_mode },
	{ "hold_ns", OBJECT, OPTIONAL, by_mode },
	{ "acquire_ns", OBJECT, OPTIONAL, by_mode },
	{ "acquisition_ns", OBJECT, OPTIONAL, by_mode },
	{ "verdict", STRING, OPTIONAL, NULL },
	{ "verdict_cause", STRING, OPTIONAL, NULL },
	{ "postgres_versions", STRING, OPTIONAL, NULL },
	{ "disturbed", STRING, ARRAY | OPTIONAL, NULL },
	{ "machine", STRING, OPTIONAL, NULL },
	{ "achieved", OBJECT, OPTIONAL, NULL },
	{ "checksums", OBJECT, OPTIONAL, NULL },
	{ "min_share", NUMBER, OPTIONAL, NULL },
	{ "hit_ratio", NUMBER, OPTIONAL, NULL },
	{ "preemptions", NUMBER, OPTIONAL, NULL },
	{ "holder_preemptions", NUMBER, OPTIONAL, NULL },
	{ "violations", NUMBER, OPTIONAL, NULL },
	{ "counters", OBJECT, OPTIONAL, NULL },
	{ "cpus", NUMBER, ARRAY | OPTIONAL, NULL },
	{ "sockets", OBJECT, ARRAY | OPTIONAL, by_socket },
	{ "classes", OBJECT, ARRAY | OPTIONAL, lock_class },
	{ "lines", OBJECT, ARRAY | OPTIONAL, line },
	{ "runs", OBJECT, ARRAY, run },
	{ "breakdown", OBJECT, ARRAY | OPTIONAL, breakdown },
	{ "histograms", OBJECT, ARRAY | OPTIONAL, histogram },
	{}
}, environment[] = {
	{ "kernel", STRING, OPTIONAL, NULL },
	{ "arch", STRING, OPTIONAL, NULL },
	{ "cpu", STRING, OPTIONAL, NULL },
	{ "machine", STRING, OPTIONAL, NULL },
	{ "machine_digest", STRING, OPTIONAL, NULL },
	{ "postgres", STRING, OPTIONAL, NULL },
	{ "preemption", STRING, OPTIONAL, NULL },
	{ "version", STRING, OPTIONAL, NULL },
	{ "module_version", STRING, OPTIONAL, NULL },
	{ "clocksource", STRING, OPTIONAL, NULL },
	{ "governor", STRING, OPTIONAL, NULL },
	{ "date", STRING, OPTIONAL, NULL },
	{ "command", STRING, OPTIONAL, NULL },
	{}
}, published[] = {
	{ "lock", STRING, 0, NULL },
	{ "workers", POSITIVE, 0, NULL },
	{ "params", OBJECT, 0, NULL },
	{ "ops_per_sec", OBJECT, 0, estimate },
	{}
}, study[] = {
	{ "published", OBJECT, ARRAY | OPTIONAL, published },
	{}
}, top[] = {
	{ "study", OBJECT, OPTIONAL, study },
	{ "environment", OBJECT, 0, environment },
	{ "interrupted", BOOLEAN, OPTIONAL, NULL },
	{ "param_types", OBJECT, OPTIONAL, NULL },
	{ "results", OBJECT, ARRAY, point },
	{}
};

/* clang-format on */

static bool is_kind(const json_t *value, enum kind kind)
{
	switch (kind) {
	case STRING:
		return json_is_string(value);
	case BOOLEAN:
		return json_is_boolean(value);
	case NUMBER:
		return json_is_number(value) && json_number_value(value) >= 0;
	case POSITIVE:
		return json_integer_value(value) > 0 &&
		       json_integer_value(value) <= INT32_MAX;
	default:
		return json_is_object(value);
	}
}

/* An error starts with the path from where it was found. Frees @error. */
static char *within(const char *key, char *error)
{
	char *longer = xasprintf(".%s%s", key, error);

	free(error);
	return longer;
}

static char *at_index(size_t index, char *error)
{
	char *longer = xasprintf("[%zu]%s", index, error);

	free(error);
	return longer;
}

/* What must hold between the members of an object. */
static char *relation_error(const json_t *object, const struct field *fields)
{
	if (fields == buckets) {
		size_t count = json_array_size(lookup(object, "count"));

		if (json_array_size(lookup(object, "low")) != count ||
		    json_array_size(lookup(object, "high")) != count)
			return xasprintf(" must have arrays of one length");
	}
	if (fields == point) {
		size_t count = json_array_size(lookup(object, "runs"));

		if (!count || count > MAX_REPEATS)
			return xasprintf(".runs must have from 1 to %d items",
					 MAX_REPEATS);
	}
	return NULL;
}

static char *object_error(const json_t *object, const struct field *fields);

static char *value_error(const json_t *value, const struct field *field)
{
	if (!is_kind(value, field->kind))
		return xasprintf(" must be %s", kind_names[field->kind]);
	return field->members ? object_error(value, field->members) : NULL;
}

static char *field_error(const json_t *value, const struct field *field)
{
	json_t *item;
	size_t i;

	if (!value)
		return field->flags & OPTIONAL ? NULL :
						 xasprintf(" is missing");
	if (!(field->flags & ARRAY))
		return value_error(value, field);
	if (!json_is_array(value))
		return xasprintf(" must be an array");
	json_array_foreach(value, i, item) {
		char *error = value_error(item, field);

		if (error)
			return at_index(i, error);
	}
	return NULL;
}

static char *object_error(const json_t *object, const struct field *fields)
{
	for (const struct field *field = fields; field->key; field++) {
		char *error = field_error(lookup(object, field->key), field);

		if (error)
			return within(field->key, error);
	}
	return relation_error(object, fields);
}

char *result_shape_error(const json_t *result)
{
	char *error = object_error(result, top), *message;

	message = error ? xasprintf("not a valid result: %s", error) : NULL;
	free(error);
	return message;
}
