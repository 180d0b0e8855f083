// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Whether the module can be built, loaded and used, and perf with it. */
#include <errno.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "userspace/cli/system/facts.h"
#include "userspace/cli/system/system.h"
#include "userspace/common/text.h"

#define SECURE_BOOT \
	"/sys/firmware/efi/efivars/SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c"

static json_t *module_loaded(void)
{
	if (!system_has("/sys/module"))
		return json_null();
	return json_boolean(system_has("/sys/module/lwscale"));
}

static json_t *modules_allowed(void)
{
	json_t *disabled = flag_fact("/proc/sys/kernel/modules_disabled");

	if (json_is_boolean(disabled))
		return json_boolean(json_is_false(disabled));
	/* A kernel without CONFIG_MODULES has neither file. */
	if (system_has("/proc/version") && !system_has("/proc/modules"))
		return json_false();
	return json_null();
}

static json_t *device_access(void)
{
	char *path = system_path("/dev/lwscale");
	int err = faccessat(AT_FDCWD, path, R_OK | W_OK, AT_EACCESS) ? errno :
								       0;

	free(path);
	if (err == EACCES || err == EPERM)
		return json_string("denied");
	return json_string(err ? "missing" : "granted");
}

static json_t *has_capability(unsigned int number)
{
	static const char label[] = "\nCapEff:\t";
	char *status = system_text("/proc/self/status");
	const char *mask = status ? strstr(status, label) : NULL;
	json_t *has = json_null();

	if (mask) {
		mask += strlen(label);
		if (strspn(mask, "0123456789abcdef") == 16)
			has = json_boolean(strtoull(mask, NULL, 16) >> number &
					   1);
	}
	free(status);
	return has;
}

static json_t *has_headers(const char *release)
{
	char *path;
	bool found;

	if (!release)
		return json_null();
	path = xasprintf("/lib/modules/%s/build/Makefile", release);
	found = system_has(path);
	free(path);
	return json_boolean(found);
}

static json_t *secure_boot(void)
{
	size_t size;
	char *data = system_bytes(SECURE_BOOT, 6, &size);
	/* Four bytes of attributes come before the value. */
	int value = data && size == 5 ? data[4] : -1;

	free(data);
	if (value == 0 || value == 1)
		return json_boolean(value);
	/* Containers hide all of /sys/firmware, which is not a lack of EFI. */
	if (!system_has("/sys/firmware/efi") &&
	    (system_has("/sys/firmware/acpi") ||
	     system_has("/sys/firmware/devicetree")))
		return json_false();
	return json_null();
}

static json_t *lockdown_mode(void)
{
	static const char *const modes[][2] = {
		{ "[none]", "none" },
		{ "[integrity]", "integrity" },
		{ "[confidentiality]", "confidentiality" },
	};
	char *text = system_text("/sys/kernel/security/lockdown");
	const char *mode = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(modes); i++)
		if (lws_has_word(text, ' ', modes[i][0]))
			mode = modes[i][1];
	free(text);
	return json_pack("s?", mode);
}

static json_t *paranoia_level(void)
{
	long long level;

	if (!system_integer("/proc/sys/kernel/perf_event_paranoid", &level))
		return json_null();
	return json_integer(level);
}

void gather_access(json_t *facts)
{
	put(facts, "module_loaded", module_loaded());
	put(facts, "module_loaded_version",
	    word_fact("/sys/module/lwscale/version"));
	put(facts, "modules_allowed", modules_allowed());
	put(facts, "signatures_enforced",
	    flag_fact("/sys/module/module/parameters/sig_enforce"));
	put(facts, "device_access", device_access());
	put(facts, "cap_sys_nice", has_capability(CAP_SYS_NICE));
	put(facts, "cap_perfmon",
	    json_is_true(has_capability(CAP_SYS_ADMIN)) ?
		    json_true() :
		    has_capability(CAP_PERFMON));
	put(facts, "kernel_headers", has_headers(text_at(facts, "kernel")));
	put(facts, "secure_boot", secure_boot());
	put(facts, "lockdown", lockdown_mode());
	put(facts, "perf_event_paranoid", paranoia_level());
}
