// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "uapi/lwscale.h"
#include "userspace/cli/system/facts.h"
#include "userspace/cli/system/system.h"
#include "userspace/common/text.h"

json_t *word_fact(const char *path)
{
	char *word = system_word(path);
	json_t *json = json_pack("s?", word);

	free(word);
	return json;
}

json_t *flag_fact(const char *path)
{
	char *word = system_word(path);
	json_t *json = json_null();

	if (word && !word[1] && strchr("01NY", *word))
		json = json_boolean(strchr("1Y", *word));
	free(word);
	return json;
}

static enum fact_kind kind_of(const char *key)
{
	if (lws_has_word("arch cpu topology version module_version", ' ',
			 key) ||
	    lws_has_word("machine machine_digest guest postgres postgres_build",
			 ' ', key) ||
	    lws_has_word("kernel preemption debug_kernel debug_options", ' ',
			 key))
		return FACT_MACHINE;
	if (lws_has_word("smt clocksource governor turbo cpu_quota", ' ', key))
		return FACT_TUNING;
	return FACT_INCIDENTAL;
}

json_t *environment_select(const json_t *environment, unsigned int kinds)
{
	json_t *chosen = json_object(), *value;
	const char *key;

	json_object_foreach((json_t *)environment, key, value)
		if (kind_of(key) & kinds)
			put(chosen, key, json_incref(value));
	return chosen;
}

static json_t *command_json(char *const *argv)
{
	struct names words = {};

	names_add(&words, "lwscale");
	for (; *argv; argv++) {
		char *quoted = shell_quote(*argv);

		names_add(&words, quoted);
		free(quoted);
	}
	return json_joined(&words, " ");
}

json_t *environment_json(hwloc_topology_t topology, const char *module_version,
			 char *const *argv)
{
	json_t *json = json_object();
	time_t now = time(NULL);
	char date[32];

	gather_kernel(json);
	gather_cpus(json, topology);
	gather_guest(json);
	gather_quota(json);
	gather_access(json);
	strftime(date, sizeof(date), "%Y-%m-%dT%H:%M:%SZ", gmtime(&now));
	put(json, "version", json_string(LWSCALE_VERSION));
	put(json, "module_version", json_pack("s?", module_version));
	put(json, "date", json_string(date));
	put(json, "command", command_json(argv));
	put(json, "machine", json_null());
	put(json, "machine_digest", json_null());
	put(json, "models", json_null());
	put(json, "postgres", json_null());
	put(json, "postgres_build", json_null());
	return json;
}
