/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* This process's cgroups, of version 1 or 2. */
#ifndef LWSCALE_LIB_CGROUP_H
#define LWSCALE_LIB_CGROUP_H

#include <stdbool.h>
#include <stdint.h>

/* Returns a file's text for the caller to free, or NULL. */
typedef char *cgroup_read_fn(const char *path);
typedef void cgroup_visit_fn(void *context, const char *directory, bool v2);

/* Visits its cgroup for @controller, and then each ancestor that it can see. */
void lws_cgroup_climb(const char *controller, cgroup_read_fn *read_file,
		      cgroup_visit_fn *visit, void *context);

/* The number that starts the file @name, or that follows @key there. */
bool lws_cgroup_number(const char *directory, const char *name, const char *key,
		       uint64_t *value);

/* The bytes that their memory limits still leave; UINT64_MAX without one. */
uint64_t lws_cgroup_memory_left(void);

#endif
