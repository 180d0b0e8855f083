// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Clocks from the host of a User-mode Linux guest. */
#include <linux/delay.h>
#include <linux/ktime.h>
#include <linux/unistd.h>

#include "uml.h"

/* Long enough that the steps of ktime_get_ns() are 0.003% of it. */
#define CALIBRATION_MS 10
#define READING_TRIES 8

u32 uml_tsc_mult __ro_after_init;

struct reading {
	u64 ns;
	u64 ticks;
};

/* Both clocks at one moment: the try that nothing interrupted. */
static struct reading __init read_both(void)
{
	u64 best = U64_MAX, before, span, ns;
	struct reading reading = {};
	int i;

	for (i = 0; i < READING_TRIES; i++) {
		before = uml_tsc();
		ns = ktime_get_ns();
		span = uml_tsc() - before;
		if (span < best) {
			best = span;
			reading = (struct reading){ ns, before + span / 2 };
		}
	}
	return reading;
}

void __init uml_calibrate_tsc(void)
{
	struct reading first = read_both(), last;

	fsleep(CALIBRATION_MS * USEC_PER_MSEC);
	last = read_both();
	uml_tsc_mult = mul_u64_u64_div_u64(last.ns - first.ns,
					   BIT(UML_TSC_SHIFT),
					   last.ticks - first.ticks);
}

u64 uml_cpu_time_ns(void)
{
	struct __kernel_old_timespec time = {};

	syscall(__NR_clock_gettime, CLOCK_THREAD_CPUTIME_ID, &time);
	return (u64)time.tv_sec * NSEC_PER_SEC + time.tv_nsec;
}
