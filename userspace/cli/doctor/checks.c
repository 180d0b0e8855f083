// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <stdarg.h>
#include <string.h>

#include "userspace/cli/doctor/checks.h"
#include "userspace/cli/system/system.h"
#include "userspace/common/text.h"

/* Half a CPU, on average over a minute. */
#define BUSY_LOAD 0.5

#define DKMS_KEY "/var/lib/dkms/mok.pub"
#define UBUNTU_DKMS_KEY "/var/lib/shim-signed/mok/MOK.der"
#define IF_REJECTED(remedy)                                            \
	"load the module; if that says 'Key was rejected by service' " \
	"or 'Operation not permitted' even as root, " remedy
#define ENROL(key) \
	"run 'sudo mokutil --import " key "', reboot, and choose 'Enroll MOK'"

enum severity {
	OK,
	UNKNOWN,
	NOTE,
	WARNING,
	BLOCKED
};

static const char *const severity_names[] = {
	[OK] = "ok",	       [UNKNOWN] = "unknown", [NOTE] = "note",
	[WARNING] = "warning", [BLOCKED] = "blocked",
};

struct finding {
	enum severity severity;
	json_t *text;
	const char *remedy;
};

static PRINTF_LIKE(3, 4) struct finding
	found(enum severity severity, const char *remedy, const char *format,
	      ...)
{
	struct finding finding = { .severity = severity, .remedy = remedy };
	va_list args;

	va_start(args, format);
	finding.text = must(json_vsprintf(format, args));
	va_end(args);
	return finding;
}

static bool is_true(const struct subject *subject, const char *key)
{
	return json_is_true(lookup(subject->facts, key));
}

static bool is_false(const struct subject *subject, const char *key)
{
	return json_is_false(lookup(subject->facts, key));
}

static const char *string(const struct subject *subject, const char *key)
{
	return json_string_value(lookup(subject->facts, key));
}

static bool is(const struct subject *subject, const char *key, const char *word)
{
	return string(subject, key) && !strcmp(string(subject, key), word);
}

static double number(const struct subject *subject, const char *key)
{
	return number_at(subject->facts, key);
}

/* A container may be given the device, and not /sys. */
static bool has_module(const struct subject *subject)
{
	return is_true(subject, "module_loaded") ||
	       (!is_false(subject, "module_loaded") &&
		!is(subject, "device_access", "missing"));
}

static bool has_dkms_module(void)
{
	return system_has("/var/lib/dkms/lwscale");
}

static bool wants_signatures(const struct subject *subject)
{
	return is_true(subject, "secure_boot") ||
	       is_true(subject, "signatures_enforced") ||
	       is(subject, "lockdown", "integrity") ||
	       is(subject, "lockdown", "confidentiality");
}

/* Several checks find this one obstacle, and they share its remedy. */
static const char *signature_remedy(const struct subject *subject)
{
	/* The kernel trusts an enrolled key only under Secure Boot. */
	if (is_false(subject, "secure_boot"))
		return IF_REJECTED(
			"boot without lockdown= and module.sig_enforce, "
			"or sign the module with a key built into this kernel");
	if (has_dkms_module() && system_has(DKMS_KEY))
		return IF_REJECTED(ENROL(DKMS_KEY));
	if (has_dkms_module() && system_has(UBUNTU_DKMS_KEY))
		return IF_REJECTED(ENROL(UBUNTU_DKMS_KEY));
	return IF_REJECTED(
		"sign lwscale.ko with the kernel's scripts/sign-file, "
		"enrol the key with 'sudo mokutil --import', and reboot; docs/install.md has the commands");
}

static const char *loading_remedy(void)
{
	if (has_dkms_module())
		return "'sudo modprobe lwscale', after 'sudo dkms autoinstall' if it is not found; "
		       "or use --backend native";
	return "'make', then 'sudo insmod lwscale.ko'; or use --backend native";
}

static struct finding check_module(const struct subject *subject)
{
	const char *reload =
		"'make' both, then 'sudo rmmod lwscale; sudo insmod lwscale.ko'";
	const char *version = string(subject, "module_loaded_version");

	if (!has_module(subject) && is_false(subject, "modules_allowed"))
		return found(
			BLOCKED,
			"boot a kernel with CONFIG_MODULES=y and kernel.modules_disabled=0, or use --backend native",
			"not loaded, and this kernel loads no modules");
	if (!has_module(subject) && wants_signatures(subject))
		return found(BLOCKED, signature_remedy(subject),
			     "not loaded, and it may need a trusted signature");
	if (!has_module(subject))
		return found(BLOCKED, loading_remedy(), "not loaded");
	if (subject->open_error && is(subject, "device_access", "granted"))
		return found(BLOCKED, reload, "%s", subject->open_error);
	if (!version)
		return found(UNKNOWN, NULL, "loaded, of unknown version");
	if (!is(subject, "version", version))
		return found(WARNING, reload, "version %s, but the tool is %s",
			     version, string(subject, "version"));
	return found(OK, NULL, "version %s is loaded", version);
}

static struct finding check_permissions(const struct subject *subject)
{
	if (is(subject, "device_access", "denied"))
		return found(
			BLOCKED,
			"run with sudo, or have root grant you access: 'sudo setfacl -m u:$USER:rw /dev/lwscale'",
			"no permission to open /dev/lwscale");
	if (is(subject, "device_access", "missing") && has_module(subject))
		return found(
			BLOCKED,
			"mount devtmpfs, or pass the device into this container",
			"the module is loaded, but /dev/lwscale is missing");
	if (is(subject, "device_access", "missing"))
		return found(UNKNOWN, NULL,
			     "no /dev/lwscale without the module");
	if (is_false(subject, "cap_sys_nice"))
		return found(
			WARNING, "run with sudo, or give --isolation none",
			"no CAP_SYS_NICE, which every isolation but none needs");
	return found(OK, NULL, "/dev/lwscale can be opened");
}

static struct finding check_headers(const struct subject *subject)
{
	if (is_true(subject, "kernel_headers"))
		return found(OK, NULL, "installed for %s",
			     string(subject, "kernel"));
	if (!is_false(subject, "kernel_headers"))
		return found(UNKNOWN, NULL, "the kernel's release is unknown");
	return found(
		has_module(subject) ? NOTE : WARNING,
		"to build the module, install linux-headers-$(uname -r) (kernel-devel on Fedora), or set KDIR",
		"none in /lib/modules/%s/build", string(subject, "kernel"));
}

/* Whether lwscale.ko is signed is not known, so these never block. */
static struct finding needs_signature(const struct subject *subject,
				      const char *cause)
{
	if (has_module(subject))
		return found(OK, NULL, "%s, but the module is loaded", cause);
	return found(WARNING, signature_remedy(subject),
		     "%s: an unsigned module may be refused", cause);
}

static struct finding check_secure_boot(const struct subject *subject)
{
	if (is_true(subject, "secure_boot"))
		return needs_signature(subject, "on");
	if (is_false(subject, "secure_boot"))
		return found(OK, NULL, "off");
	return found(UNKNOWN, NULL, "cannot read the EFI variable");
}

static struct finding check_lockdown(const struct subject *subject)
{
	if (is(subject, "lockdown", "confidentiality"))
		return found(
			WARNING,
			"boot with lockdown=integrity for perf, or without lockdown for an unsigned module too",
			"confidentiality: no perf in the kernel, and no unsigned modules");
	if (is(subject, "lockdown", "integrity"))
		return needs_signature(subject, "integrity");
	if (is_true(subject, "signatures_enforced"))
		return needs_signature(subject, "signatures are enforced");
	if (is(subject, "lockdown", "none"))
		return found(OK, NULL, "none");
	return found(UNKNOWN, NULL,
		     "cannot read /sys/kernel/security/lockdown");
}

static struct finding check_emulation(const struct subject *subject)
{
	bool in_uml = is(subject, "guest", "uml");

	if (in_uml && !subject->needs_module)
		return found(
			BLOCKED, "run it on the host",
			"the uml guest, where a process's threads take turns");
	if (in_uml && is_true(subject, "emulated"))
		return found(
			WARNING, "boot it with selftests/vm/run --kernel uml",
			"a uml guest whose CPUs are not pinned: timings say nothing about hardware");
	if (in_uml)
		return found(
			NOTE,
			"keep the host idle, and use isolation preempt or irq",
			"the uml guest: the host can preempt a lock's holder, and wake-ups are slow");
	if (is_true(subject, "emulated"))
		return found(
			WARNING, "measure on hardware, or give QEMU -accel kvm",
			"the CPUs are emulated: timings say nothing about hardware");
	if (is_true(subject, "hypervisor"))
		return found(
			NOTE,
			"prefer bare metal, or pin each virtual CPU to an idle core of the host",
			"a virtual machine: the host can preempt a lock's holder");
	if (is_false(subject, "emulated"))
		return found(OK, NULL, "none seen");
	return found(UNKNOWN, NULL, "cannot identify the CPU");
}

static struct finding check_clocksource(const struct subject *subject)
{
	const char *name = string(subject, "clocksource");

	if (!name)
		return found(UNKNOWN, NULL, "cannot read current_clocksource");
	if (lws_has_word("hpet acpi_pm pit jiffies refined-jiffies", ' ', name))
		return found(
			WARNING,
			"write a better one, such as tsc, to /sys/devices/system/clocksource/clocksource0/current_clocksource; dmesg says why the kernel gave it up",
			"%s is slow to read or coarse", name);
	return found(OK, NULL, "%s", name);
}

static struct finding check_governor(const struct subject *subject)
{
	if (!string(subject, "governor"))
		return found(UNKNOWN, NULL,
			     "this kernel shows no cpufreq policy");
	if (is(subject, "governor", "performance"))
		return found(OK, NULL, "performance");
	return found(
		WARNING, "'sudo cpupower frequency-set -g performance'",
		"%s: workers that sleep may run slower than those that spin",
		string(subject, "governor"));
}

static struct finding check_turbo(const struct subject *subject)
{
	if (is_true(subject, "turbo"))
		return found(
			WARNING,
			"in /sys/devices/system/cpu, write 1 to intel_pstate/no_turbo or 0 to cpufreq/boost",
			"on: few workers get a faster clock than many");
	if (is_false(subject, "turbo"))
		return found(OK, NULL, "off");
	return found(UNKNOWN, NULL, "this kernel shows no switch for it");
}

static struct finding check_smt(const struct subject *subject)
{
	if (is_true(subject, "smt"))
		return found(
			NOTE,
			"use --placement cores with no more workers than cores, or write off to /sys/devices/system/cpu/smt/control",
			"on: workers on one core share its cache and its time");
	if (is_false(subject, "smt"))
		return found(OK, NULL, "off");
	return found(UNKNOWN, NULL, "cannot read smt/active");
}

static struct finding check_quota(const struct subject *subject)
{
	const char *cgroup = string(subject, "cpu_quota_cgroup");
	double cpus = number(subject, "topology.allowed_cpus");
	double quota = number(subject, "cpu_quota");

	if (is_false(subject, "cpu_limited"))
		return found(OK, NULL, "none");
	if (!is_true(subject, "cpu_limited"))
		return found(UNKNOWN, NULL,
			     "cannot read this process's cgroup");
	if (quota >= cpus)
		return found(OK, NULL, "%g CPUs, enough for all %g", quota,
			     cpus);
	return found(
		WARNING,
		"lift the limit (docker --cpus, systemd's CPUQuota=) and confine with a cpuset, or keep --workers within it",
		"%g of %g CPUs, set by %s: more workers are throttled", quota,
		cpus, cgroup ? cgroup : "a cgroup");
}

/* The average remembers work that has ended, and one glance can mislead. */
static struct finding check_load(const struct subject *subject)
{
	double average = number(subject, "load_average");
	double others = number(subject, "other_tasks");

	if (!lookup(subject->facts, "load_average"))
		return found(UNKNOWN, NULL, "cannot read /proc/loadavg");
	if (average < BUSY_LOAD)
		return found(OK, NULL, "average %.2f", average);
	if (!others)
		return found(
			NOTE,
			"unless an earlier run explains it, look for bursts of work with top",
			"average %.2f, but no other task was seen running",
			average);
	return found(
		WARNING,
		"stop the other work (top shows it), or keep clear of it with --cpus",
		"average %.2f, with %g more running now", average, others);
}

static struct finding check_perf(const struct subject *subject)
{
	double level = number(subject, "perf_event_paranoid");

	if (!lookup(subject->facts, "perf_event_paranoid"))
		return found(UNKNOWN, NULL, "this kernel may lack perf events");
	if (level <= 1)
		return found(OK, NULL, "%g", level);
	if (is_true(subject, "cap_perfmon"))
		return found(OK, NULL, "%g, but you are privileged", level);
	return found(
		NOTE,
		"run with sudo, or 'sudo sysctl kernel.perf_event_paranoid=1'",
		"%g: perf and --events %s", level,
		level > 2 ? "may be refused" : "cannot see the kernel");
}

static struct finding check_debug(const struct subject *subject)
{
	json_t *options = lookup(subject->facts, "debug_options");
	size_t count = json_array_size(options);

	if (!options)
		return found(UNKNOWN, NULL,
			     "cannot find the kernel's configuration");
	if (!count)
		return found(OK, NULL, "no costly debugging options");
	return found(WARNING,
		     "boot a production kernel; --format json lists the options",
		     "CONFIG_%s%s: the kernel's locks and wake-ups are slowed",
		     json_string_value(json_array_get(options, 0)),
		     count > 1 ? " and more" : "");
}

static struct finding check_preemption(const struct subject *subject)
{
	if (is(subject, "preemption", "rt"))
		return found(
			WARNING,
			"boot a kernel without PREEMPT_RT, unless that is what you mean to measure",
			"PREEMPT_RT: the kernel's spinlocks sleep, and wake-ups differ");
	if (!string(subject, "preemption"))
		return found(UNKNOWN, NULL, "cannot tell the model");
	return found(OK, NULL, "%s", string(subject, "preemption"));
}

static const struct {
	const char *name;
	struct finding (*examine)(const struct subject *subject);
	bool for_module;
} checks[] = {
	{ "module", check_module, true },
	{ "permissions", check_permissions, true },
	{ "headers", check_headers, true },
	{ "secure-boot", check_secure_boot, true },
	{ "lockdown", check_lockdown, true },
	{ "emulation", check_emulation, false },
	{ "clocksource", check_clocksource, false },
	{ "governor", check_governor, false },
	{ "turbo", check_turbo, false },
	{ "smt", check_smt, false },
	{ "cpu-quota", check_quota, false },
	{ "load", check_load, false },
	{ "perf-event-paranoid", check_perf, false },
	{ "debug-kernel", check_debug, false },
	{ "preemption", check_preemption, false },
};

json_t *doctor_check_all(const struct subject *subject)
{
	json_t *findings = json_array();

	for (size_t i = 0; i < ARRAY_SIZE(checks); i++) {
		struct finding finding = checks[i].examine(subject);

		if (checks[i].for_module && !subject->needs_module &&
		    finding.severity > NOTE)
			finding.severity = NOTE;
		append(findings,
		       json_pack("{ss ss so ss?}", "check", checks[i].name,
				 "status", severity_names[finding.severity],
				 "finding", finding.text, "remedy",
				 finding.remedy));
	}
	return findings;
}
