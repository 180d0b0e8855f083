/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Looking for kernel memory that the module has lost. Only in a guest. */
#ifndef LWSCALE_SELFTESTS_LEAKS_H
#define LWSCALE_SELFTESTS_LEAKS_H

#include <stdbool.h>

/* How many areas vmap() has made: one for each large piece of a run. */
long long mapped_areas(void);
/* The live objects of all slab caches whose names start with @prefix. */
long long slab_objects(const char *prefix);

/* Forgets what kmemleak has found so far, if there is a kmemleak. */
void kmemleak_clear(void);
/* Prints what it has found since. True if nothing, or if there is none. */
bool kmemleak_is_clean(void);

#endif
