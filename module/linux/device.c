// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* /dev/lwscale, and the module's start and end. */
#include <linux/fs.h>
#include <linux/miscdevice.h>
#include <linux/module.h>

#include "engine/command.h"
#include "engine/session.h"
#include "lock_file.h"
#include "sysfs.h"
#include "uml.h"

static int lwscale_open(struct inode *inode, struct file *file)
{
	file->private_data = session_open();
	if (!file->private_data)
		return -ENOMEM;
	return nonseekable_open(inode, file);
}

static const struct command lock_create =
	COMMAND(LWSCALE_IOC_LOCK_CREATE, 40, lock_file_create);

static long lwscale_ioctl(struct file *file, unsigned int cmd,
			  unsigned long arg)
{
	if (_IOC_NR(cmd) == _IOC_NR(lock_create.cmd))
		return command_run(&lock_create, 1, NULL, cmd, arg);
	return session_command(file->private_data, cmd, arg);
}

/* Every ioctl holds a reference to the file, so none is in progress. */
static int lwscale_release(struct inode *inode, struct file *file)
{
	session_close(file->private_data);
	return 0;
}

static const struct file_operations lwscale_fops = {
	.owner = THIS_MODULE,
	.open = lwscale_open,
	.release = lwscale_release,
	.unlocked_ioctl = lwscale_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
};

static struct miscdevice lwscale_device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = "lwscale",
	.fops = &lwscale_fops,
	.mode = 0600,
};

static int __init lwscale_init(void)
{
	int err;

	uml_calibrate_tsc();
	err = lwscale_sysfs_init();
	if (err)
		return err;
	err = misc_register(&lwscale_device);
	if (err)
		lwscale_sysfs_exit();
	return err;
}

static void __exit lwscale_exit(void)
{
	misc_deregister(&lwscale_device);
	lwscale_sysfs_exit();
}

module_init(lwscale_init);
module_exit(lwscale_exit);

MODULE_DESCRIPTION(
	"PostgreSQL's spinlocks and LWLocks, under controlled contention");
MODULE_LICENSE("Dual BSD/GPL");
MODULE_VERSION(LWSCALE_VERSION);
