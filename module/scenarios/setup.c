// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Parameters, memory and locks, as every scenario sets them up. */
#include "scenarios/scenario.h"

const struct param param_think = {
	.name = "think",
	.help = "busy time after each operation, with no lock held",
	.type = LWSCALE_PARAM_NS,
	.max = NSEC_PER_SEC,
};

const struct param param_think_sleep = {
	.name = "think-sleep",
	.help = "sleep after each operation, as for a client's round trip",
	.type = LWSCALE_PARAM_NS,
	.max = NSEC_PER_SEC,
};

const struct param param_footprint = {
	.name = "footprint",
	.help = "private memory that each thinking touches, to compete for cache",
	.type = LWSCALE_PARAM_BYTES,
	.max = 64 << 20,
};

const struct param param_stride = {
	.name = "stride",
	.help = "bytes from one lock to the next; 0 pads each to a multiple of 128",
	.type = LWSCALE_PARAM_BYTES,
	.max = 2 << 20,
};

const struct param param_stall = {
	.name = "stall",
	.help = "P:TIME puts a holder, inner spinlocks included, to sleep with probability P",
	.type = LWSCALE_PARAM_STALL,
	.max = NSEC_PER_SEC,
};

int setup_refuse(struct setup *setup, int err, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(setup->error, sizeof(setup->error), format, args);
	va_end(args);
	return err;
}

int setup_find(const struct setup *setup, const char *name)
{
	u32 i;

	for (i = 0; i < setup->scenario->nr_params; i++)
		if (!strcmp(setup->scenario->params[i]->name, name))
			return i;
	return -ENOENT;
}

/* By name, so that a scenario may list its own version with other limits. */
u64 setup_get(const struct setup *setup, const struct param *param)
{
	int index = setup_find(setup, param->name);

	return index < 0 ? param->initial : setup->values[index];
}

void setup_reserve(struct setup *setup, const char *name, void **pointer,
		   u64 bytes)
{
	setup->regions[setup->nr_regions++] = (struct region){
		.name = name,
		.pointer = pointer,
		.offset = setup->shared_bytes,
		.bytes = bytes,
	};
	setup->shared_bytes += ALIGN(bytes, PAD_BYTES);
}

int setup_add_locks(struct setup *setup, struct lock_array *locks,
		    enum lock_id id, u32 count)
{
	const struct lock_kind *kind = lock_kinds[id];
	u32 size = lock_bytes(kind, setup->workers);
	u32 stride = setup_get(setup, &param_stride);

	if (!stride)
		stride = ALIGN(max_t(u32, size, 1), PAD_BYTES);
	if (stride < size || stride % 8)
		return setup_refuse(
			setup, -EINVAL,
			"a stride of %u bytes does not suit %s; use a multiple of 8 that is at least %u, or 0",
			stride, kind->name, size);
	if (kind->max_count && count > kind->max_count)
		return setup_refuse(
			setup, -EINVAL,
			"%u locks are too many for %s; use at most %u", count,
			kind->name, kind->max_count);

	*locks = (struct lock_array){
		.id = id,
		.stride = stride,
		.count = count,
	};
	setup_reserve(setup, setup->scenario->classes[setup->nr_classes].name,
		      &locks->base, (u64)count * stride);
	setup->classes[setup->nr_classes++] = locks;
	return 0;
}

int lock_array_init(struct lock_array *locks, const struct crew *crew)
{
	const struct lock_kind *kind = lock_kinds[locks->id];
	int err;

	for (; kind->init && locks->ready < locks->count; locks->ready++) {
		err = yield_now_and_then(locks->ready);
		if (!err)
			err = kind->init(lock_at(locks, locks->ready), crew);
		if (err)
			return err;
	}
	return 0;
}

void lock_array_destroy(struct lock_array *locks)
{
	const struct lock_kind *kind = lock_kinds[locks->id];

	while (kind->destroy && locks->ready) {
		kind->destroy(lock_at(locks, --locks->ready));
		yield_now_and_then(locks->ready);
	}
}
