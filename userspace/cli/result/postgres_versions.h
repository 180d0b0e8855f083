/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Which versions of PostgreSQL a point is a model of. */
#ifndef LWSCALE_CLI_RESULT_POSTGRES_VERSIONS_H
#define LWSCALE_CLI_RESULT_POSTGRES_VERSIONS_H

#include <jansson.h>

/* From the @point's scenario and parameters: "9.6 to 13", "9.4", "mixed" or null. */
json_t *postgres_versions(const json_t *point);

#endif
