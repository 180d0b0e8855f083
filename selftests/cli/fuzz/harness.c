// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * A command exits on bad input, and leaves its memory and descriptors to the kernel.
 * Here exit() returns to the fuzzer instead, and all inputs share one native handle
 * and one topology. Anything else that is not freed is reported as a leak.
 */
#include <hwloc.h>
#include <sanitizer/allocator_interface.h>
#include <sanitizer/lsan_interface.h>
#include <setjmp.h>
#include <stdbool.h>

#include "harness.h"
#include "userspace/cli/postgres/postgres.h"

WRAP(exit);
WRAP(lwscale_open);
WRAP(lwscale_close);
WRAP(lwscale_run);
WRAP(postgres_catalog_open);
WRAP(server_find);
WRAP(hwloc_topology_init);
WRAP(hwloc_topology_set_flags);
WRAP(hwloc_topology_set_components);
WRAP(hwloc_topology_load);
WRAP(hwloc_topology_destroy);

static jmp_buf landing;
static bool armed;

/* What has been allocated since it was armed. Inverted, or these would keep it reachable. */
static uintptr_t allocated[1 << 22];
static size_t nr_allocated;

static void on_malloc(const volatile void *pointer, size_t size)
{
	if (armed && nr_allocated < ARRAY_SIZE(allocated))
		allocated[nr_allocated++] = ~(uintptr_t)pointer;
}

static void on_free(const volatile void *pointer)
{
}

void survive(void (*function)(void *context), void *context)
{
	static bool hooked;

	if (!hooked)
		hooked = __sanitizer_install_malloc_and_free_hooks(on_malloc,
								   on_free);
	nr_allocated = 0;
	armed = true;
	if (!setjmp(landing))
		function(context);
	else
		while (nr_allocated--)
			if (__sanitizer_get_ownership(
				    (void *)~allocated[nr_allocated]))
				__lsan_ignore_object(
					(void *)~allocated[nr_allocated]);
	armed = false;
}

void __wrap_exit(int status)
{
	/* Any other status puts the blame on the machine or on the tool. */
	REQUIRE(!armed || status == STATUS_USAGE || status == STATUS_DONE);
	if (armed)
		longjmp(landing, 1);
	__real_exit(status);
}

FILE *sink(void)
{
	static FILE *file;

	if (!file)
		file = must(fopencookie(NULL, "w", (cookie_io_functions_t){}));
	return file;
}

/* Native stands in for the kernel too, so no input reaches a loaded module. */
int __wrap_lwscale_open(const char *backend, struct lwscale **handle)
{
	static struct lwscale *native;

	REQUIRE(native || !__real_lwscale_open("native", &native));
	*handle = native;
	return 0;
}

int __wrap_postgres_catalog_open(struct lwscale **handle)
{
	static struct lwscale *postgres;

	REQUIRE(postgres || !__real_postgres_catalog_open(&postgres));
	*handle = postgres;
	return 0;
}

/* Nothing is run, so none is needed. */
char *__wrap_server_find(struct server *server, const char *directory)
{
	return NULL;
}

void __wrap_lwscale_close(struct lwscale *lws)
{
}

int __wrap_lwscale_run(struct lwscale *lws, const struct lwscale_spec *spec,
		       struct lwscale_result **result)
{
	abort();
}

static hwloc_topology_t shared_topology;
static bool loaded;

int __wrap_hwloc_topology_init(hwloc_topology_t *topology)
{
	REQUIRE(loaded || !__real_hwloc_topology_init(&shared_topology));
	*topology = shared_topology;
	return 0;
}

int __wrap_hwloc_topology_set_flags(hwloc_topology_t topology,
				    unsigned long flags)
{
	return loaded ? 0 : __real_hwloc_topology_set_flags(topology, flags);
}

int __wrap_hwloc_topology_set_components(hwloc_topology_t topology,
					 unsigned long flags, const char *name)
{
	if (loaded)
		return 0;
	return __real_hwloc_topology_set_components(topology, flags, name);
}

int __wrap_hwloc_topology_load(hwloc_topology_t topology)
{
	REQUIRE(loaded || !__real_hwloc_topology_load(topology));
	loaded = true;
	return 0;
}

void __wrap_hwloc_topology_destroy(hwloc_topology_t topology)
{
}
