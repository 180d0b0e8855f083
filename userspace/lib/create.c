// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* From a caller's struct lwscale_spec to the CREATE command. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "userspace/lib/cgroup.h"
#include "userspace/lib/internal.h"

/* The struct as first released: no caller's is shorter. */
#define SPEC_SIZE_MIN (offsetof(struct lwscale_spec, context) + sizeof(void *))

int lws_spec_import(struct lwscale_spec *spec, const struct lwscale_spec *from)
{
	size_t size = from->size;

	memset(spec, 0, sizeof(*spec));
	if (size < SPEC_SIZE_MIN)
		return lws_fail(
			-EINVAL,
			"set the spec's size to sizeof(struct lwscale_spec)");
	for (; size > sizeof(*spec); size--)
		if (((const char *)from)[size - 1])
			return lws_fail(-E2BIG,
					"the spec needs a newer liblwscale");
	memcpy(spec, from, size);

	if (spec->flags & ~(LWSCALE_RUN_VERIFY | LWSCALE_RUN_KEEP_TURN |
			    LWSCALE_RUN_CONTINUOUS))
		return lws_fail(-EINVAL, "unknown flags in %#x", spec->flags);
	if (spec->mem_policy > LWSCALE_MEM_INTERLEAVE)
		return lws_fail(-EINVAL, "unknown memory policy %u",
				spec->mem_policy);
	if (spec->nr_args > LWSCALE_MAX_SETTINGS)
		return lws_fail(-EINVAL, "a run takes at most %d parameters",
				LWSCALE_MAX_SETTINGS);
	if (spec->nr_args && !spec->args)
		return lws_fail(-EINVAL, "the spec has nr_args but no args");
	return 0;
}

bool lws_is_continuous(const struct lwscale_spec *spec)
{
	return (spec->flags & LWSCALE_RUN_CONTINUOUS) ||
	       !(spec->measure_begin || spec->worker_begin);
}

static int copy_name(char *to, const char *name, const char *what)
{
	if (!name)
		return lws_fail(-EINVAL, "the %s has no name", what);
	if (!memccpy(to, name, '\0', LWSCALE_NAME_LEN))
		return lws_fail(-ENOENT, "unknown %s '%s'", what, name);
	return 0;
}

/* Unknown names are left for the back end to refuse. */
static bool has_type(const struct lwscale *lws, const char *scenario,
		     const char *name, enum lwscale_param_type type)
{
	const struct lwscale_describe *entry;

	entry = lwscale_find_entry(lws, LWSCALE_TABLE_SCENARIOS, 0, scenario);
	if (entry)
		entry = lwscale_find_entry(lws, LWSCALE_TABLE_PARAMS,
					   entry->index, name);
	return entry && entry->type == type;
}

/* A size that does not fit is still too large for the back end. */
static void attach_data(struct lwscale_setting *setting,
			const struct lwscale_data *data)
{
	setting->value = 1;
	setting->data = (uintptr_t)data->bytes;
	setting->data_size = data->size < UINT32_MAX ? data->size : UINT32_MAX;
}

/* The caller frees @bands. */
static int fill_setting(const struct lwscale *lws, const char *scenario,
			const struct lwscale_arg *arg,
			struct lwscale_setting *setting,
			struct lwscale_band **bands)
{
	int err = copy_name(setting->name, arg->name, "parameter");

	setting->value = arg->value;
	if (err || !arg->value)
		return err;
	if (has_type(lws, scenario, arg->name, LWSCALE_PARAM_DATA))
		attach_data(setting, (const void *)(uintptr_t)arg->value);
	if (!has_type(lws, scenario, arg->name, LWSCALE_PARAM_ZIPF))
		return 0;

	*bands = calloc(LWSCALE_MAX_BANDS, sizeof(**bands));
	if (!*bands)
		return lws_fail_errno(-ENOMEM, "allocate the Zipf table");
	setting->data = (uintptr_t)*bands;
	setting->data_size = lws_zipf_bands((double)arg->value / 1e6, *bands) *
			     sizeof(**bands);
	return 0;
}

static int send_create(struct lwscale *lws, const struct lwscale_spec *spec,
		       struct lwscale_create *create)
{
	struct lws_mempolicy saved;
	int err = lws_mempolicy_enter(spec, &saved);

	if (err)
		return err;
	err = lws_command(lws, LWSCALE_IOC_CREATE, create);
	lws_mempolicy_leave(spec, &saved);

	if (!err)
		return 0;
	if (create->error[0])
		return lws_fail(err, "%s", create->error);
	if (err == -EBUSY)
		return lws_fail(err,
				"busy with another run: wait for it to end");
	return lws_fail_errno(err, "set up the run");
}

/*
 * The module's allocations fail at a cgroup's limit. A process is killed there,
 * so it keeps to half of what is left, as it does of the machine's memory.
 */
static int check_memory(struct lwscale *lws, const struct lwscale_spec *spec,
			struct lwscale_create create)
{
	unsigned long long limit;
	int err;

	if (lws->backend == &lwscale_kernel_backend)
		return 0;
	create.flags |= LWSCALE_CREATE_CHECK_ONLY;
	err = send_create(lws, spec, &create);
	limit = lws_cgroup_memory_left() / 2;
	if (err || create.memory <= limit)
		return err;
	return lws_fail(
		-ENOMEM,
		"the run needs %llu MiB, over the limit of %llu MiB (half of what its cgroup has left); make its data smaller, or raise the cgroup's limit",
		(unsigned long long)create.memory >> 20, limit >> 20);
}

int lws_create(struct lwscale *lws, const struct lwscale_spec *spec,
	       uint32_t flags)
{
	struct lwscale_setting settings[LWSCALE_MAX_SETTINGS] = {};
	struct lwscale_band *bands[LWSCALE_MAX_SETTINGS] = {};
	struct lwscale_create create = {
		.flags = flags,
		.isolation = spec->isolation,
		.workers = spec->workers,
		.nr_settings = spec->nr_args,
		.setting_size = sizeof(settings[0]),
		.settings = (uintptr_t)settings,
		.cpus = (uintptr_t)spec->cpus,
		.warmup_ns = spec->warmup_ns,
		.duration_ns = spec->duration_ns,
		.window_ns = spec->window_ns,
		.seed = spec->seed,
	};
	int err;

	if (lwscale_get_machine(lws) && spec->mem_policy != LWSCALE_MEM_INHERIT)
		return lws_fail(
			-EOPNOTSUPP,
			"the model has no NUMA nodes; drop the memory policy");
	if (lws->backend == &lwscale_native_backend &&
	    !access(LWS_UML_FILE, F_OK))
		return lws_fail(
			-EOPNOTSUPP,
			"the native back end cannot be timed under User-mode Linux, where a process's threads take turns; run it on the host");
	if (spec->flags & LWSCALE_RUN_VERIFY)
		create.flags |= LWSCALE_CREATE_VERIFY;
	if (lws_is_continuous(spec))
		create.flags |= LWSCALE_CREATE_CONTINUOUS;
	err = copy_name(create.scenario, spec->scenario, "scenario");
	if (!err)
		err = copy_name(create.lock, spec->lock, "lock");
	for (uint32_t i = 0; !err && i < spec->nr_args; i++)
		err = fill_setting(lws, spec->scenario, &spec->args[i],
				   &settings[i], &bands[i]);
	if (!err)
		err = check_memory(lws, spec, create) ?:
			      send_create(lws, spec, &create);

	for (uint32_t i = 0; i < spec->nr_args; i++)
		free(bands[i]);
	return err;
}
