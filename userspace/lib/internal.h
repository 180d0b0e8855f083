/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What liblwscale's files share. Names that start with lws_ are private. */
#ifndef LWSCALE_LIB_INTERNAL_H
#define LWSCALE_LIB_INTERNAL_H

#include <stdatomic.h>
#include <stdbool.h>
#include <string.h>

#include "userspace/common/backend.h"
#include "userspace/common/error.h"
#include "userspace/lib/liblwscale.h"

#define LWS_DEVICE "/dev/lwscale"
/* User-mode Linux has this file, and no other kernel does. */
#define LWS_UML_FILE "/proc/exitcode"

struct lwscale {
	const struct lwscale_backend *backend;
	void *file;
	struct lwscale_info info;
	struct lwscale_describe *entries; /* of all tables */
	size_t nr_entries;
	atomic_bool stop; /* set by lwscale_stop(), cleared by a run */
	int wake_fd; /* an eventfd, on which lwscale_run() sleeps */
};

static inline int lws_command(struct lwscale *lws, unsigned int cmd, void *arg)
{
	return lws->backend->command(lws->file, cmd, arg);
}

/* Cuts to fit a caller's short struct, and zero-fills a long one. */
static inline void lws_export(void *to, size_t to_size, const void *from,
			      size_t size)
{
	memset(to, 0, to_size);
	memcpy(to, from, to_size < size ? to_size : size);
}

/* An ioctl on a lock's or a holder's descriptor. */
int lws_lock_command(int fd, unsigned int cmd, void *arg);

/* As lwscale_open(), for a back end that the library does not list. */
int lws_open(const struct lwscale_backend *found, struct lwscale **handle);
void lws_wake(struct lwscale *lws);

int lws_spec_import(struct lwscale_spec *spec, const struct lwscale_spec *from);
/* Whether the run warms up and measures in one WORK. */
bool lws_is_continuous(const struct lwscale_spec *spec);
int lws_create(struct lwscale *lws, const struct lwscale_spec *spec,
	       uint32_t flags);
int lws_run_workers(struct lwscale *lws, const struct lwscale_spec *spec);
int lws_collect(struct lwscale *lws, uint32_t workers,
		struct lwscale_result **collected);

/* Fills at most LWSCALE_MAX_BANDS of @bands, and returns how many. */
unsigned int lws_zipf_bands(double exponent, struct lwscale_band *bands);

/* Four times the most nodes that Linux can be built for. */
#define LWS_MAX_NODES 4096
#define LWS_LONG_BITS (8 * sizeof(unsigned long))

struct lws_mempolicy {
	int mode;
	unsigned long nodes[LWS_MAX_NODES / LWS_LONG_BITS];
};

int lws_mempolicy_enter(const struct lwscale_spec *spec,
			struct lws_mempolicy *saved);
void lws_mempolicy_leave(const struct lwscale_spec *spec,
			 const struct lws_mempolicy *saved);

#endif
