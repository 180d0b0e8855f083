// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <ctype.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <time.h>

#include "uapi/lwscale.h"
#include "userspace/cli/environment.h"
#include "userspace/cli/json.h"
#include "userspace/cli/names.h"
#include "userspace/cli/units.h"
#include "userspace/cli/util.h"

#ifdef __x86_64__
#include <cpuid.h>

static bool is_emulated(void)
{
	unsigned int leaves, name[3];

	__cpuid(0x40000000, leaves, name[0], name[1], name[2]);
	return !memcmp(name, "TCGTCGTCGTCG", sizeof(name));
}
#elif defined(__aarch64__)
/*
 * No register names the hypervisor. But QEMU's "max" CPU is part 'Q' of
 * implementer 0, and its models of real CPUs have a 62.5 MHz timer, where an
 * accelerated guest sees the host's.
 */
static bool is_emulated(void)
{
	char *text = read_text(
		"/sys/devices/system/cpu/cpu0/regs/identification/midr_el1");
	unsigned long midr = text ? strtoul(text, NULL, 16) : 0, hertz;

	free(text);
	asm("mrs %0, cntfrq_el0" : "=r"(hertz));
	return (midr & 0xff00fff0) == 'Q' << 4 || hertz == 62500000;
}
#else
static bool is_emulated(void)
{
	return false;
}
#endif

const char *environment_timing(void)
{
	return is_emulated() ? "emulated" : "measured";
}

static const struct {
	const char *name;
	const char *config;
} models[] = {
	{ "none", "CONFIG_PREEMPT_NONE=y" },
	{ "voluntary", "CONFIG_PREEMPT_VOLUNTARY=y" },
	{ "full", "CONFIG_PREEMPT=y" },
	{ "lazy", "CONFIG_PREEMPT_LAZY=y" },
};

static bool has_word(const char *text, char separator, const char *word)
{
	struct names words = names_split(text ? text : "", separator);
	bool found = names_find(&words, word) >= 0;

	names_free(&words);
	return found;
}

const char *preemption_model(const char *debugfs, const char *cmdline,
			     const char *config, const char *version)
{
	bool dynamic = has_word(version, ' ', "PREEMPT_DYNAMIC");

	if (has_word(version, ' ', "PREEMPT_RT"))
		return "rt";
	for (size_t i = 0; i < ARRAY_SIZE(models); i++)
		if (has_word(debugfs, ' ',
			     text_printf("(%s)", models[i].name).s))
			return models[i].name;
	for (size_t i = 0; dynamic && i < ARRAY_SIZE(models); i++)
		if (has_word(cmdline, ' ',
			     text_printf("preempt=%s", models[i].name).s))
			return models[i].name;
	for (size_t i = 0; i < ARRAY_SIZE(models); i++)
		if (has_word(config, '\n', models[i].config))
			return models[i].name;
	return has_word(version, ' ', "PREEMPT") ? "full" : NULL;
}

static const char *read_preemption(const struct utsname *system)
{
	char *path = xasprintf("/boot/config-%s", system->release);
	char *debugfs = read_text("/sys/kernel/debug/sched/preempt");
	char *cmdline = read_text("/proc/cmdline");
	char *config = read_text(path);
	const char *model;

	model = preemption_model(debugfs, cmdline, config, system->version);
	free(config);
	free(cmdline);
	free(debugfs);
	free(path);
	return model;
}

static const char *cpu_fact(hwloc_topology_t topology, const char *name)
{
	hwloc_obj_t object = hwloc_get_obj_by_type(topology, HWLOC_OBJ_PU, 0);

	for (; object; object = object->parent)
		if (hwloc_obj_get_info_by_name(object, name))
			return hwloc_obj_get_info_by_name(object, name);
	return NULL;
}

static json_t *cpu_json(hwloc_topology_t topology)
{
	const char *model = cpu_fact(topology, "CPUModel");
	const char *implementer = cpu_fact(topology, "CPUImplementer");
	const char *part = cpu_fact(topology, "CPUPart");

	if (model)
		return json_string(model);
	if (implementer && part)
		return json_sprintf("implementer %s part %s", implementer,
				    part);
	return NULL;
}

static bool is_printable(const char *word)
{
	json_t *utf8 = json_string(word);
	bool printable = utf8;

	json_decref(utf8);
	for (; *word; word++)
		printable &= !iscntrl((unsigned char)*word);
	return printable;
}

static bool is_plain(const char *word)
{
	for (const char *c = word; *c; c++)
		if (!isalnum((unsigned char)*c) && !strchr("%+,-./:=@_", *c))
			return false;
	return *word;
}

char *shell_quote(const char *word)
{
	bool printable = is_printable(word);
	char *quoted, *end;

	if (is_plain(word))
		return must(strdup(word));
	quoted = xcalloc(strlen(word) + 1, 4);
	end = stpcpy(quoted, printable ? "'" : "$'");
	for (; *word; word++) {
		unsigned char c = *word;

		if (printable && c == '\'')
			end = stpcpy(end, "'\\''");
		else if (printable || isalnum(c))
			*end++ = *word;
		else
			end = stpcpy(end, text_printf("\\%03o", c).s);
	}
	*end = '\'';
	return quoted;
}

static json_t *command_json(char *const *argv)
{
	struct names words = {};
	json_t *command;
	char *text;

	names_add(&words, "lwscale");
	for (; *argv; argv++) {
		text = shell_quote(*argv);
		names_add(&words, text);
		free(text);
	}
	text = names_join(&words, " ");
	command = json_string(text);
	free(text);
	names_free(&words);
	return command;
}

json_t *environment_json(hwloc_topology_t topology, const char *module_version,
			 char *const *argv)
{
	json_t *json = json_object();
	time_t now = time(NULL);
	struct utsname system;
	char date[32];

	uname(&system);
	strftime(date, sizeof(date), "%Y-%m-%dT%H:%M:%SZ", gmtime(&now));
	put(json, "kernel", json_string(system.release));
	put(json, "arch", json_string(system.machine));
	put(json, "cpu", json_pack("o?", cpu_json(topology)));
	put(json, "preemption", json_pack("s?", read_preemption(&system)));
	put(json, "version", json_string(LWSCALE_VERSION));
	put(json, "module_version", json_pack("s?", module_version));
	put(json, "date", json_string(date));
	put(json, "command", command_json(argv));
	return json;
}
