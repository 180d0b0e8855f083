/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* A scenario's parameters, handled by their type alone. */
#ifndef LWSCALE_CLI_CATALOG_PARAM_H
#define LWSCALE_CLI_CATALOG_PARAM_H

#include <jansson.h>
#include <stdbool.h>

#include "userspace/cli/base/units.h"
#include "userspace/lib/liblwscale.h"

/*
 * Parameters that name a lock count in the table of @lws from now on.
 * catalog_scenario() calls this, so it holds for the scenario last chosen.
 */
void param_use_locks(const struct lwscale *lws);

/* These die, naming the option, on a value that is malformed or out of range. */
uint64_t param_parse(const struct lwscale_describe *param, const char *text);
uint64_t parse_in_range(const char *key, const char *text,
			enum quantity quantity, uint64_t min, uint64_t max);

/* As it would be given on the command line. */
struct text param_format(const struct lwscale_describe *param, uint64_t value);

const char *param_type_name(const struct lwscale_describe *param);
const char *param_placeholder(const struct lwscale_describe *param);
void param_print_help(const struct lwscale_describe *param);

/* As it appears in a result's "params". */
struct text param_key(const struct lwscale_describe *param);
json_t *param_json(const struct lwscale_describe *param, uint64_t value);

/* Back from "think_sleep_ns" to "think-sleep". The caller frees. */
char *param_key_option(const char *key);

/* Whether the number under @key in a result is in nanoseconds, or in bytes. */
bool param_key_is_time(const char *key);
bool param_key_is_size(const char *key);

#endif
