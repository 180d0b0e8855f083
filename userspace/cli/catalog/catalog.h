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

#define ISOLATION_NAMES "none|cooperative|preempt|irq"

/* The words for enum lwscale_isolation and enum lwscale_mode. */
extern const char *const isolation_names[LWSCALE_ISOLATION_IRQ + 1];
extern const char *const mode_names[LWSCALE_EXCLUSIVE + 1];

/* @owner is the scenario of parameters and classes, or the lock of tunables. */
#define for_each_entry(entry, lws, kind, owner)                     \
	for (const struct lwscale_describe *(entry) =               \
		     lwscale_get_entry(lws, kind, owner, 0);        \
	     (entry); (entry) = lwscale_get_entry(lws, kind, owner, \
						  (entry)->index + 1))

struct names catalog_names(const struct lwscale *lws, enum lwscale_table table,
			   unsigned int owner);
/* Adds the names of all locks' tunables to the set @names. */
void catalog_add_tunables(const struct lwscale *lws, struct names *names);

/* As lwscale_backend_name() and lwscale_open(), but with postgres too. */
const char *catalog_backend_name(unsigned int index);
int catalog_try_open(const char *backend, struct lwscale **handle);
/* Opens @backend; or else, for questions about scenarios, the one that is always there. */
struct lwscale *catalog_open(const char *backend);

/* These find the @entry, or return the best advice they have. */
char *catalog_scenario(const struct lwscale *lws, const char *name,
		       const struct lwscale_describe **entry);
char *catalog_lock(const struct lwscale *lws, const char *backend,
		   const char *name, const struct lwscale_describe **entry);

/* Only lwscale's own locks can be objects. The second refuses any other. */
bool lock_is_ours(const struct lwscale_describe *lock);
char *catalog_our_lock(const struct lwscale *lws, const char *name,
		       const struct lwscale_describe **entry);

/* postgres.c: what the postgres back end offers. Its handle can check a run, but not make one. */

#define POSTGRES_BACKEND "postgres"
#define SQL_PROTOCOLS "prepared|extended|simple"

int postgres_catalog_open(struct lwscale **handle);
/* Why a server cannot have @lock, or NULL. */
char *postgres_refusal(const struct lwscale_describe *lock);

/* param.c: parameters and tunables, handled by their type alone. */

/* In the value of a rate: the rest is in millionths of saturation. No back end takes that. */
#define RATE_IS_SHARE (1ULL << 63)

/* @lws has the locks that a parameter may name. The text is as on the command line. */
char *param_parse(const struct lwscale *lws,
		  const struct lwscale_describe *param, const char *text,
		  uint64_t *value);
struct text param_format(const struct lwscale *lws,
			 const struct lwscale_describe *param, uint64_t value);

const char *param_type_name(const struct lwscale_describe *param);
const char *param_placeholder(const struct lwscale_describe *param);
void param_print_help(const struct lwscale *lws,
		      const struct lwscale_describe *param);

/* As it appears in a result's "params". */
struct text param_key(const struct lwscale_describe *param);
json_t *param_json(const struct lwscale *lws,
		   const struct lwscale_describe *param, uint64_t value);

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

/* Percentiles of the histogram @counter, for each mode. */
json_t *tally_percentiles_json(const struct tally *tally, const char *counter);

/* As tally_value(), but NAN if there are none, which carries through to a null. */
double tally_number(const struct tally *tally, const char *counter,
		    unsigned int lock_class, unsigned int mode);

#endif
