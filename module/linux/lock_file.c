// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Lock objects and their holders, as descriptors.
 *
 * A file is released only when its last copy is closed, so a forked child that
 * never heard of the lock could keep a dead parent's hold for ever. A holder
 * therefore ends in ->flush(), which every close and exit calls, and which says
 * whose table of descriptors it was. POSIX record locks work the same way.
 */
#include <linux/anon_inodes.h>
#include <linux/fs.h>
#include <linux/module.h>

#include "engine/command.h"
#include "lock_file.h"
#include "object.h"

struct attachment {
	/* The attaching process. Once @ended, another may have its address. */
	fl_owner_t owner;
	atomic_t ended;
	struct mutex ending; /* so that no close returns before the end is over */
	struct mutex mutex; /* held through each call on @holder */
	struct holder *holder; /* not to be used once @ended */
};

static void end_attachment(struct attachment *attachment)
{
	mutex_lock(&attachment->ending);
	if (!atomic_xchg(&attachment->ended, 1)) {
		/* Another thread of the process may be asleep, with the mutex. */
		wait_cancel(&attachment->holder->lock_ctx);
		mutex_lock(&attachment->mutex);
		holder_detach(attachment->holder);
		mutex_unlock(&attachment->mutex);
	}
	mutex_unlock(&attachment->ending);
}

static int holder_file_flush(struct file *file, fl_owner_t id)
{
	struct attachment *attachment = file->private_data;

	if (id == attachment->owner)
		end_attachment(attachment);
	return 0;
}

static void free_attachment(struct attachment *attachment)
{
	end_attachment(attachment);
	host_free(attachment);
}

static int holder_file_release(struct inode *inode, struct file *file)
{
	free_attachment(file->private_data);
	return 0;
}

static int do_acquire(void *holder, void *request)
{
	return holder_acquire(holder, request);
}

static int do_release(void *holder, void *request)
{
	return holder_release(holder, request);
}

static int do_wait_var(void *holder, void *request)
{
	return holder_wait_var(holder, request);
}

static int do_update_var(void *holder, void *request)
{
	return holder_update_var(holder, request);
}

static const struct command holder_commands[] = {
	COMMAND(LWSCALE_IOC_ACQUIRE, 16, do_acquire),
	COMMAND(LWSCALE_IOC_RELEASE, 16, do_release),
	COMMAND(LWSCALE_IOC_WAIT_VAR, 24, do_wait_var),
	COMMAND(LWSCALE_IOC_UPDATE_VAR, 16, do_update_var),
};

static long holder_file_ioctl(struct file *file, unsigned int cmd,
			      unsigned long arg)
{
	struct attachment *attachment = file->private_data;
	int err = -ECANCELED;

	if (atomic_read(&attachment->ended))
		return -ECANCELED;
	if (current->files != attachment->owner)
		return -EPERM;
	if (!mutex_trylock(&attachment->mutex))
		return atomic_read(&attachment->ended) ? -ECANCELED : -EALREADY;
	if (!atomic_read(&attachment->ended))
		err = command_run(holder_commands, ARRAY_SIZE(holder_commands),
				  attachment->holder, cmd, arg);
	mutex_unlock(&attachment->mutex);
	return err;
}

static const struct file_operations holder_fops = {
	.owner = THIS_MODULE,
	.flush = holder_file_flush,
	.release = holder_file_release,
	.unlocked_ioctl = holder_file_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
};

static int do_attach(void *object, void *arg)
{
	struct lwscale_attach *request = arg;
	struct attachment *attachment;
	struct holder *holder;
	int fd;

	if (request->flags || request->pad)
		return -EINVAL;
	attachment = host_alloc(sizeof(*attachment));
	if (!attachment)
		return -ENOMEM;
	holder = object_attach(object);
	if (IS_ERR(holder)) {
		host_free(attachment);
		return PTR_ERR(holder);
	}
	attachment->owner = current->files;
	attachment->holder = holder;
	mutex_init(&attachment->ending);
	mutex_init(&attachment->mutex);

	fd = anon_inode_getfd("lwscale-holder", &holder_fops, attachment,
			      O_RDWR | O_CLOEXEC);
	if (fd < 0)
		free_attachment(attachment);
	return fd;
}

static int do_lock_state(void *object, void *state)
{
	object_read_state(object, state);
	return 0;
}

static int do_results(void *object, void *request)
{
	return object_results(object, request);
}

static const struct command lock_commands[] = {
	COMMAND(LWSCALE_IOC_ATTACH, 8, do_attach),
	COMMAND(LWSCALE_IOC_LOCK_STATE, 32, do_lock_state),
	COMMAND(LWSCALE_IOC_RESULTS, 24, do_results),
};

static long lock_file_ioctl(struct file *file, unsigned int cmd,
			    unsigned long arg)
{
	return command_run(lock_commands, ARRAY_SIZE(lock_commands),
			   file->private_data, cmd, arg);
}

static int lock_file_release(struct inode *inode, struct file *file)
{
	object_put(file->private_data);
	return 0;
}

static const struct file_operations lock_fops = {
	.owner = THIS_MODULE,
	.release = lock_file_release,
	.unlocked_ioctl = lock_file_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
};

int lock_file_create(void *unused, void *request)
{
	struct object *object = object_create(request);
	int fd;

	if (IS_ERR(object))
		return PTR_ERR(object);
	fd = anon_inode_getfd("lwscale-lock", &lock_fops, object,
			      O_RDWR | O_CLOEXEC);
	if (fd < 0)
		object_put(object);
	return fd;
}
