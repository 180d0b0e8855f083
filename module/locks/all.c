// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Finding and calling a lock by its place in the list. */
#include "locks/all.h"

#define KIND(name) [LOCK_##name] = &name##_kind,
const struct lock_kind *const lock_kinds[NR_LOCKS] = { ALL_LOCKS(KIND) };

int lock_find(const char *name)
{
	int id;

	for (id = 0; id < NR_LOCKS; id++)
		if (!strcmp(lock_kinds[id]->name, name))
			return id;
	return -ENOENT;
}

int lock_find_tunable(const struct lock_kind *kind, const char *name)
{
	u32 i;

	for (i = 0; i < kind->nr_tunables; i++)
		if (!strcmp(kind->tunables[i].name, name))
			return i;
	return -ENOENT;
}

#define ACQUIRE_CASE(name)                               \
	case LOCK_##name:                                \
		result = name##_acquire(lock, me, mode); \
		break;

int lock_acquire_by_id(enum lock_id id, void *lock, struct lock_ctx *me,
		       enum lwscale_mode mode)
{
	int result;

	switch (id) {
		ALL_LOCKS(ACQUIRE_CASE)
	default:
		result = -EINVAL;
	}
	return result;
}

#define RELEASE_CASE(name)                             \
	case LOCK_##name:                              \
		name##_release(lock, me, mode, token); \
		break;

void lock_release_by_id(enum lock_id id, void *lock, struct lock_ctx *me,
			enum lwscale_mode mode, int token)
{
	switch (id) {
		ALL_LOCKS(RELEASE_CASE)
	default:
		break;
	}
}
