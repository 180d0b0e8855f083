// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * /sys/kernel/lwscale/locks/LOCK/COUNTER.
 *
 * The directories are plain dynamic kobjects, whose release code is the
 * kernel's, so none can outlive the module and still need it.
 */
#include <linux/kobject.h>
#include <linux/sysfs.h>

#include "engine/totals.h"
#include "sysfs.h"

struct total_attribute {
	struct kobj_attribute attribute;
	u32 mode;
	enum counter counter;
};

static struct kobject *top_dir, *locks_dir, *lock_dirs[NR_LOCKS];

static ssize_t total_show(struct kobject *dir, struct kobj_attribute *attribute,
			  char *buf)
{
	const struct total_attribute *total =
		container_of(attribute, struct total_attribute, attribute);
	int lock = lock_find(kobject_name(dir));

	if (lock < 0)
		return lock;
	return sysfs_emit(buf, "%llu\n",
			  totals_read(lock, total->mode, total->counter));
}

#define TOTAL(name, of_mode, of_counter)                              \
	(&(&(struct total_attribute){                                 \
		   .attribute = __ATTR(name, 0444, total_show, NULL), \
		   .mode = (of_mode),                                 \
		   .counter = (of_counter),                           \
	   })                                                         \
		  ->attribute.attr)

static struct attribute *total_attrs[] = {
	TOTAL(acquired_shared, LWSCALE_SHARED, COUNT_ACQUIRED),
	TOTAL(acquired_exclusive, LWSCALE_EXCLUSIVE, COUNT_ACQUIRED),
	TOTAL(contended, LWSCALE_ALL, COUNT_CONTENDED),
	TOTAL(spins, LWSCALE_ALL, COUNT_SPINS),
	TOTAL(sleeps, LWSCALE_ALL, COUNT_SLEEPS),
	TOTAL(wakeups, LWSCALE_ALL, COUNT_WAKEUPS),
	TOTAL(wait_ns, LWSCALE_ALL, COUNT_WAIT_NS),
	TOTAL(max_wait_ns, LWSCALE_ALL, COUNT_MAX_WAIT_NS),
	TOTAL(release_wait_ns, LWSCALE_ALL, COUNT_RELEASE_WAIT_NS),
	TOTAL(futile_wakeups, LWSCALE_ALL, COUNT_FUTILE_WAKEUPS),
	TOTAL(overtakes, LWSCALE_ALL, COUNT_OVERTAKES),
	TOTAL(handovers, LWSCALE_ALL, COUNT_HANDOVERS),
	TOTAL(reader_batches, LWSCALE_ALL, COUNT_READER_BATCHES),
	TOTAL(batched_readers, LWSCALE_ALL, COUNT_BATCHED_READERS),
	TOTAL(cas_retries, LWSCALE_ALL, COUNT_CAS_RETRIES),
	TOTAL(backouts, LWSCALE_ALL, COUNT_BACKOUTS),
	TOTAL(claims, LWSCALE_ALL, COUNT_CLAIMS),
	TOTAL(spreads, LWSCALE_ALL, COUNT_SPREADS),
	TOTAL(gathers, LWSCALE_ALL, COUNT_GATHERS),
	NULL,
};

static const struct attribute_group total_group = {
	.attrs = total_attrs,
};

static int add_lock_dir(enum lock_id lock)
{
	struct kobject *dir;
	int err;

	dir = kobject_create_and_add(lock_kinds[lock]->name, locks_dir);
	if (!dir)
		return -ENOMEM;
	err = sysfs_create_group(dir, &total_group);
	if (err)
		kobject_put(dir);
	else
		lock_dirs[lock] = dir;
	return err;
}

int lwscale_sysfs_init(void)
{
	int lock, err = -ENOMEM;

	top_dir = kobject_create_and_add("lwscale", kernel_kobj);
	if (top_dir)
		locks_dir = kobject_create_and_add("locks", top_dir);
	if (locks_dir)
		err = 0;
	for (lock = 0; lock < NR_LOCKS && !err; lock++)
		err = add_lock_dir(lock);
	if (err)
		lwscale_sysfs_exit();
	return err;
}

void lwscale_sysfs_exit(void)
{
	int lock;

	for (lock = 0; lock < NR_LOCKS && lock_dirs[lock]; lock++) {
		/* Waits for any reader that is inside total_show(). */
		sysfs_remove_group(lock_dirs[lock], &total_group);
		kobject_put(lock_dirs[lock]);
	}
	kobject_put(locks_dir);
	kobject_put(top_dir);
}
