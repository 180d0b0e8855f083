// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The arithmetic of events and noise, and perf's control protocol. */
#include <fcntl.h>
#include <kselftest_harness.h>
#include <linux/perf_event.h>
#include <math.h>
#include <sys/stat.h>

#include "lib/command.h"
#include "userspace/cli/sweep/internal.h"

TEST(each_worker_is_scaled_by_its_own_share)
{
	struct event_total total = {};

	event_total_add(&total, (struct event_reading){ 100, 1000, 250 });
	EXPECT_EQ(400, (int)total.count);
	event_total_add(&total, (struct event_reading){ 7, 1000, 1000 });
	event_total_add(&total, (struct event_reading){ 0, 1000, 500 });
	EXPECT_EQ(407, (int)total.count);
	EXPECT_EQ(NULL, total.missing);

	event_total_add(&total, (struct event_reading){ 1ULL << 50, 1ULL << 42,
							1ULL << 41 });
	EXPECT_EQ((1ULL << 51) + 407, (uint64_t)total.count);
}

TEST(an_event_never_scheduled_is_null)
{
	struct event event = event_named("cycles");
	struct events events = { &event, 1 };
	struct event_counter counters[] = {
		{ .reading = { 0, 1000, 0 } },
		{ .reading = { 5, 1000, 1000 } },
	};
	json_t *json = json_object();

	events_put(json, &events, events_total(&events, counters, 2), 10);
	EXPECT_TRUE(json_is_null(
		json_object_get(json_at(json, "events"), "cycles")));
	EXPECT_NE(NULL,
		  strstr(json_string_at(json, "events_unavailable.cycles"),
			 "never scheduled"));
}

TEST(names_are_perfs)
{
	EXPECT_EQ(PERF_TYPE_HW_CACHE, event_named("LLC-store-misses").type);
	EXPECT_EQ(0x10102, event_named("LLC-store-misses").config);
	EXPECT_EQ(0x00003, event_named("dTLB-loads").config);
	EXPECT_EQ(PERF_TYPE_RAW, event_named("r04d2").type);
	EXPECT_EQ(0x4d2, event_named("r04d2").config);

	EXPECT_TRUE(command_refused(QUICK_RUN "--events cylces", 2,
				    "did you mean 'cycles'"));
	EXPECT_TRUE(
		command_refused(QUICK_RUN "--events cycles:u", 2, "modifiers"));
	EXPECT_TRUE(command_refused(QUICK_RUN "--events ../x:y", 2, "in full"));
	EXPECT_TRUE(command_refused(QUICK_RUN "--events cs,", 2, "empty item"));
	EXPECT_TRUE(command_refused("sh -c 'ulimit -n 64; " QUICK_RUN
				    "--events cs --workers 64'",
				    2, "ulimit -n"));
}

static const struct noise quiet = {
	.duration_ns = 1e9,
	.elapsed_ns = 1e9,
	.overlap_ns = 1e9,
	.cpu_ns = 2e9,
	.resolution_ns = 2e7,
	.windows = 90,
};

static const char *first_cause(const struct noise *noise)
{
	const char *cause =
		json_string_value(json_array_get(noise_causes(noise), 0));

	return cause ? cause : "";
}

#define EXPECT_THRESHOLD(cause, field, clean, disturbed)  \
	do {                                              \
		struct noise noise = quiet;               \
		double *figure = &noise.field;            \
		*figure = (clean);                        \
		EXPECT_STREQ("", first_cause(&noise));    \
		*figure = (disturbed);                    \
		EXPECT_STREQ(cause, first_cause(&noise)); \
		*figure = NAN;                            \
		EXPECT_STREQ("", first_cause(&noise));    \
	} while (0)

TEST(each_cause_has_its_threshold)
{
	EXPECT_THRESHOLD("load", others_ns, 119e6, 121e6);
	EXPECT_THRESHOLD("steal", stolen_ns, 119e6, 121e6);
	EXPECT_THRESHOLD("interrupts", device_interrupts, 20000, 21000);
	EXPECT_THRESHOLD("windows", windows_missed, 9, 11);
	EXPECT_THRESHOLD("overlap", overlap_ns, 0.91e9, 0.89e9);
	EXPECT_THRESHOLD("drain", duration_ns, 0.67e9, 0.66e9);
}

TEST(our_own_workers_and_one_tick_disturb_nothing)
{
	struct noise noise = quiet;

	noise.oversubscribed = true;
	noise.overlap_ns = 0;
	noise.preemptions = 1e6;
	noise.cpu_ns = 2e7;
	noise.others_ns = 2e7;
	EXPECT_STREQ("", first_cause(&noise));
}

TEST(proc_is_read_for_the_cpus_in_use)
{
	const char *stat = "cpu  9 9 9 9 9 9 9 9\ncpu0 9 9 9 9 9 9 9 9\n"
			   "cpu2 1 2 4 8 16 32 64 128 0 0\nintr 5";
	const char *irqs = "   CPU0 CPU2\n  4: 100 1 IO-APIC 4-edge\n"
			   "LOC: 200 2 Local timer\nERR: 400";
	hwloc_bitmap_t cpus = hwloc_bitmap_alloc();

	hwloc_bitmap_set(cpus, 2);
	EXPECT_TRUE(cpu_times_parse(stat, cpus).known);
	EXPECT_EQ(103 * cpu_tick_ns(), cpu_times_parse(stat, cpus).busy_ns);
	EXPECT_EQ(24 * cpu_tick_ns(), cpu_times_parse(stat, cpus).idle_ns);
	EXPECT_EQ(128 * cpu_tick_ns(), cpu_times_parse(stat, cpus).stolen_ns);
	EXPECT_EQ(3, cpu_interrupts_parse(irqs, cpus).all);
	EXPECT_EQ(1, cpu_interrupts_parse(irqs, cpus).device);
	EXPECT_FALSE(cpu_times_parse(NULL, cpus).known);
	EXPECT_FALSE(cpu_interrupts_parse(NULL, cpus).known);

	hwloc_bitmap_set(cpus, 1);
	EXPECT_FALSE(cpu_times_parse(stat, cpus).known);
	EXPECT_FALSE(cpu_interrupts_parse(irqs, cpus).known);
}

TEST(load_is_what_this_process_did_not_use)
{
	struct noise_sample before = { .times.known = true };
	struct noise_sample after = {
		.times = { true, .busy_ns = 190, .idle_ns = 20,
			   .stolen_ns = 10 },
		.wall_ns = 100,
		.own_ns = 150,
	};
	struct tally run = {};
	uint64_t value;

	noise_tally(&run, &before, &after, 2);
	tally_value(&run, "proc_others_ns", LWSCALE_ALL, LWSCALE_ALL, &value);
	EXPECT_EQ(20, value);
	EXPECT_FALSE(tally_value(&run, "proc_interrupts", LWSCALE_ALL,
				 LWSCALE_ALL, &value));
}

TEST(sizes_have_units)
{
	struct command run;

	ASSERT_EQ(0, command_run(&run, QUICK_RUN "--footprint 32kB"));
	EXPECT_NE(NULL, strstr(run.out, "footprint 32k"));
}

FIXTURE(fifos)
{
	struct command run, perf;
};

FIXTURE_SETUP(fifos)
{
	command_enter_scratch();
	ASSERT_EQ(0, mkfifo("ctl", 0600) || mkfifo("ack", 0600));
}

FIXTURE_TEARDOWN(fifos)
{
	command_leave_scratch();
}

#define FAKE_PERF(commands)                                  \
	"sh -c 'for i in " commands "; do read c; echo $c; " \
	"printf \"ack\\n\\0\" >&3; done' <>ctl 3<>ack"

TEST_F(fifos, each_run_is_enabled_and_disabled)
{
	command_start(&self->perf, FAKE_PERF("1 2 3 4 5 6"));
	ASSERT_EQ(0, command_run(&self->run,
				 QUICK_RUN "--control fd:8,9 8<>ctl 9<>ack"));
	ASSERT_EQ(0, command_run(&self->run, QUICK_RUN
				 "--repeat 2 --control fifo:ctl,ack"));
	command_finish(&self->perf);
	EXPECT_STREQ("enable\ndisable\nenable\ndisable\nenable\ndisable\n",
		     self->perf.out);
}

TEST_F(fifos, a_perf_that_is_absent_or_leaves_is_an_error)
{
	EXPECT_TRUE(command_refused(QUICK_RUN "--control fifo:ctl", 1,
				    "nobody listens"));
	command_start(&self->perf, "sh -c 'read c' <>ctl 3<>ack");
	EXPECT_TRUE(command_refused(QUICK_RUN "--control fifo:ctl,ack", 1,
				    "no longer listens"));
}

TEST_F(fifos, a_stale_answer_does_not_count)
{
	int ack = open("ack", O_RDWR), ctl = open("ctl", O_RDWR);
	struct control control;

	ASSERT_LE(0, ctl);
	ASSERT_EQ(4, write(ack, "ack\n", 4));
	control_open(&control, "fifo:ctl,ack");
	control.timeout_ms = 20;
	EXPECT_NE(NULL, strstr(control_send(&control, "enable"), "in time"));
}

TEST_F(fifos, mistakes_are_refused)
{
	EXPECT_TRUE(command_refused(QUICK_RUN "--control ctl", 2, "expected"));
	EXPECT_TRUE(command_refused(QUICK_RUN "--control fifo:ctl,", 2,
				    "expected"));
	EXPECT_TRUE(command_refused(QUICK_RUN "--control fifo:x", 2, "mkfifo"));
	EXPECT_TRUE(
		command_refused(QUICK_RUN "--control fifo:.", 2, "not a FIFO"));
	EXPECT_TRUE(command_refused(QUICK_RUN "--control fifo:ctl,ctl", 2,
				    "two FIFOs"));
	EXPECT_TRUE(
		command_refused(QUICK_RUN "--control fd:99", 2, "not open"));
}

TEST_HARNESS_MAIN
