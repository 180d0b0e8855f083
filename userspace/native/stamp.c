// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Whether the time-stamp counter can time waits, and how fast it runs. */
#include "host.h"

#define CALIBRATION_NS (2 * NSEC_PER_MSEC)
#define READING_TRIES 8

double ns_per_tick;

/* The kernel withdraws it as a clock source if CPUs disagree or it drifts. */
static bool counter_is_sound(void)
{
	FILE *file = fopen(
		"/sys/devices/system/clocksource/clocksource0/available_clocksource",
		"re");
	char sources[256];
	bool sound;

	if (!file)
		return false;
	sound = fgets(sources, sizeof(sources), file) &&
		strstr(sources, "tsc ");
	fclose(file);
	return sound;
}

/* Both clocks at one moment: the try that nothing interrupted. */
static void read_both(u64 *ns, u64 *ticks)
{
	u64 best = U64_MAX;

	for (int i = 0; i < READING_TRIES; i++) {
		u64 before = read_counter(), now = host_clock();
		u64 span = read_counter() - before;

		if (span <= best) {
			best = span;
			*ns = now;
			*ticks = before + span / 2;
		}
	}
}

static void calibrate(void)
{
	u64 first_ns = 0, first_ticks = 0, ns = 0, ticks = 0;

	if (!read_counter() || !counter_is_sound())
		return;
	read_both(&first_ns, &first_ticks);
	do {
		read_both(&ns, &ticks);
	} while (ns - first_ns < CALIBRATION_NS);
	ns_per_tick = (double)(ns - first_ns) / (double)(ticks - first_ticks);
}

void stamps_init(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, calibrate);
}
