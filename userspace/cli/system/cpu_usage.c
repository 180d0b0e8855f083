// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "userspace/cli/system/system.h"

enum {
	USER,
	NICE,
	SYSTEM,
	IDLE,
	IOWAIT,
	IRQ,
	SOFTIRQ,
	STEAL,
	NR_STATES
};

uint64_t cpu_tick_ns(void)
{
	return NS_PER_SEC / sysconf(_SC_CLK_TCK);
}

/* Returns whether @text starts with that many numbers. */
static bool parse_numbers(const char *text, uint64_t *numbers, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		char *end;

		numbers[i] = strtoull(text, &end, 10);
		if (end == text)
			return false;
		text = end;
	}
	return true;
}

struct cpu_times cpu_times_parse(const char *text, hwloc_const_bitmap_t cpus)
{
	struct names lines = names_split(text ? text : "", '\n');
	uint64_t tick = cpu_tick_ns();
	struct cpu_times times = {};
	int found = 0;

	for (size_t i = 0; i < lines.count; i++) {
		const char *line = lines.words[i];
		uint64_t numbers[1 + NR_STATES], *ticks = numbers + 1;

		if (strncmp(line, "cpu", 3) != 0 ||
		    !isdigit((unsigned char)line[3]) ||
		    !parse_numbers(line + 3, numbers, ARRAY_SIZE(numbers)) ||
		    !hwloc_bitmap_isset(cpus, numbers[0]))
			continue;
		times.busy_ns +=
			tick * (ticks[USER] + ticks[NICE] + ticks[SYSTEM] +
				ticks[IRQ] + ticks[SOFTIRQ]);
		times.idle_ns += tick * (ticks[IDLE] + ticks[IOWAIT]);
		times.stolen_ns += tick * ticks[STEAL];
		found++;
	}
	/* Some sandboxes fill the file with zeros. */
	times.known = found == hwloc_bitmap_weight(cpus) &&
		      times.busy_ns + times.idle_ns;
	names_free(&lines);
	return times;
}

/* Offline CPUs have no column, so the heading says whose each one is. */
static hwloc_bitmap_t columns_of(const char *heading, hwloc_const_bitmap_t cpus,
				 size_t *count)
{
	hwloc_bitmap_t columns = must(hwloc_bitmap_alloc());

	for (*count = 0; (heading = strstr(heading, "CPU")); ++*count) {
		heading += strlen("CPU");
		if (hwloc_bitmap_isset(cpus, strtoul(heading, NULL, 10)))
			hwloc_bitmap_set(columns, *count);
	}
	return columns;
}

struct cpu_interrupts cpu_interrupts_parse(const char *text,
					   hwloc_const_bitmap_t cpus)
{
	struct names lines = names_split(text ? text : "", '\n');
	struct cpu_interrupts interrupts = {};
	hwloc_bitmap_t columns;
	uint64_t *counts;
	size_t width;

	columns = columns_of(lines.words[0], cpus, &width);
	counts = xcalloc(width, sizeof(*counts));
	for (size_t i = 1; i < lines.count; i++) {
		const char *line = lines.words[i], *colon = strchr(line, ':');

		if (!colon || !parse_numbers(colon + 1, counts, width))
			continue;
		for (size_t column = 0; column < width; column++) {
			if (!hwloc_bitmap_isset(columns, column))
				continue;
			interrupts.all += counts[column];
			if (isdigit((unsigned char)*line))
				interrupts.device += counts[column];
		}
	}
	interrupts.known = hwloc_bitmap_weight(columns) ==
			   hwloc_bitmap_weight(cpus);
	hwloc_bitmap_free(columns);
	free(counts);
	names_free(&lines);
	return interrupts;
}
