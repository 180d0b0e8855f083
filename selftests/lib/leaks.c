// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "guest.h"
#include "leaks.h"
#include "runs.h"

#define KMEMLEAK "/sys/kernel/debug/kmemleak"
/* It reports nothing younger than five seconds. */
#define KMEMLEAK_AGE_S 6

long long mapped_areas(void)
{
	FILE *stream = fopen("/proc/vmallocinfo", "re");
	long long count = 0;
	char line[512];

	if (!stream)
		abort();
	while (fgets(line, sizeof(line), stream))
		count += !!strstr(line, " vmap");
	fclose(stream);
	return count;
}

long long slab_objects(const char *prefix)
{
	long long count = 0;
	char path[256];
	glob_t caches;

	snprintf(path, sizeof(path), "/sys/kernel/slab/%s*", prefix);
	if (glob(path, 0, NULL, &caches))
		return 0;
	for (size_t i = 0; i < caches.gl_pathc; i++) {
		/* Or free objects that a CPU or KASAN keeps would count. */
		snprintf(path, sizeof(path), "%s/shrink", caches.gl_pathv[i]);
		write_text(path, "1");
		snprintf(path, sizeof(path), "%s/objects", caches.gl_pathv[i]);
		count += read_number(path);
	}
	globfree(&caches);
	return count;
}

void kmemleak_clear(void)
{
	write_text(KMEMLEAK, "clear");
}

bool kmemleak_is_clean(void)
{
	bool clean = true;
	char line[512];
	FILE *stream;

	if (access(KMEMLEAK, F_OK))
		return true;
	sleep(KMEMLEAK_AGE_S);
	/* An object is reported once two scans have found it unchanged. */
	for (int i = 0; i < 2; i++)
		if (write_text(KMEMLEAK, "scan")) {
			printf("# kmemleak is switched off\n");
			return false;
		}
	stream = fopen(KMEMLEAK, "re");
	if (!stream)
		return false;
	for (; fgets(line, sizeof(line), stream); clean = false)
		printf("# %s", line);
	fclose(stream);
	return clean;
}
