// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* A handle: an open back end, and a copy of all that it says about itself. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "userspace/lib/internal.h"
#include "userspace/sim/machine/machine.h"

static const struct {
	const char *name;
	const struct lwscale_backend *backend;
} backends[] = { { "kernel", &lwscale_kernel_backend },
		 { "native", &lwscale_native_backend },
		 { "sim", &lwscale_sim_backend },
		 {} };

const char *lwscale_backend_name(unsigned int index)
{
	for (unsigned int i = 0; backends[i].name; i++)
		if (i == index)
			return backends[i].name;
	return NULL;
}

static const struct lwscale_backend *find_backend(const char *name)
{
	for (unsigned int i = 0; name && backends[i].name; i++)
		if (!strcmp(name, backends[i].name))
			return backends[i].backend;
	return NULL;
}

static int explain_device_error(int err)
{
	switch (err) {
	case -ENOENT:
	case -ENODEV:
	case -ENXIO:
		if (!access("/sys/module/lwscale", F_OK))
			return lws_fail(
				-ENODEV,
				"the module is loaded, but %s is missing: mount devtmpfs, or pass the device into this container",
				LWS_DEVICE);
		return lws_fail(
			-ENODEV,
			"the module is not loaded: load it with 'sudo modprobe lwscale' or 'sudo insmod lwscale.ko'; if that fails, run 'lwscale doctor'");
	case -EACCES:
	case -EPERM:
		return lws_fail(
			-EACCES,
			"no permission to open %s: run as root (sudo), or have root grant you access to it",
			LWS_DEVICE);
	default:
		return lws_fail_errno(err, "open " LWS_DEVICE);
	}
}

static int load_table(struct lwscale *lws, enum lwscale_table table,
		      unsigned int scenario)
{
	for (unsigned int index = 0;; index++) {
		struct lwscale_describe *entries;
		struct lwscale_describe entry = {
			.table = table,
			.index = index,
			.scenario = scenario,
		};
		int err = lws_command(lws, LWSCALE_IOC_DESCRIBE, &entry);

		if (err)
			return err == -ENOENT ? 0 : err;
		entries = reallocarray(lws->entries, lws->nr_entries + 1,
				       sizeof(entry));
		if (!entries)
			return -ENOMEM;
		entries[lws->nr_entries++] = entry;
		lws->entries = entries;
	}
}

/* A newer module will do, by the rules of the ABI. */
static int check_version(struct lwscale *lws)
{
	const struct lwscale_info *info = &lws->info;
	int err = lws_command(lws, LWSCALE_IOC_INFO, &lws->info);

	if (err)
		return lws_fail_errno(err, "ask the back end for its version");
	if (info->abi >= LWSCALE_ABI &&
	    strverscmp(info->version, LWSCALE_VERSION) >= 0)
		return 0;
	return lws_fail(
		-EPROTO,
		"the module is version %s (ABI %u) and lwscale is %s (ABI %u): run 'sudo rmmod lwscale', and load the newer module",
		info->version, info->abi, LWSCALE_VERSION, LWSCALE_ABI);
}

static int load_tables(struct lwscale *lws)
{
	int err = load_table(lws, LWSCALE_TABLE_COUNTERS, 0);

	if (!err)
		err = load_table(lws, LWSCALE_TABLE_LOCKS, 0);
	for (unsigned int i = 0;
	     !err && lwscale_get_entry(lws, LWSCALE_TABLE_LOCKS, 0, i); i++)
		err = load_table(lws, LWSCALE_TABLE_TUNABLES, i);
	if (!err)
		err = load_table(lws, LWSCALE_TABLE_SCENARIOS, 0);
	for (unsigned int i = 0; !err; i++) {
		if (!lwscale_get_entry(lws, LWSCALE_TABLE_SCENARIOS, 0, i))
			return 0;
		err = load_table(lws, LWSCALE_TABLE_PARAMS, i);
		if (!err)
			err = load_table(lws, LWSCALE_TABLE_CLASSES, i);
	}
	return lws_fail_errno(err, "ask the back end what it offers");
}

int lws_open(const struct lwscale_backend *found, struct lwscale **handle)
{
	struct lwscale *lws;
	int err;

	*handle = NULL;
	lws = calloc(1, sizeof(*lws));
	if (!lws)
		return lws_fail_errno(-ENOMEM, "allocate a handle");

	lws->backend = found;
	err = found->open(&lws->file);
	if (err) {
		free(lws);
		if (found == &lwscale_kernel_backend)
			return explain_device_error(err);
		return lws_fail_errno(err, "open the back end");
	}

	lws->wake_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	if (lws->wake_fd < 0)
		err = lws_fail_errno(-errno, "create an eventfd");
	else
		err = check_version(lws) ?: load_tables(lws);
	if (!err && found->machine)
		err = lwscale_set_machine(lws, LWS_DEFAULT_MACHINE);
	if (err) {
		lwscale_close(lws);
		return err;
	}
	*handle = lws;
	return 0;
}

int lwscale_open(const char *backend, struct lwscale **handle)
{
	const struct lwscale_backend *found = find_backend(backend);

	*handle = NULL;
	if (!found)
		return lws_fail(-EINVAL, "unknown back end '%s'",
				backend ? backend : "");
	return lws_open(found, handle);
}

void lwscale_close(struct lwscale *lws)
{
	if (!lws)
		return;
	lws->backend->close(lws->file);
	if (lws->wake_fd >= 0)
		close(lws->wake_fd);
	free(lws->entries);
	free(lws);
}

const struct lwscale_info *lwscale_get_info(const struct lwscale *lws)
{
	return &lws->info;
}

const struct lwscale_describe *lwscale_get_entry(const struct lwscale *lws,
						 enum lwscale_table table,
						 unsigned int scenario,
						 unsigned int index)
{
	for (size_t i = 0; i < lws->nr_entries; i++) {
		const struct lwscale_describe *entry = &lws->entries[i];

		if (entry->table == table && entry->scenario == scenario &&
		    entry->index == index)
			return entry;
	}
	return NULL;
}

const struct lwscale_describe *lwscale_find_entry(const struct lwscale *lws,
						  enum lwscale_table table,
						  unsigned int scenario,
						  const char *name)
{
	for (size_t i = 0; i < lws->nr_entries; i++) {
		const struct lwscale_describe *entry = &lws->entries[i];

		if (entry->table == table && entry->scenario == scenario &&
		    !strcmp(entry->name, name))
			return entry;
	}
	return NULL;
}
