// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* What the lwscale command does only with the module. */
#include <kselftest_harness.h>
#include <sys/stat.h>

#include "lib/command.h"
#include "lib/runs.h"

TEST(stats_rise_by_what_a_run_reports)
{
	const char *path = "locks.lw-xadd.acquired_shared";
	json_t *before = command_json("lwscale stats --format json");
	json_t *result = command_json(QUICK_RUN "--lock lw-xadd --format json");
	json_t *after = command_json("lwscale stats --format json");
	double unreported =
		json_number_at(after, path) - json_number_at(before, path) -
		json_number_at(result, "results.0.runs.0.acquired.shared");

	/* The totals include a disturbed run that was thrown away. */
	EXPECT_TRUE(json_number_at(result, "results.0.redone") ?
			    unreported > 0 :
			    unreported == 0);
}

TEST(the_table_of_stats_has_only_locks_that_were_used)
{
	json_t *stats, *counters;
	struct command command;
	const char *lock;

	ASSERT_NE(NULL, command_json(QUICK_RUN "--lock mcs --format json"));
	stats = command_json("lwscale stats --format json");
	ASSERT_EQ(0, command_run(&command, "lwscale stats"));
	EXPECT_NE(NULL, strstr(command.out, "\nmcs "));
	json_object_foreach(json_at(stats, "locks"), lock, counters) {
		char row[64];

		snprintf(row, sizeof(row), "\n%s ", lock);
		if (!json_number_at(counters, "acquired_shared") &&
		    !json_number_at(counters, "acquired_exclusive"))
			EXPECT_EQ(NULL, strstr(command.out, row));
	}
	EXPECT_EQ(1,
		  command_run(&command, "lwscale stats | grep '.\\{101\\}'"));
}

TEST(stats_watch_repeats_until_ctrl_c)
{
	struct command command;
	struct stat out;

	command_start(&command, "lwscale stats --watch 10ms --format csv");
	do {
		usleep(10000);
		ASSERT_EQ(0, fstat(command.out_fd, &out));
	} while (out.st_size < 4000);
	kill(command.pid, SIGINT);
	EXPECT_EQ(0, command_finish(&command));
	EXPECT_EQ(command.out, strstr(command.out, "lock,acquired_"));
	EXPECT_EQ(NULL, strstr(command.out, "\nlock,"));
}

TEST(emulation_is_stated)
{
	const char *timing;
	json_t *result;

	if (kernel_is_uml())
		SKIP(return, NOT_IN_UML "refuses the native back end");
	result = command_json(QUICK_RUN "--backend native --format json");
	timing = json_string_at(result, "results.0.timing");
	ASSERT_NE(NULL, result);
	/* The name that selftests/vm/run gives its CPU when it has no KVM. */
	if (strstr(json_string_at(result, "environment.cpu"), "emulated"))
		EXPECT_STREQ("emulated", timing);
}

TEST(refusals_name_the_remedy)
{
	EXPECT_TRUE(command_refused(RUN "--lock pthread-rwlock", 2,
				    "--backend native"));
	EXPECT_TRUE(command_refused(RUN "--isolation preempt --workers 4096", 2,
				    "a CPU for each worker"));
	EXPECT_TRUE(
		command_refused(RUN "--isolation irq --hold 50ms", 2, "hold"));
}

TEST(all_skips_the_locks_that_must_sleep)
{
	struct command command;

	EXPECT_EQ(0, command_run(&command, QUICK_RUN
				 "--lock all --isolation preempt --workers 1"));
	EXPECT_NE(NULL, strstr(command.err, "skipping k-mutex"));
	EXPECT_EQ(NULL, strstr(command.out, "k-mutex"));
	EXPECT_NE(NULL, strstr(command.out, "lw-cas"));
	EXPECT_EQ(NULL, strstr(command.out, " none "));
}

TEST(a_kept_turn_keeps_others_out)
{
	struct lwscale_spec spec = micro_spec(1, MS);
	struct lwscale_result *result;
	struct lwscale *lws;

	spec.flags = LWSCALE_RUN_KEEP_TURN;
	ASSERT_EQ(0, lwscale_open("kernel", &lws));
	ASSERT_EQ(0, lwscale_run(lws, &spec, &result));
	EXPECT_TRUE(command_refused(QUICK_RUN, 1, "busy"));
	lwscale_end_turn(lws);
	EXPECT_NE(NULL, command_json(QUICK_RUN "--format json"));
	lwscale_close(lws);
}

TEST(without_permission)
{
	if (geteuid())
		SKIP(return, "only root can give up privileges");
	/* Still able to read, since the tool may be in root's home. */
	EXPECT_TRUE(command_refused(
		"setpriv --reuid 65534 --inh-caps +dac_read_search "
		"--ambient-caps +dac_read_search " QUICK_RUN,
		1, "no permission"));
	EXPECT_TRUE(
		command_refused("setpriv --bounding-set -sys_nice " QUICK_RUN,
				1, "CAP_SYS_NICE"));
}

TEST(a_study_keeps_the_module_between_its_sweeps)
{
	struct lwscale_spec spec = micro_spec(1, 100 * US);
	struct lwscale_result *result;
	struct command study;
	struct lwscale *lws;
	int err;

	command_enter_scratch();
	command_run(
		&study,
		"printf '[study]\nworkers=1\nduration=100ms\nrepeat=1\n[sweep a]\n[sweep b]\n[sweep c]\n[sweep d]\n' >a.ini");
	ASSERT_EQ(0, backend_open(&lws));
	command_start(&study, "lwscale study a.ini --state a.state");
	ASSERT_TRUE(command_await_workers(&study, 1));
	/* Were this to get in before the end, it would keep the study out. */
	spec.flags = LWSCALE_RUN_KEEP_TURN;
	while ((err = lwscale_run(lws, &spec, &result)) == -EBUSY)
		;
	EXPECT_EQ(0, err);
	EXPECT_EQ(0, command_finish(&study))
	{
		TH_LOG("%s", study.err);
	}
	lwscale_close(lws);
	command_leave_scratch();
}

TEST_HARNESS_MAIN
