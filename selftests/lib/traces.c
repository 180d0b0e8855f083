// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "traces.h"

static struct lwscale_trace_group group_of(const char *word, unsigned int index)
{
	static const char *const scopes[] = { "shared", "private", "cold",
					      "worker" };
	struct lwscale_trace_group group = { .lock_class = index, .count = 1 };

	for (unsigned int scope = 0; scope <= LWSCALE_TRACE_BY_WORKER; scope++)
		if (!strncmp(word, scopes[scope], strlen(scopes[scope])))
			group.scope = scope;
	if (strchr(word, '='))
		group.count = strtoul(strchr(word, '=') + 1, NULL, 10);
	return group;
}

static struct lwscale_trace_event event_of(const char *word, uint32_t work_ns)
{
	/* In the order of enum lwscale_trace_op. */
	static const char letters[] = ";zXTOtoVRCU";
	char *end, letter = *word == 'S' ? 'X' : *word;
	struct lwscale_trace_event event = {
		.work_ns = work_ns,
		.group = strtoul(word + 1, &end, 10),
		.op = strchr(letters, letter) - letters,
		.mode = !!strchr("XTOto", *word),
	};

	if (*end == '.')
		event.member = strtoul(end + 1, NULL, 10);
	return event;
}

struct lwscale_data trace_of(const char *groups, const char *events)
{
	struct lwscale_trace_header header = { .magic = LWSCALE_TRACE_MAGIC,
					       .format = 1,
					       .server_version = 180001,
					       .clients = 2,
					       .cpu = "A CPU" };
	struct lwscale_trace_group made[LWSCALE_TRACE_MAX_CLASSES];
	char *copy = strdup(groups), *rest = copy, *word, *bytes;
	uint32_t work_ns = 0;
	size_t size;
	FILE *file = open_memstream(&bytes, &size);

	fwrite(&header, sizeof(header), 1, file);
	for (; (word = strsep(&rest, " ")); header.nr_groups++) {
		struct lwscale_trace_class entry = { .flags = !strcmp(word,
								      "spin") };

		snprintf(entry.name, sizeof(entry.name), "g%u",
			 header.nr_classes++);
		fwrite(&entry, sizeof(entry), 1, file);
		made[header.nr_groups] = group_of(word, header.nr_groups);
	}
	fwrite(made, sizeof(*made), header.nr_groups, file);
	free(copy);
	copy = strdup(events);
	for (word = strtok_r(copy, " ", &rest); word;
	     word = strtok_r(NULL, " ", &rest)) {
		struct lwscale_trace_event event;

		if (*word == 'w') {
			work_ns = strtoul(word + 1, NULL, 10);
			continue;
		}
		event = event_of(word, work_ns);
		fwrite(&event, sizeof(event), 1, file);
		header.nr_events++;
		work_ns = 0;
	}
	free(copy);
	fclose(file);
	memcpy(bytes, &header, sizeof(header));
	return (struct lwscale_data){ bytes, size };
}
