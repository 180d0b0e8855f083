// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The calls that only the sim back end answers. */
#include <errno.h>

#include "userspace/lib/internal.h"
#include "userspace/lib/sim.h"

static int not_sim(void)
{
	return lws_fail(-EOPNOTSUPP, "only the sim back end models a machine");
}

int lws_set_machine(struct lwscale *lws, const char *machine,
		    topology_reader *read_xml)
{
	struct machine_model model;
	int err;

	if (!lws->backend->machine)
		return not_sim();
	if (!machine)
		return lws_fail(-EINVAL, "the machine has no name");
	err = lws_machine_load(machine, read_xml, &model);
	if (!err)
		*lws->backend->machine(lws->file) = model;
	return err;
}

int lwscale_set_machine(struct lwscale *lws, const char *machine)
{
	return lws_set_machine(lws, machine, NULL);
}

const struct lwscale_machine *lwscale_get_machine(const struct lwscale *lws)
{
	return lws->backend->machine ?
		       &lws->backend->machine(lws->file)->shape :
		       NULL;
}

const struct machine_model *lws_get_model(const struct lwscale *lws)
{
	return lws->backend->machine(lws->file);
}

int lwscale_get_line(struct lwscale *lws, unsigned int index,
		     struct lwscale_line *line, size_t size)
{
	const struct lwscale_line *found;

	if (!lws->backend->line)
		return not_sim();
	found = lws->backend->line(lws->file, index);
	if (!found)
		return lws_fail(-ENOENT, "the last run has no line %u", index);
	lws_export(line, size, found, sizeof(*found));
	return 0;
}
