// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Memory, for a back end that shares its caller's. */
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "host.h"

#define PAGES_BETWEEN_YIELDS 4096

/* Where the workers are processes, this is MAP_SHARED. */
#ifndef HOST_PAGE_SHARING
#define HOST_PAGE_SHARING MAP_PRIVATE
#endif

void *host_alloc(size_t bytes)
{
	void *small = aligned_alloc(PAD_BYTES, ALIGN(bytes, PAD_BYTES));

	return small ? memset(small, 0, bytes) : NULL;
}

void host_free(void *small)
{
	free(small);
}

/* Now, under the caller's memory policy, and not in measured time. */
static int fault_in(const struct host_pages *pages)
{
	size_t page = sysconf(_SC_PAGESIZE), i;

	for (i = 0; i * page < pages->bytes; i++) {
		if (i % PAGES_BETWEEN_YIELDS == 0 && host_yield())
			return -EINTR;
		WRITE_ONCE(((char *)pages->base)[i * page], 0);
	}
	return 0;
}

int host_map(struct host_pages *pages, size_t bytes, u32 cpu)
{
	void *base = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
			  HOST_PAGE_SHARING | MAP_ANONYMOUS, -1, 0);

	if (base == MAP_FAILED)
		return -ENOMEM;
	pages->base = base;
	pages->bytes = bytes;
	madvise(base, bytes, HOST_PAGE_ADVICE);
	return cpu == LWSCALE_CPU_ANY ? fault_in(pages) : 0;
}

void host_unmap(struct host_pages *pages)
{
	if (pages->base)
		munmap(pages->base, pages->bytes);
	pages->base = NULL;
}

u64 host_available_memory(void)
{
	u64 bytes = (u64)sysconf(_SC_AVPHYS_PAGES) * sysconf(_SC_PAGESIZE);
	FILE *file = fopen("/proc/meminfo", "re");
	static const char key[] = "MemAvailable:";
	char line[128];

	if (!file)
		return bytes;
	while (fgets(line, sizeof(line), file))
		if (!strncmp(line, key, strlen(key)))
			bytes = strtoull(line + strlen(key), NULL, 10) << 10;
	fclose(file);
	return bytes;
}

int host_copy_in(void *to, size_t size, u64 from, size_t from_size)
{
	const char *source = (const char *)(uintptr_t)from;
	size_t i;

	if (!source)
		return -EFAULT;
	for (i = size; i < from_size; i++)
		if (source[i])
			return -E2BIG;
	memset(to, 0, size);
	memcpy(to, source, min_t(size_t, size, from_size));
	return 0;
}

int host_copy_out(u64 to, size_t to_size, const void *from, size_t size)
{
	void *target = (void *)(uintptr_t)to;

	if (!target)
		return -EFAULT;
	memset(target, 0, to_size);
	memcpy(target, from, min_t(size_t, size, to_size));
	return 0;
}
