/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The studies that are compiled into the tool, from userspace/studies/. */
#ifndef LWSCALE_CLI_STUDY_BUILTIN_H
#define LWSCALE_CLI_STUDY_BUILTIN_H

#include <jansson.h>

#include "userspace/common/embedded.h"

/* An array of {"name", "help"}. */
json_t *shipped_studies_json(void);

#endif
