// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Which kernel this is, and how it was configured. */
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

#include "userspace/cli/system/facts.h"
#include "userspace/cli/system/system.h"
#include "userspace/common/text.h"

static const struct {
	const char *name;
	const char *config;
} models[] = {
	{ "none", "CONFIG_PREEMPT_NONE=y" },
	{ "voluntary", "CONFIG_PREEMPT_VOLUNTARY=y" },
	{ "full", "CONFIG_PREEMPT=y" },
	{ "lazy", "CONFIG_PREEMPT_LAZY=y" },
};

/* Those that slow locks, scheduling or memory accesses a great deal. */
static const struct {
	const char *name;
	const char *sign; /* a file that gives it away, if any does */
} debug_options[] = {
	{ "LOCKDEP", "/proc/lockdep" },
	{ "PROVE_LOCKING", "/proc/lockdep_chains" },
	{ "LOCK_STAT", "/proc/lock_stat" },
	{ "DEBUG_SPINLOCK", NULL },
	{ "DEBUG_MUTEXES", NULL },
	{ "DEBUG_RWSEMS", NULL },
	{ "DEBUG_PREEMPT", NULL },
	{ "DEBUG_ATOMIC_SLEEP", NULL },
	{ "DEBUG_OBJECTS", NULL },
	{ "DEBUG_KMEMLEAK", "/sys/module/kmemleak" },
	{ "KASAN", NULL },
	{ "KCSAN", "/sys/module/kcsan" },
	{ "KMSAN", NULL },
	{ "KCOV_INSTRUMENT_ALL", NULL },
	{ "GCOV_PROFILE_ALL", NULL },
};

const char *preemption_model(const char *debugfs, const char *cmdline,
			     const char *config, const char *version)
{
	bool dynamic = lws_has_word(version, ' ', "PREEMPT_DYNAMIC");

	if (lws_has_word(version, ' ', "PREEMPT_RT"))
		return "rt";
	for (size_t i = 0; i < ARRAY_SIZE(models); i++)
		if (lws_has_word(debugfs, ' ',
				 text_printf("(%s)", models[i].name).s))
			return models[i].name;
	for (size_t i = 0; dynamic && i < ARRAY_SIZE(models); i++)
		if (lws_has_word(cmdline, ' ',
				 text_printf("preempt=%s", models[i].name).s))
			return models[i].name;
	for (size_t i = 0; i < ARRAY_SIZE(models); i++)
		if (lws_has_word(config, '\n', models[i].config))
			return models[i].name;
	return lws_has_word(version, ' ', "PREEMPT") ? "full" : NULL;
}

static char *read_config(const char *release)
{
	static const char *const places[][2] = {
		{ "/boot/config-", "" },
		{ "/lib/modules/", "/config" },
		{ "/lib/modules/", "/build/.config" },
	};

	for (size_t i = 0; release && i < ARRAY_SIZE(places); i++) {
		char *path = xasprintf("%s%s%s", places[i][0], release,
				       places[i][1]);
		char *config = system_text(path);

		free(path);
		if (config && strstr(config, "CONFIG_"))
			return config;
		free(config);
	}
	return NULL;
}

static void gather_debugging(json_t *facts, const char *config)
{
	json_t *found = json_array();
	bool known;

	for (size_t i = 0; i < ARRAY_SIZE(debug_options); i++) {
		const char *name = debug_options[i].name;
		const char *sign = debug_options[i].sign;

		if (lws_has_word(config, '\n',
				 text_printf("CONFIG_%s=y", name).s) ||
		    (sign && system_has(sign)))
			append(found, json_string(name));
	}
	known = config || json_array_size(found);
	put(facts, "debug_kernel",
	    known ? json_boolean(json_array_size(found)) : json_null());
	put(facts, "debug_options", known ? json_incref(found) : json_null());
	json_decref(found);
}

void gather_kernel(json_t *facts)
{
	char *debugfs = system_text("/sys/kernel/debug/sched/preempt");
	char *release = system_word("/proc/sys/kernel/osrelease");
	char *version = system_text("/proc/sys/kernel/version");
	char *cmdline = system_text("/proc/cmdline"), *config;
	struct utsname system;
	const char *model;

	uname(&system);
	if (!*system_root()) {
		release = release ? release : must(strdup(system.release));
		version = version ? version : must(strdup(system.version));
	}
	config = read_config(release);
	model = preemption_model(debugfs, cmdline, config, version);
	if (json_is_true(flag_fact("/sys/kernel/realtime")) ||
	    lws_has_word(config, '\n', "CONFIG_PREEMPT_RT=y"))
		model = "rt";

	put(facts, "kernel", json_pack("s?", release));
	put(facts, "arch", json_string(system.machine));
	put(facts, "preemption", json_pack("s?", model));
	gather_debugging(facts, config);
	free(config);
	free(cmdline);
	free(version);
	free(release);
	free(debugfs);
}
