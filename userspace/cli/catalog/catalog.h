/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What a back end offers: its locks, parameters and counters. */
#ifndef LWSCALE_CLI_CATALOG_CATALOG_H
#define LWSCALE_CLI_CATALOG_CATALOG_H

#include <jansson.h>
#include <stdbool.h>

#include "userspace/cli/base/base.h"
#include "userspace/cli/stats/stats.h"
#include "userspace/lib/liblwscale.h"

/* catalog.c: what the back ends offer, by name. */

/* The words for enum lwscale_isolation and enum lwscale_mode. */
extern const char *const isolation_names[LWSCALE_ISOLATION_IRQ + 1];
extern const char *const mode_names[LWSCALE_EXCLUSIVE + 1];

/* The entry after @entry in its table, or NULL. */
const struct lwscale_describe *next_entry(const struct lwscale *lws,
					  const struct lwscale_describe *entry);

struct names catalog_backends(void);
struct names catalog_names(const struct lwscale *lws, enum lwscale_table table,
			   unsigned int scenario);

/* Opens the back end that is always there, for questions about scenarios. */
struct lwscale *catalog_open_native(void);

/* The same, but one handle that all share and nobody closes. */
const struct lwscale *catalog_native(void);

/* These die, with the best advice they have, on a name that @lws lacks. */
const struct lwscale_describe *catalog_scenario(const struct lwscale *lws,
						const char *name);
const struct lwscale_describe *
catalog_lock(const struct lwscale *lws, const char *backend, const char *name);

/* Only lwscale's own locks can be objects. The second dies on any other. */
bool lock_is_ours(const struct lwscale_describe *lock);
const struct lwscale_describe *catalog_our_lock(const struct lwscale *lws,
						const char *name);

/* param.c: a scenario's parameters, handled by their type alone. */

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

/* tally.c: records combined over workers and repeats, each by its counter's type. */

/* One counter of one lock class and mode, either of which may be LWSCALE_ALL. */
struct figure {
	const struct lwscale_describe *counter;
	unsigned int lock_class;
	unsigned int mode;
	uint64_t value;
	struct histogram histogram;
};

/* Starts out zeroed. */
struct tally {
	struct figure *figures;
	size_t count;
};

void tally_add(struct tally *tally, const struct lwscale_describe *counter,
	       const struct lwscale_record *record);
void tally_add_figure(struct tally *tally, const struct figure *from);
void tally_free(struct tally *tally);

/*
 * These combine the figures of @counter for @lock_class and @mode, where
 * LWSCALE_ALL matches any. tally_value() is false if there are none, and the
 * caller frees tally_histogram()'s result.
 */
bool tally_value(const struct tally *tally, const char *counter,
		 unsigned int lock_class, unsigned int mode, uint64_t *value);
struct histogram tally_histogram(const struct tally *tally, const char *counter,
				 unsigned int lock_class, unsigned int mode);

/* As tally_value(), but NAN if there are none, which carries through to a null. */
double tally_number(const struct tally *tally, const char *counter,
		    unsigned int lock_class, unsigned int mode);

#endif
