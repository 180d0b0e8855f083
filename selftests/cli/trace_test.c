// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Making a trace of recorded steps, summing one up, and refusing a file that is none. */
#include <kselftest_harness.h>

#include "lib/command.h"
#include "lib/traces.h"
#include "userspace/cli/trace/trace.h"
#include "userspace/common/embedded.h"

enum {
	CONTENT = 1,
	FAST_PATH,
	WAL,
	MAPPING,
	SPIN = LWLOCK_CLASSES,
};

/* What one backend would report. */
struct backend_log {
	struct client_report report;
	struct recorded_step steps[4096];
};

static struct backend_log *new_log(void)
{
	struct backend_log *log = xcalloc(1, sizeof(*log));

	log->report.key_limit = 1000;
	log->report.classes[CONTENT] =
		(struct server_class){ "BufferContent", 5000 };
	log->report.classes[FAST_PATH] =
		(struct server_class){ "LockFastPath", 300 };
	log->report.classes[WAL] = (struct server_class){ "WALInsert", 8 };
	log->report.classes[MAPPING] =
		(struct server_class){ "my <tranche>", 128 };
	log->report.classes[SPIN] = (struct server_class){ "xlog.c" };
	return log;
}

static void step(struct backend_log *log, enum lwscale_trace_op op,
		 int lock_class, uint64_t address)
{
	log->steps[log->report.nr_steps++] = (struct recorded_step){
		.address = address,
		.lock_class = lock_class,
		.op = op,
		.is_private = lock_class == FAST_PATH,
	};
}

#define take(log, lock_class, address) \
	step(log, LWSCALE_TRACE_ACQUIRE, lock_class, address)
#define drop(log, lock_class, address) \
	step(log, LWSCALE_TRACE_RELEASE, lock_class, address)
#define end(log, key) step(log, LWSCALE_TRACE_END, 0, key)

static void touch(struct backend_log *log, int lock_class, uint64_t address)
{
	take(log, lock_class, address);
	drop(log, lock_class, address);
}

static const struct lwscale_trace_header *
assemble(struct backend_log **logs, size_t count, uint32_t sample)
{
	struct recording recording = {};
	struct lwscale_data data;
	char *error;

	for (size_t i = 0; i < count; i++)
		recording_add_client(&recording, &logs[i]->report,
				     logs[i]->steps);
	error = trace_assemble(&recording, sample, "A CPU", &data);
	recording_free(&recording);
	if (error)
		printf("# %s\n", error);
	return error ? NULL : data.bytes;
}

static const struct lwscale_trace_group *
group_at(const struct lwscale_trace_header *trace, uint32_t event)
{
	return &lwscale_trace_groups(
		trace)[lwscale_trace_events(trace)[event].group];
}

TEST(each_lock_gets_the_scope_that_it_had)
{
	struct backend_log *logs[] = { new_log(), new_log() };
	const struct lwscale_trace_header *trace;

	for (int i = 0; i < 2; i++) {
		touch(logs[i], CONTENT, 100);
		touch(logs[i], CONTENT, 200 + i);
		touch(logs[i], CONTENT, 300 + i);
		touch(logs[i], FAST_PATH, 400 + i);
		touch(logs[i], WAL, 500 + i);
		touch(logs[i], MAPPING, 600 + i);
		touch(logs[i], SPIN, 700);
		end(logs[i], i);
	}
	trace = assemble(logs, 2, 10);
	ASSERT_NE(NULL, trace);
	ASSERT_EQ(30, trace->nr_events);
	EXPECT_EQ(2, trace->clients);
	for (uint32_t at = 0; at < 30; at += 15) {
		EXPECT_EQ(LWSCALE_TRACE_SHARED, group_at(trace, at)->scope);
		EXPECT_EQ(LWSCALE_TRACE_COLD, group_at(trace, at + 2)->scope);
		EXPECT_EQ(5000, group_at(trace, at + 2)->count);
		EXPECT_EQ(0, lwscale_trace_events(trace)[at + 2].member);
		EXPECT_EQ(1, lwscale_trace_events(trace)[at + 4].member);
		EXPECT_EQ(LWSCALE_TRACE_PRIVATE,
			  group_at(trace, at + 6)->scope);
		EXPECT_EQ(1, group_at(trace, at + 6)->count);
		EXPECT_EQ(LWSCALE_TRACE_BY_WORKER,
			  group_at(trace, at + 8)->scope);
		EXPECT_EQ(8, group_at(trace, at + 8)->count);
		EXPECT_EQ(LWSCALE_TRACE_SHARED,
			  group_at(trace, at + 10)->scope);
	}
	EXPECT_EQ(group_at(trace, 0), group_at(trace, 15));
	EXPECT_NE(group_at(trace, 10), group_at(trace, 25));
	EXPECT_STREQ("my__tranche_",
		     lwscale_trace_classes(
			     trace)[group_at(trace, 10)->lock_class]
			     .name);
	EXPECT_EQ(LWSCALE_TRACE_SPINLOCKS,
		  lwscale_trace_classes(trace)[group_at(trace, 12)->lock_class]
			  .flags);
}

TEST(the_sample_is_the_lowest_keys_that_every_client_kept)
{
	struct backend_log *logs[] = { new_log(), new_log() };

	logs[1]->report.key_limit = 50;
	for (int key = 99; key >= 0; key--) {
		struct backend_log *log = logs[key < 50 && key % 2];

		touch(log, MAPPING, 1);
		log->steps[log->report.nr_steps - 1].work_ns = key;
		end(log, key);
	}
	EXPECT_EQ(3 * 50, assemble(logs, 2, 1000)->nr_events);
	ASSERT_EQ(3 * 7, assemble(logs, 2, 7)->nr_events);
	EXPECT_EQ(6,
		  lwscale_trace_events(assemble(logs, 2, 7))[3 * 6 + 1].work_ns);
}

TEST(a_sample_that_does_not_fit_is_cut_with_a_notice)
{
	struct backend_log *log = new_log(), *logs[900];
	const struct lwscale_trace_header *trace;
	FILE *real_stderr = stderr;
	char *said;
	size_t size;

	for (int i = 0; i < 2000; i++)
		touch(log, WAL, 500);
	end(log, 1);
	for (size_t i = 0; i < ARRAY_SIZE(logs); i++)
		logs[i] = log;
	stderr = open_memstream(&said, &size);
	trace = assemble(logs, ARRAY_SIZE(logs), 900);
	fclose(stderr);
	stderr = real_stderr;
	ASSERT_NE(NULL, trace);
	EXPECT_EQ(838 * 4001, trace->nr_events);
	EXPECT_NE(NULL, strstr(said, "keeps fewer than 900 transactions"));
}

TEST(a_transaction_that_lost_its_locks_is_left_out)
{
	struct backend_log *log = new_log();

	take(log, CONTENT, 1);
	end(log, 0);
	touch(log, CONTENT, 1);
	end(log, 1);
	EXPECT_EQ(NULL, assemble(&log, 1, 10));
	touch(log, CONTENT, 1);
	end(log, 2);
	EXPECT_EQ(6, assemble(&log, 1, 10)->nr_events);
}

/* In transactions of two nested locks. */
static unsigned int count_backwards(const struct lwscale_trace_header *trace)
{
	const struct lwscale_trace_event *events = lwscale_trace_events(trace);
	unsigned int count = 0;

	for (uint32_t at = 0; at < trace->nr_events; at += 5)
		count += events[at].group > events[at + 1].group;
	return count;
}

static void nest(struct backend_log *log, uint64_t outer, uint64_t inner)
{
	take(log, MAPPING, outer);
	touch(log, MAPPING, inner);
	drop(log, MAPPING, outer);
	end(log, log->report.nr_steps / 5);
}

TEST(an_order_that_the_server_kept_is_found)
{
	uint64_t random = 3;

	for (int round = 0; round < 50; round++) {
		struct backend_log *log = new_log();
		uint64_t names[12];

		for (size_t i = 0; i < ARRAY_SIZE(names); i++)
			names[i] = random_next(&random);
		for (int i = 0; i < 40; i++) {
			size_t inner = 1 + random_next(&random) % 11;

			nest(log, names[random_next(&random) % inner],
			     names[inner]);
		}
		EXPECT_EQ(0, count_backwards(assemble(&log, 1, 100)));
	}
}

TEST(in_a_cycle_the_rarer_order_gives_way_and_nothing_below_it)
{
	struct backend_log *log = new_log();

	nest(log, 2, 1);
	for (int i = 0; i < 5; i++) {
		nest(log, 1, 2);
		nest(log, 2, 10 + i);
	}
	EXPECT_EQ(1, count_backwards(assemble(&log, 1, 100)));
}

static void save(const char *path, struct lwscale_data data)
{
	FILE *file = fopen(path, "w");

	fwrite(data.bytes, 1, data.size, file);
	fclose(file);
}

FIXTURE(files)
{
	struct lwscale_data trace;
};

FIXTURE_SETUP(files)
{
	command_enter_scratch();
	self->trace = trace_of(
		"shared private cold=100 spin",
		"w1000 S0 w10 X1 w20 R1 w30 R0 z5000 ; X0 w100 z400 R0 T2 R2 t2 o0 S0 w70 R0 X3 R3 ;");
	save("a.trace", self->trace);
}

FIXTURE_TEARDOWN(files)
{
	command_leave_scratch();
}

TEST_F(files, the_summary_has_each_class)
{
	json_t *summary =
		json_at(command_json("lwscale report a.trace --format json"),
			"traces.0");
	struct command command;

	ASSERT_NE(NULL, summary);
	EXPECT_STREQ("18.1", json_string_at(summary, "postgres"));
	EXPECT_EQ(2, json_number_at(summary, "transactions"));
	EXPECT_EQ(615, json_number_at(summary, "work_ns"));
	EXPECT_EQ(2700, json_number_at(summary, "sleep_ns"));
	EXPECT_STREQ("g0", json_string_at(summary, "classes.0.class"));
	EXPECT_TRUE(json_number_at(summary, "classes.0.acquired_per_op") == 2);
	EXPECT_TRUE(json_number_at(summary, "classes.0.blocking_per_op") ==
		    1.5);
	EXPECT_TRUE(json_number_at(summary, "classes.0.write_share") == 0.5);
	EXPECT_EQ(70, json_number_at(summary, "classes.0.hold_ns.p50"));
	EXPECT_EQ(500, json_number_at(summary, "classes.0.hold_ns.max"));
	EXPECT_TRUE(json_number_at(summary, "classes.0.hottest_share") == 1);
	EXPECT_TRUE(json_is_null(json_at(summary, "classes.1.hottest_share")));
	EXPECT_TRUE(json_number_at(summary, "classes.2.hottest_share") == 0.01);
	EXPECT_STREQ("spinlock", json_string_at(summary, "classes.3.kind"));

	ASSERT_EQ(
		0,
		command_run(
			&command,
			"sh -c 'cp a.trace b && lwscale report b | tr -s \" \"'"));
	EXPECT_NE(NULL, strstr(command.out,
			       "\ng0 lwlock 2.00 50.0% 70ns 500ns 100.0%\n"
			       "g1 lwlock 0.50 100.0% 20ns 20ns private\n"));
	ASSERT_EQ(0,
		  command_run(&command,
			      "lwscale report a.trace pg18-tpcb --format csv"));
	EXPECT_NE(NULL, strstr(command.out, "\npg18-tpcb,WALInsert,lwlock,"));
}

TEST_F(files, a_bad_file_is_refused_by_its_name)
{
	static const char *const commands[] = {
		"lwscale report", "lwscale run replay --backend native --trace"
	};
	static const struct {
		const char *name, *words;
	} cases[] = {
		{ "cut.trace", "cut.trace: the trace is truncated" },
		{ "empty.trace", "empty.trace: this is too short" },
		{ "text.trace", "text.trace: this is not a trace" },
		{ "new.trace", "new.trace: the trace has the newer format 9" },
		{ "big.trace", "big.trace: a trace may have at most 64 MiB" },
		{ "absent.trace", "cannot read absent.trace" },
	};
	struct command command;

	ASSERT_EQ(0,
		  command_run(
			  &command,
			  "sh -c 'head -c 200 a.trace >cut.trace; : >empty.trace; seq 100 >text.trace; "
			  "cp a.trace big.trace; truncate -s 1G big.trace'"));
	((struct lwscale_trace_header *)self->trace.bytes)->format = 9;
	save("new.trace", self->trace);
	for (size_t i = 0; i < 2 * ARRAY_SIZE(cases); i++)
		EXPECT_TRUE(command_refused(xasprintf("%s %s", commands[i % 2],
						      cases[i / 2].name),
					    2, cases[i / 2].words));
	EXPECT_TRUE(command_refused(
		"lwscale run replay --backend native --trace pg18-tpcc", 2,
		"did you mean 'pg18-tpcb'"));
}

TEST_F(files, no_output_replaces_a_trace)
{
	EXPECT_TRUE(command_refused(QUICK_RUN "-o a.trace", 2,
				    "a.trace holds a trace"));
	EXPECT_TRUE(command_refused("lwscale report pg18-tpcb -o a.trace", 2,
				    "a.trace holds a trace"));
	EXPECT_TRUE(command_refused(QUICK_RUN
				    "replay --trace a.trace -o ./a.trace",
				    2, "which this command uses"));
}

TEST_F(files, a_study_resumes_with_its_classes_and_not_with_another_trace)
{
	struct command command;

	ASSERT_EQ(0,
		  command_run(
			  &command,
			  "printf '[study]\\nscenario = replay\\nbackend = sim\\n"
			  "trace = a.trace, pg18-tpcb\\n"
			  "lock-for = g3=tas\\nworkers = 2\\n"
			  "duration = 2ms\\nrepeat = 1\\n' >s.ini"));
	ASSERT_EQ(0,
		  command_run(&command, "lwscale study s.ini -o whole.json"));
	/* It cannot write its result, so it keeps its state. */
	ASSERT_EQ(1, command_run(&command, "lwscale study s.ini -o /dev/full"));
	ASSERT_EQ(0, command_run(&command, "cp s.lwscale-state kept"));
	ASSERT_EQ(0,
		  command_run(&command, "lwscale study s.ini -o resumed.json"));
	EXPECT_NE(NULL, strstr(command.err, "resuming after the 2 runs"));
	EXPECT_TRUE(json_equal(json_at(json_load_file("whole.json", 0, NULL),
				       "results"),
			       json_at(json_load_file("resumed.json", 0, NULL),
				       "results")));
	save("a.trace", trace_of("shared private shared spin", "S0 R0 ;"));
	EXPECT_TRUE(command_refused("lwscale study s.ini --state kept", 2,
				    "other settings"));
}

TEST(the_shipped_traces_are_sound_and_fit_in_a_megabyte)
{
	size_t total = 0;

	for (const struct embedded_file *trace = shipped_traces; trace->name;
	     trace++) {
		struct lwscale_data data;

		ASSERT_EQ(NULL, trace_load(trace->name, &data));
		EXPECT_EQ(NULL, trace_refusal(&data));
		total += data.size;
	}
	EXPECT_LT(0, total);
	EXPECT_GE(1000000, total);
}

TEST(what_only_a_server_has_is_refused_elsewhere)
{
	EXPECT_TRUE(command_refused(QUICK_RUN "sql", 2,
				    "needs --backend postgres"));
	EXPECT_TRUE(command_refused(QUICK_RUN "--lock stock", 2,
				    "needs --backend postgres"));
	EXPECT_TRUE(command_refused(QUICK_RUN "--record x.trace", 2,
				    "--record needs --backend postgres"));
	EXPECT_TRUE(command_refused("lwscale run --backend sim --set a=b", 2,
				    "--set needs --backend postgres"));
	EXPECT_TRUE(command_refused("lwscale run pgbench --backend postgres", 2,
				    "is a model of a server"));
	EXPECT_TRUE(command_refused(
		"env XDG_CACHE_HOME=/nonexistent lwscale run sql --backend postgres",
		1, "run 'lwscale build-postgres'"));
	EXPECT_TRUE(command_refused(
		"lwscale run sql --backend postgres --postgres /", 2,
		"expected a directory that"));
}

TEST_HARNESS_MAIN
