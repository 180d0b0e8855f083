// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "locks/none.h"

const struct lock_kind none_kind = {
	.name = "none",
	.help = "no lock: the harness's own cost, and a control for verification",
	.flags = LWSCALE_LOCK_SHARED,
};
