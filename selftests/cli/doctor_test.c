// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* lwscale doctor and a result's environment, on made-up /proc and /sys. */
#include <kselftest_harness.h>
#include <linux/capability.h>
#include <sys/prctl.h>
#include <sys/stat.h>

#include "lib/command.h"
#include "uapi/lwscale.h"
#include "userspace/cli/base/base.h"
#include "userspace/common/text.h"

#define DOCTOR "lwscale doctor --format json "
#define NATIVE_RUN \
	"lwscale run --backend native --workers 1 --duration 1ms --repeat 1 "

#define BOOST "sys/devices/system/cpu/cpufreq/boost"
#define CLOCK "sys/devices/system/clocksource/clocksource0/current_clocksource"
#define CONFIG "boot/config-6.1.0"
#define DKMS_MODULE "var/lib/dkms/lwscale/" LWSCALE_VERSION "/source"
#define EFI \
	"sys/firmware/efi/efivars/SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c"
#define GOVERNOR "sys/devices/system/cpu/cpufreq/policy1/scaling_governor"
#define LOCKDOWN "sys/kernel/security/lockdown"
#define MODULE "sys/module/lwscale"
#define NO_TURBO "sys/devices/system/cpu/intel_pstate/no_turbo"
#define PARANOID "proc/sys/kernel/perf_event_paranoid"
#define SIG_ENFORCE "sys/module/module/parameters/sig_enforce"
#define SMT "sys/devices/system/cpu/smt/active"
#define VERSION "sys/module/lwscale/version"

static const char *const healthy[][2] = {
	{ CONFIG,
	  "CONFIG_LOCKDEP_SUPPORT=y\n# CONFIG_KASAN is not set\nCONFIG_PREEMPT_NONE=y\n" },
	{ "dev/lwscale", "" },
	{ "lib/modules/6.1.0/build/Makefile", "" },
	{ "proc/cpuinfo", "model name\t: Xeon\nflags\t\t: fpu tsc\n" },
	{ "proc/loadavg", "0.05 0.10 0.20 1/80 123\n" },
	{ "proc/self/cgroup", "0::/a/b\n" },
	{ "proc/self/mountinfo",
	  "30 2 0:2 / /cg rw shared:4 - cgroup2 cgroup2 rw\n" },
	{ "proc/self/status", "Name:\tx\nCapEff:\t0000000000800000\n" },
	{ "proc/sys/kernel/modules_disabled", "0\n" },
	{ "proc/sys/kernel/osrelease", "6.1.0\n" },
	{ "proc/sys/kernel/version", "#1 SMP Debian\n" },
	{ PARANOID, "-1\n" },
	{ "cg/a/b/cpu.max", "max 100000\n" },
	{ CLOCK, "tsc\n" },
	{ BOOST, "0\n" },
	{ "sys/devices/system/cpu/cpufreq/policy0/scaling_governor",
	  "performance\n" },
	{ GOVERNOR, "performance\n" },
	{ SMT, "0\n" },
	{ "sys/firmware/acpi/tables", "" },
	{ LOCKDOWN, "[none] integrity confidentiality\n" },
	{ VERSION, LWSCALE_VERSION "\n" },
	{ SIG_ENFORCE, "N\n" },
};

static void save(const char *path, const char *text)
{
	char *copy = xasprintf("%s", path);
	FILE *file;

	for (char *c = copy; (c = strchr(c, '/')); *c++ = '/') {
		*c = '\0';
		mkdir(copy, 0755);
	}
	file = must(fopen(path, "we"));
	fputs(text, file);
	fclose(file);
	free(copy);
}

static void unload(void)
{
	unlink(VERSION);
	rmdir(MODULE);
	unlink("dev/lwscale");
}

/* Only a blocked run fails, and whatever is amiss comes with a remedy. */
static bool finds(const char *name, const char *status, const char *words)
{
	json_t *json, *checks, *check;
	struct command command;
	bool good = false, blocked = false;
	size_t i;

	command_run(&command, DOCTOR);
	json = json_loads(command.out, 0, NULL);
	checks = json_at(json, "checks");
	json_array_foreach(checks, i, check) {
		const char *got = json_string_at(check, "status");

		blocked |= !strcmp(got, "blocked");
		if (!strcmp(json_string_at(check, "check"), name))
			good = !strcmp(got, status) &&
			       strstr(json_string_at(check, "finding"),
				      words) &&
			       json_is_string(json_at(check, "remedy")) ==
				       !strstr("ok unknown", status);
	}
	good &= command.status == blocked &&
		json_is_true(json_at(json, "blocked")) == blocked;
	if (!good)
		fprintf(stderr, "%s%s", command.out, command.err);
	return good;
}

static size_t count(const json_t *json, const char *status)
{
	json_t *checks = json_at(json, "checks"), *check;
	size_t i, total = 0;

	json_array_foreach(checks, i, check)
		total += !strcmp(json_string_at(check, "status"), status);
	return total;
}

FIXTURE(tree)
{
	struct command command;
};

FIXTURE_SETUP(tree)
{
	command_enter_scratch();
	setenv("LWSCALE_SYSROOT", ".", 1);
	setenv("HWLOC_SYNTHETIC", "package:2 core:256 pu:2", 1);
	for (size_t i = 0; i < ARRAY_SIZE(healthy); i++)
		save(healthy[i][0], healthy[i][1]);
}

FIXTURE_TEARDOWN(tree)
{
	command_leave_scratch();
}

TEST_F(tree, a_healthy_machine_passes)
{
	json_t *json = command_json(DOCTOR);

	EXPECT_EQ(15, count(json, "ok"));
	EXPECT_EQ(2, json_number_at(json, "environment.topology.sockets"));
	EXPECT_EQ(512, json_number_at(json, "environment.topology.cores"));
	EXPECT_STREQ("none", json_string_at(json, "environment.preemption"));
	EXPECT_EQ(0, command_run(&self->command, "lwscale doctor"));
	EXPECT_NE(NULL, strstr(self->command.out, "can run, with 0 warnings"));
	EXPECT_EQ(NULL, strstr(self->command.out, "Remedies"));
}

TEST_F(tree, each_file_leads_to_its_finding)
{
	static const char *const cases[][5] = {
		{ VERSION, "0.0.1", "module", "warning", "0.0.1" },
		{ "proc/self/status", "\nCapEff:\t0000000000000000",
		  "permissions", "warning", "CAP_SYS_NICE" },
		{ "proc/sys/kernel/osrelease", "6.2", "headers", "note",
		  "/6.2/" },
		{ LOCKDOWN, "none [integrity]", "lockdown", "ok", "is loaded" },
		{ LOCKDOWN, "none [confidentiality]", "lockdown", "warning",
		  "perf" },
		{ "proc/cpuinfo", "model name\t: QEMU TCG CPU", "emulation",
		  "warning", "emulated" },
		{ "proc/cpuinfo", "x\nflags\t: fpu hypervisor\n", "emulation",
		  "note", "virtual" },
		{ CLOCK, "hpet", "clocksource", "warning", "hpet" },
		{ GOVERNOR, "ondemand", "governor", "warning",
		  "ondemand,performance" },
		{ BOOST, "1", "turbo", "warning", "on" },
		{ NO_TURBO, "0", "turbo", "warning", "on" },
		{ SMT, "1", "smt", "note", "on" },
		{ "cg/a/b/cpu.max", "150000 100000", "cpu-quota", "warning",
		  "1.5 of" },
		{ "cg/a/b/cpu.max", "1024 1", "cpu-quota", "ok", "enough" },
		{ "cg/a/b/cpu.max", "1 0", "cpu-quota", "unknown", "" },
		{ "proc/self/cgroup", "0::/../x", "cpu-quota", "unknown", "" },
		{ "proc/loadavg", "3.50 1 1 4/80 1", "load", "warning",
		  "3 more" },
		{ "proc/loadavg", "3.50 1 1 1/80 1", "load", "note", "3.50" },
		{ PARANOID, "2", "perf-event-paranoid", "note", "cannot see" },
		{ PARANOID, "3", "perf-event-paranoid", "note", "refused" },
		{ CONFIG, "CONFIG_KASAN=y", "debug-kernel", "warning",
		  "KASAN" },
		{ "proc/lockdep", "", "debug-kernel", "warning", "LOCKDEP" },
		{ "proc/sys/kernel/version", "#1 PREEMPT_RT x", "preemption",
		  "warning", "PREEMPT_RT" },
		{ "sys/kernel/realtime", "1", "preemption", "warning",
		  "PREEMPT_RT" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		const char *const *row = cases[i];
		char *before = lws_read_text(row[0]);

		save(row[0], row[1]);
		EXPECT_TRUE(finds(row[2], row[3], row[4]))
		TH_LOG("with %s in %s", row[1], row[0]);
		if (before)
			save(row[0], before);
		else
			unlink(row[0]);
		free(before);
	}
}

TEST_F(tree, a_missing_module_blocks_only_the_kernel_back_end)
{
	unload();
	EXPECT_TRUE(finds("module", "blocked", "not loaded"));
	EXPECT_EQ(1, command_run(&self->command, "lwscale doctor"));
	EXPECT_NE(NULL, strstr(self->command.out, "sudo insmod lwscale.ko"));
	EXPECT_EQ(1, count(command_json(DOCTOR "--backend native"), "note"));
}

TEST_F(tree, says_what_keeps_the_module_from_loading)
{
	unload();
	unlink("lib/modules/6.1.0/build/Makefile");
	EXPECT_TRUE(finds("headers", "warning", "6.1.0"));
	save(EFI, "attr\1");
	EXPECT_TRUE(finds("secure-boot", "warning", "unsigned"));
	save(SIG_ENFORCE, "Y");
	EXPECT_TRUE(finds("lockdown", "warning", "enforced"));
	save(LOCKDOWN, "none [integrity] confidentiality");
	EXPECT_TRUE(finds("lockdown", "warning", "integrity"));
	save("proc/sys/kernel/modules_disabled", "1");
	EXPECT_TRUE(finds("module", "blocked", "loads no modules"));
}

/* Whether the table has one remedy alone, for these checks and with these words. */
static bool prescribes(const char *checks, const char *words)
{
	char *start = xasprintf("Remedies:\n  %s: ", checks);
	struct command command;
	const char *remedy;
	bool good;

	command_run(&command, "lwscale doctor");
	remedy = strstr(command.out, start);
	good = remedy && strstr(remedy, words) &&
	       !strstr(remedy + strlen(start), "\n  ");
	if (!good)
		fputs(command.out, stderr);
	free(start);
	return good;
}

TEST_F(tree, a_rejected_key_has_one_remedy)
{
	const char *all = "module, secure-boot, lockdown";

	unload();
	save(SIG_ENFORCE, "Y");
	EXPECT_TRUE(prescribes("module, lockdown", "boot without"));

	save(EFI, "attr\1");
	save(LOCKDOWN, "none [integrity] confidentiality");
	EXPECT_TRUE(finds("module", "blocked", "signature"));
	EXPECT_TRUE(prescribes(all, "Key was rejected by service"));
	EXPECT_TRUE(prescribes(all, "sign-file"));

	/* DKMS's key is of use only if DKMS built the module. */
	save("var/lib/shim-signed/mok/MOK.der", "");
	EXPECT_TRUE(prescribes(all, "sign-file"));
	save(DKMS_MODULE, "");
	EXPECT_TRUE(
		prescribes(all, "--import /var/lib/shim-signed/mok/MOK.der"));
	save("var/lib/dkms/mok.pub", "");
	EXPECT_TRUE(prescribes(all, "--import /var/lib/dkms/mok.pub"));
}

TEST_F(tree, a_module_from_dkms_is_loaded_with_modprobe)
{
	unload();
	save(DKMS_MODULE, "");
	EXPECT_TRUE(prescribes("module", "sudo modprobe lwscale"));
}

TEST_F(tree, the_device_must_open)
{
	chmod("dev/lwscale", 0);
	if (!geteuid())
		ASSERT_EQ(0, prctl(PR_CAPBSET_DROP, CAP_DAC_OVERRIDE));
	EXPECT_TRUE(finds("permissions", "blocked", "no permission"));
	unlink("dev/lwscale");
	EXPECT_TRUE(finds("permissions", "blocked", "missing"));
}

TEST_F(tree, the_tightest_ancestor_sets_the_quota)
{
	save("cg/a/b/cpu.max", "200000 100000");
	save("cg/a/cpu.max", "50000 100000");
	EXPECT_TRUE(finds("cpu-quota", "warning",
			  "0.5 of 1024 CPUs, set by /cg/a:"));

	/* Version 1, as a container sees it. */
	save("proc/self/cgroup",
	     "3:cpuset:/\n2:cpu,cpuacct:/box/in\n0::/a/b\n");
	save("proc/self/mountinfo",
	     "31 2 0:3 /box /v\\0401 rw - cgroup none rw,cpu,cpuacct\n");
	save("v 1/in/cpu.cfs_quota_us", "-1");
	EXPECT_TRUE(finds("cpu-quota", "ok", "none"));
	save("v 1/cpu.cfs_quota_us", "25000");
	save("v 1/cpu.cfs_period_us", "100000");
	EXPECT_TRUE(finds("cpu-quota", "warning",
			  "0.25 of 1024 CPUs, set by /v 1:"));
}

TEST_F(tree, copes_with_empty_garbled_and_missing_files)
{
	static const char *const junk[] = { "", "\n",
					    "\xff\033[ nan : / - cgroup2 \\" };
	json_t *json;

	for (size_t i = 0; i < ARRAY_SIZE(junk); i++) {
		for (size_t j = 0; j < ARRAY_SIZE(healthy); j++)
			save(healthy[j][0], junk[i]);
		save(EFI, junk[i]);
		json = command_json(DOCTOR);
		EXPECT_EQ(14, count(json, "unknown"));
		EXPECT_TRUE(json_is_null(json_at(json, "environment.turbo")));
	}
	unlink(CLOCK);
	mkfifo(CLOCK, 0600);
	EXPECT_TRUE(finds("clocksource", "unknown", ""));

	setenv("LWSCALE_SYSROOT", "absent", 1);
	EXPECT_EQ(14,
		  count(command_json(DOCTOR "--backend native"), "unknown"));
	EXPECT_EQ(0, command_run(&self->command, NATIVE_RUN "-o a.json"));
	EXPECT_EQ(0, command_run(&self->command,
				 "lwscale report a.json -o a.html"));
}

TEST_F(tree, a_result_has_the_same_facts)
{
	json_t *doctor = json_at(command_json(DOCTOR), "environment");
	json_t *run = json_at(command_json(NATIVE_RUN "--format json"),
			      "environment");

	ASSERT_NE(NULL, run);
	json_object_set(run, "date", json_at(doctor, "date"));
	json_object_set(run, "command", json_at(doctor, "command"));
	EXPECT_TRUE(json_equal(doctor, run));
	ASSERT_EQ(0, command_run(&self->command, NATIVE_RUN "--format csv"));
	EXPECT_NE(NULL, strstr(self->command.out, ",topology_sockets,"));
}

TEST_F(tree, compare_lists_only_what_bears_on_timings)
{
	struct command *command = &self->command;

	ASSERT_EQ(0, command_run(command, NATIVE_RUN "-o a.json"));
	save("proc/loadavg", "9.00 1 1 7/80 1");
	save(GOVERNOR, "powersave");
	save("proc/lockdep", "");
	unload();
	ASSERT_EQ(0, command_run(command, NATIVE_RUN "-o b.json"));
	command_run(command, "lwscale compare a.json b.json");
	EXPECT_NE(NULL, strstr(command->out, "powersave"));
	EXPECT_NE(NULL, strstr(command->out, "LOCKDEP"));
	EXPECT_EQ(NULL, strstr(command->out, "load"));
}

TEST_F(tree, load_does_not_keep_a_study_from_resuming)
{
	const char *study = "lwscale study --backend native s.ini";
	struct command *command = &self->command;

	save("s.ini",
	     "[study]\nworkers = 1\nrepeat = 2\n[sweep a]\nduration = 1ms\n");
	ASSERT_EQ(1, command_run(command, xasprintf("%s -o /dev/full", study)));
	save(GOVERNOR, "powersave");
	EXPECT_TRUE(command_refused(study, 2, "another governor"));
	save(GOVERNOR, "performance");
	save("proc/loadavg", "9.00 1 1 7/80 1");
	EXPECT_EQ(0, command_run(command, study));
	EXPECT_NE(NULL, strstr(command->err, "resuming"));
}

TEST(bad_usage_is_refused)
{
	EXPECT_TRUE(command_refused(DOCTOR "--backend nativ", 2, "native"));
	EXPECT_TRUE(command_refused("lwscale doctor --format csv", 2, "json"));
	EXPECT_TRUE(command_refused("lwscale doctor extra", 2, "extra"));
}

TEST_HARNESS_MAIN
