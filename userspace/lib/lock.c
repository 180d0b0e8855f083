// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Lock objects, which only the kernel back end has. */
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>

#include "userspace/lib/internal.h"

static const char *cause_of(int err)
{
	switch (err) {
	case EOWNERDEAD:
		return "the lock is held, but an exclusive holder died with it; check the data";
	case EBUSY:
		return "the lock is taken";
	case EAGAIN:
		return "the wait is over, and the lock is not held; look again";
	case ETIMEDOUT:
		return "the deadline passed";
	case EPERM:
		return "the lock is not held as that needs, or another process attached";
	case EDEADLK:
		return "this holder has the lock already, or a spinlock is stuck";
	case EALREADY:
		return "another thread is using this holder; attach once for each thread";
	case ECANCELED:
		return "this holder was closed; attach again";
	case EUSERS:
		return "the lock has all the holders that it was created for";
	case EOPNOTSUPP:
		return "only LWLocks have that operation";
	case ENOTTY:
		return "that is not the right kind of descriptor";
	default:
		return strerror(err);
	}
}

int lws_lock_command(int fd, unsigned int cmd, void *arg)
{
	int result = ioctl(fd, cmd, arg);

	return result < 0 ? lws_fail(-errno, "%s", cause_of(errno)) : result;
}

static int refuse_kind(const struct lwscale *lws, const char *kind)
{
	const struct lwscale_describe *lock =
		lwscale_find_entry(lws, LWSCALE_TABLE_LOCKS, 0, kind);

	if (lock && (lock->flags & LWSCALE_LOCK_EXCLUDES) &&
	    !(lock->flags & LWSCALE_LOCK_RIVAL))
		return lws_fail(
			-EOPNOTSUPP,
			"the clock is too coarse to time waits; choose a finer clock source");
	return lws_fail(-EOPNOTSUPP, "%s cannot be an object; use one of ours",
			kind);
}

int lwscale_lock_create(struct lwscale *lws, const char *kind,
			unsigned int max_holders)
{
	struct lwscale_lock_create request = { .max_holders = max_holders };
	int fd = -ENOENT;

	if (snprintf(request.lock, sizeof(request.lock), "%s", kind) <
	    (int)sizeof(request.lock))
		fd = lws_command(lws, LWSCALE_IOC_LOCK_CREATE, &request);
	switch (fd) {
	case -ENOTTY:
		return lws_fail(-EOPNOTSUPP,
				"only the kernel back end has lock objects");
	case -ENOENT:
		return lws_fail(fd, "there is no lock '%s'; see lwscale list",
				kind);
	case -EOPNOTSUPP:
		return refuse_kind(lws, kind);
	case -EINVAL:
		return lws_fail(fd, "a lock may have at most 4096 holders");
	case -ENOSPC:
		return lws_fail(fd,
				"there are too many lock objects; close some");
	default:
		return fd < 0 ? lws_fail_errno(fd, "create a lock") : fd;
	}
}

int lwscale_lock_attach(int lock)
{
	return lws_lock_command(lock, LWSCALE_IOC_ATTACH,
				&(struct lwscale_attach){});
}

int lwscale_lock_state(int lock, struct lwscale_lock_state *state, size_t size)
{
	if (size > _IOC_SIZEMASK)
		return lws_fail(-EINVAL, "size must be sizeof(*state)");
	return lws_lock_command(lock,
				_IOC(_IOC_READ, LWSCALE_IOC_TYPE,
				     _IOC_NR(LWSCALE_IOC_LOCK_STATE), size),
				state);
}

static int acquire(int holder, enum lwscale_mode mode, uint32_t flags,
		   uint64_t deadline_ns)
{
	struct lwscale_acquire request = {
		.mode = mode,
		.flags = flags,
		.deadline_ns = deadline_ns,
	};

	return lws_lock_command(holder, LWSCALE_IOC_ACQUIRE, &request);
}

int lwscale_lock_acquire(int holder, enum lwscale_mode mode,
			 uint64_t deadline_ns)
{
	return acquire(holder, mode, 0, deadline_ns);
}

int lwscale_lock_try(int holder, enum lwscale_mode mode)
{
	return acquire(holder, mode, LWSCALE_ACQUIRE_TRY, 0);
}

int lwscale_lock_acquire_or_wait(int holder, enum lwscale_mode mode,
				 uint64_t deadline_ns)
{
	return acquire(holder, mode, LWSCALE_ACQUIRE_OR_WAIT, deadline_ns);
}

int lwscale_lock_release(int holder)
{
	return lws_lock_command(holder, LWSCALE_IOC_RELEASE,
				&(struct lwscale_release){});
}

int lwscale_lock_release_and_clear(int holder, uint64_t value)
{
	struct lwscale_release request = {
		.flags = LWSCALE_RELEASE_CLEAR,
		.value = value,
	};

	return lws_lock_command(holder, LWSCALE_IOC_RELEASE, &request);
}

int lwscale_lock_wait_var(int holder, uint64_t *value, uint64_t deadline_ns)
{
	struct lwscale_wait_var request = {
		.deadline_ns = deadline_ns,
		.value = *value,
	};
	int err = lws_lock_command(holder, LWSCALE_IOC_WAIT_VAR, &request);

	if (err)
		return err;
	*value = request.value;
	return request.changed ? 1 : 0;
}

int lwscale_lock_update_var(int holder, uint64_t value)
{
	return lws_lock_command(holder, LWSCALE_IOC_UPDATE_VAR,
				&(struct lwscale_update_var){ .value = value });
}
