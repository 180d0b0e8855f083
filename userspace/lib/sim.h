/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What the command needs to know of a handle on the sim back end. */
#ifndef LWSCALE_LIB_SIM_H
#define LWSCALE_LIB_SIM_H

#include "userspace/sim/machine/machine.h"

/* As lwscale_set_machine(), which has no reader of XML. */
int lws_set_machine(struct lwscale *lws, const char *machine,
		    topology_reader *read_xml);
/* All of what lwscale_get_machine() has the shape of. */
const struct machine_model *lws_get_model(const struct lwscale *lws);

#endif
