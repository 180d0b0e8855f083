// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Which class a lock belongs to, and what that class is called. */
#include "userspace/postgres/layer.h"

#include "storage/buf_internals.h"
#include "utils/wait_event.h"

static_assert(LWTRANCHE_FIRST_USER_DEFINED < LWLOCK_CLASSES);
static_assert(SERVER_CLASSES - 1 == (u8)(SERVER_CLASSES - 1));

/* All three are filled in by the postmaster. */
static u8 *main_classes;
static size_t main_bytes;
static u32 nr_locks[LWLOCK_CLASSES];

static const char *spinlock_files[SPINLOCK_CLASSES];

static u32 class_of_tranche(u32 tranche)
{
	return min_t(u32, tranche, LWLOCK_CLASSES - 1);
}

void classes_init(LWLockPadded *main_locks, size_t count)
{
	main_classes = MemoryContextAlloc(TopMemoryContext, count);
	main_bytes = count * sizeof(*main_locks);
	for (size_t i = 0; i < count; i++)
		main_classes[i] = class_of_tranche(main_locks[i].lock.tranche);
	memset(nr_locks, 0, sizeof(nr_locks));
}

void classes_count_lock(int tranche)
{
	if (!IsUnderPostmaster)
		nr_locks[class_of_tranche(tranche)]++;
}

/*
 * To read the tranche is to fetch the lock's line shared just before the lock needs it
 * exclusively. So the locks that readers contend for are known by their addresses.
 */
u32 class_of(const LWLock *lock)
{
	uintptr_t offset = (uintptr_t)lock - (uintptr_t)MainLWLockArray;

	if (offset < main_bytes)
		return main_classes[offset / sizeof(LWLockPadded)];
	if ((uintptr_t)lock - (uintptr_t)BufferDescriptors <
	    NBuffers * sizeof(BufferDescPadded))
		return LWTRANCHE_BUFFER_CONTENT;
	return class_of_tranche(lock->tranche);
}

int class_of_spinlocks(const char *file)
{
	for (int i = 0; i < SPINLOCK_CLASSES; i++) {
		if (!spinlock_files[i])
			spinlock_files[i] = file;
		if (spinlock_files[i] == file)
			return LWLOCK_CLASSES + i;
	}
	return -ENOSPC;
}

struct server_class class_describe(u32 lock_class)
{
	struct server_class entry = {};
	const char *name;

	if (lock_class < LWLOCK_CLASSES) {
		name = GetLWLockIdentifier(PG_WAIT_LWLOCK, lock_class);
		entry.locks = nr_locks[lock_class];
	} else {
		name = spinlock_files[lock_class - LWLOCK_CLASSES];
		name = name ? basename(name) : NULL;
	}
	snprintf(entry.name, sizeof(entry.name), "%s", name ?: "");
	return entry;
}
