/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What the back ends offer, by name. */
#ifndef LWSCALE_CLI_CATALOG_CATALOG_H
#define LWSCALE_CLI_CATALOG_CATALOG_H

#include <stdbool.h>

#include "userspace/cli/base/names.h"
#include "userspace/lib/liblwscale.h"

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

#endif
