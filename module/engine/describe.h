/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What the back end says about itself. */
#ifndef LWSCALE_ENGINE_DESCRIBE_H
#define LWSCALE_ENGINE_DESCRIBE_H

#include "host.h"

void describe_backend(struct lwscale_info *info);
int describe_entry(struct lwscale_describe *entry);

#endif
