// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Pins each CPU of a User-mode Linux guest to a CPU of its host.
 *
 * A guest CPU is a host thread, and nothing tells the host which is which. So
 * each makes the host's system call for itself.
 */
#include <linux/bitmap.h>
#include <linux/module.h>
#include <linux/smp.h>
#include <linux/unistd.h>

#define MAX_HOST_CPUS 8192

/* The C library's, which the guest exports. */
long syscall(long number, ...);

static unsigned int host_cpus[NR_CPUS], nr_host_cpus;
module_param_array(host_cpus, uint, &nr_host_cpus, 0444);
MODULE_PARM_DESC(host_cpus, "the host's CPU for each of the guest's");

static DECLARE_BITMAP(mask, MAX_HOST_CPUS);

static void __init pin_this_cpu(void *err)
{
	if (syscall(__NR_sched_setaffinity, 0, sizeof(mask), mask))
		*(int *)err = -EINVAL;
}

static int __init uml_pin_init(void)
{
	int cpu, err = 0;

	if (nr_host_cpus != num_online_cpus())
		return -EINVAL;
	for_each_online_cpu(cpu) {
		if (host_cpus[cpu] >= MAX_HOST_CPUS)
			return -EINVAL;
		bitmap_zero(mask, MAX_HOST_CPUS);
		__set_bit(host_cpus[cpu], mask);
		if (smp_call_function_single(cpu, pin_this_cpu, &err, true))
			return -ENXIO;
	}
	return err;
}

module_init(uml_pin_init);

MODULE_DESCRIPTION("Pins the CPUs of a User-mode Linux guest");
MODULE_LICENSE("Dual BSD/GPL");
