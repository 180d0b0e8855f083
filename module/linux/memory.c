// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Memory for runs, charged to the caller's cgroup, and the caller's own. */
#include <linux/mm.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>
#include <linux/topology.h>
#include <linux/uaccess.h>
#include <linux/vmalloc.h>

#include "host.h"

/* A run that does not fit fails. It is no reason to kill anything. */
#define GFP_RUN \
	(GFP_KERNEL_ACCOUNT | __GFP_ZERO | __GFP_RETRY_MAYFAIL | __GFP_NOWARN)

/* A power of two is aligned to its size, which padded structs count on. */
void *host_alloc(size_t bytes)
{
	return kvmalloc(roundup_pow_of_two(bytes), GFP_RUN);
}

void host_free(void *small)
{
	kvfree(small);
}

static struct page *alloc_page_for(u32 cpu)
{
	if (cpu == LWSCALE_CPU_ANY)
		return alloc_page(GFP_RUN);
	return alloc_pages_node(cpu_to_node(cpu), GFP_RUN, 0);
}

static int map_pages(struct host_pages *pages, size_t bytes, u32 cpu,
		     bool interruptible)
{
	size_t count = DIV_ROUND_UP(bytes, PAGE_SIZE);

	pages->pages = kvmalloc_array(count, sizeof(*pages->pages), GFP_RUN);
	if (!pages->pages)
		return -ENOMEM;
	for (; pages->count < count; pages->count++) {
		cond_resched();
		if (interruptible ? signal_pending(current) :
				    fatal_signal_pending(current))
			return -EINTR;
		pages->pages[pages->count] = alloc_page_for(cpu);
		if (!pages->pages[pages->count])
			return -ENOMEM;
	}
	pages->base = vmap(pages->pages, count, VM_MAP, PAGE_KERNEL);
	return pages->base ? 0 : -ENOMEM;
}

/* Not vmalloc(), which would go on zeroing gigabytes after Ctrl-C. */
int host_map(struct host_pages *pages, size_t bytes, u32 cpu)
{
	return map_pages(pages, bytes, cpu, true);
}

int host_map_killable(struct host_pages *pages, size_t bytes)
{
	return map_pages(pages, bytes, LWSCALE_CPU_ANY, false);
}

void host_unmap(struct host_pages *pages)
{
	if (pages->base)
		vunmap(pages->base);
	while (pages->count) {
		__free_page(pages->pages[--pages->count]);
		cond_resched();
	}
	kvfree(pages->pages);
	*pages = (struct host_pages){};
}

u64 host_available_memory(void)
{
	/* A 32-bit kernel has little address space to map it into. */
	return min_t(u64, (u64)si_mem_available() << PAGE_SHIFT, SIZE_MAX / 16);
}

int host_copy_in(void *to, size_t size, u64 from, size_t from_size)
{
	return copy_struct_from_user(to, size, u64_to_user_ptr(from),
				     from_size);
}

int host_copy_out(u64 to, size_t to_size, const void *from, size_t size)
{
	void __user *target = u64_to_user_ptr(to);

	size = min(size, to_size);
	if (copy_to_user(target, from, size) ||
	    clear_user(target + size, to_size - size))
		return -EFAULT;
	return 0;
}
