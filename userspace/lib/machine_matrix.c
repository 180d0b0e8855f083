// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Reading the output of core-to-core-latency. */
#include "userspace/lib/machine_input.h"

int lws_matrix_parse(struct machine_input *input, struct machine_model *model)
{
	return lws_input_fail(input, "matrices cannot be read yet");
}
