// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * The tool exits on bad input, and leaves its descriptors to the kernel. Here
 * exit() returns to the fuzzer instead, and all inputs share one native handle
 * and one topology, so that only memory is lost.
 */
#include <hwloc.h>
#include <setjmp.h>
#include <stdbool.h>

#include "harness.h"
#include "userspace/cli/base/base.h"
#include "userspace/lib/liblwscale.h"

WRAP(exit);
WRAP(lwscale_open);
WRAP(lwscale_close);
WRAP(lwscale_run);
WRAP(hwloc_topology_init);
WRAP(hwloc_topology_set_flags);
WRAP(hwloc_topology_set_components);
WRAP(hwloc_topology_load);
WRAP(hwloc_topology_destroy);

const char *__asan_default_options(void)
{
	return "detect_leaks=0";
}

static jmp_buf landing;
static bool armed;

void survive(void (*function)(void *context), void *context)
{
	armed = true;
	if (!setjmp(landing))
		function(context);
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
