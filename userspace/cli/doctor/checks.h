/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What the facts of an environment mean for a run. */
#ifndef LWSCALE_CLI_DOCTOR_CHECKS_H
#define LWSCALE_CLI_DOCTOR_CHECKS_H

#include <jansson.h>
#include <stdbool.h>

struct subject {
	const json_t *facts; /* from environment_json() */
	bool needs_module;
	const char *open_error; /* why the module could not be opened, or NULL */
};

/* An array with {"check", "status", "finding", "remedy"} for every check. */
json_t *doctor_check_all(const struct subject *subject);

#endif
