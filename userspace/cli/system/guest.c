// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Whether this is a User-mode Linux guest, and what it has of its host. */
#include <stdlib.h>
#include <string.h>

#include "userspace/cli/system/facts.h"
#include "userspace/cli/system/system.h"
#include "userspace/lib/internal.h"

/* From the module that selftests/vm/run pins the guest's CPUs with. */
#define HOST_CPUS "/sys/module/uml_pin/parameters/host_cpus"

const char *environment_guest(void)
{
	return system_has(LWS_UML_FILE) ? "uml" : NULL;
}

bool is_foreign_guest(void)
{
	return environment_guest() && !system_has(HOST_CPUS);
}

const char *result_guest(const json_t *result)
{
	return text_at(result, "environment.guest");
}

struct text timing_text(const char *timing, const char *guest)
{
	if (!guest)
		return text_printf("%s", timing);
	return text_printf("%s in the %s guest", timing, guest);
}

static json_t *host_cpus_json(void)
{
	char *text = system_text(HOST_CPUS), *rest = text;
	json_t *cpus = text ? json_array() : json_null();
	long long cpu;

	while (parse_integer(strsep(&rest, ","), &cpu))
		append(cpus, json_integer(cpu));
	free(text);
	return cpus;
}

void gather_guest(json_t *facts)
{
	put(facts, "guest", json_pack("s?", environment_guest()));
	put(facts, "host_cpus", host_cpus_json());
}
