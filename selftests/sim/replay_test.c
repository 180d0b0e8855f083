// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Replays on a modelled machine, where many workers meet and every run comes out the same. */
#include <kselftest_harness.h>

#include "lib/command.h"
#include "lib/runs.h"
#include "lib/traces.h"
#include "userspace/cli/catalog/catalog.h"

#define REPLAY \
	"lwscale run replay --backend sim --machine epyc-2s-192 --repeat 1 --format json "

static int open_replay(struct trial *trial, const struct lwscale_data *trace,
		       unsigned int workers)
{
	*trial = (struct trial){ .spec = micro_spec(workers, 2 * MS) };
	trial->spec.scenario = "replay";
	trial->spec.args = trial->args;
	trial->spec.flags = LWSCALE_RUN_VERIFY;
	trial_set(trial, "trace", (uintptr_t)trace);
	return lwscale_open("sim", &trial->lws);
}

static double contended_share(const char *groups, const char *events)
{
	struct lwscale_data trace = trace_of(groups, events);
	struct trial trial;
	double share = -1;
	int err = open_replay(&trial, &trace, 32);
	uint32_t cpus[32];

	/* Or most would be asleep, and the rest would seldom meet. */
	trial.spec.isolation = LWSCALE_ISOLATION_PREEMPT;
	trial.spec.cpus = cpus;
	for (uint32_t i = 0; i < ARRAY_SIZE(cpus); i++)
		cpus[i] = 2 * i;
	if (!err && !trial_run(&trial))
		share = (double)trial_total(&trial, "contended") /
			(double)trial_total(&trial, "acquired");
	trial_close(&trial);
	free((void *)trace.bytes);
	return share;
}

TEST(cold_locks_stay_spread_out)
{
	EXPECT_TRUE(contended_share("shared", "X0 w1000 R0 w5000 ;") > 0.2);
	EXPECT_TRUE(contended_share("cold=10000", "X0 w1000 R0 w5000 ;") <
		    0.01);
}

/* In step, all but one would meet at the lock in every round, and the run has only two. */
TEST(workers_do_not_start_in_step)
{
	double share = contended_share("shared", "X0 w100 R0 w900000 ;");

	EXPECT_TRUE(share >= 0 && share < 0.2);
}

/* The limits take it for 9 ms, and with this lock it would take several times that. */
TEST(a_transaction_that_outlasts_the_limit_is_cut_off)
{
	char *events = xcalloc(44000, sizeof("X0 R0 ")), *end = events;
	struct lwscale_data trace;
	struct trial trial;

	for (int i = 0; i < 44000; i++)
		end = stpcpy(end, "X0 R0 ");
	sprintf(end, ";");
	trace = trace_of("shared", events);
	ASSERT_EQ(0, open_replay(&trial, &trace, 1));
	trial.spec.cpus = trial.cpus;
	trial.spec.isolation = LWSCALE_ISOLATION_IRQ;
	trial.spec.duration_ns = MS;
	ASSERT_EQ(0, trial_run(&trial));
	EXPECT_LT(0, trial_total(&trial, "ops"));
	trial.spec.lock = "lw-split";
	ASSERT_EQ(0, trial_run(&trial));
	EXPECT_EQ(0, trial_total(&trial, "ops"));
	EXPECT_LT(0, trial_total(&trial, "acquired"));
}

/* Transactions that nest a few locks in any order and any way, even one within itself. */
static char *random_events(uint64_t *random)
{
	size_t size;
	char *text;
	FILE *file = open_memstream(&text, &size);

	for (int transaction = 0; transaction < 6; transaction++) {
		int held[5], depth = 0;

		for (int steps = 8; steps > 0 || depth; steps--) {
			int lock = (int)(random_next(random) % 8), place;

			fprintf(file, "w%d ",
				(int)(random_next(random) % 2000));
			if (steps > 0 && depth < 5 && random_next(random) % 3) {
				char op = "SSXXTOVo"[random_next(random) % 8];

				fprintf(file, "%c%d.%d ", op, lock / 2,
					lock % 2);
				if (!strchr("Vo", op))
					held[depth++] = lock;
			} else if (depth) {
				place = (int)(random_next(random) % depth);
				fprintf(file, "R%d.%d ", held[place] / 2,
					held[place] % 2);
				held[place] = held[--depth];
			}
		}
		fputs("; ", file);
	}
	fclose(file);
	return text;
}

/* The model ends a run in which all are stuck with an error. */
TEST(no_trace_deadlocks_any_lwlock)
{
	long long skipped = 0;
	uint64_t random = 7;

	for (int round = 0; round < 8; round++) {
		char *events = random_events(&random);
		struct lwscale_data trace =
			trace_of("shared=2 cold=3 worker=2 shared=2", events);
		struct trial trial;

		ASSERT_EQ(0, open_replay(&trial, &trace, 12));
		for_each_entry(lock, trial.lws, LWSCALE_TABLE_LOCKS, 0) {
			if (!(lock->flags & LWSCALE_LOCK_LWLOCK))
				continue;
			trial.spec.lock = lock->name;
			ASSERT_EQ(0, trial_run(&trial));
			EXPECT_LT(0, trial_total(&trial, "ops"));
			EXPECT_EQ(0, trial_total(&trial, "violations"));
			skipped += trial_total(&trial, "skipped_holds");
		}
		trial_close(&trial);
		free((void *)trace.bytes);
		free(events);
	}
	EXPECT_LT(0, skipped);
}

static json_t *find_class(const json_t *classes, const char *name)
{
	json_t *entry;
	size_t i;

	json_array_foreach(classes, i, entry)
		if (!strcmp(text_at(entry, "class"), name))
			return entry;
	return NULL;
}

TEST(the_counts_of_each_shipped_trace_are_kept_to)
{
	json_t *list = command_json("lwscale list --format json"),
	       *traces = json_at(list, "traces"), *trace, *recorded;
	size_t i, j;

	ASSERT_LE(4, json_array_size(traces));
	json_array_foreach(traces, i, trace) {
		const char *name = text_at(trace, "name");
		json_t *summary = command_json(
			xasprintf("lwscale report %s --format json", name));
		json_t *point = json_at(
			command_json(xasprintf(
				REPLAY
				"--trace %s --workers 16 --duration 100ms --verify",
				name)),
			"results.0");
		json_t *classes = json_at(summary, "traces.0.classes");

		ASSERT_NE(NULL, point);
		ASSERT_LT(3, json_array_size(classes));
		EXPECT_TRUE(json_number_at(point, "counters.skipped_holds") <
			    0.01 * json_number_at(point, "counters.ops"));
		json_array_foreach(classes, j, recorded) {
			double wanted = number_at(recorded, "acquired_per_op");
			double got =
				number_at(find_class(lookup(point, "classes"),
						     text_at(recorded,
							     "class")),
					  "acquired_per_op");

			/* A rare class has too few acquisitions in so short a run. */
			if (wanted >= 0.5)
				EXPECT_TRUE(got > 0.95 * wanted &&
					    got < 1.05 * wanted)
			TH_LOG("%s, %s: %g for %g", name,
			       text_at(recorded, "class"), got, wanted);
		}
	}
}

static const char *costliest(const json_t *point)
{
	json_t *classes = lookup(point, "classes"), *entry, *worst = NULL;
	size_t i;

	json_array_foreach(classes, i, entry)
		if (number_at(entry, "acquire_share") >
		    number_at(worst, "acquire_share"))
			worst = entry;
	return string_at(worst, "class");
}

TEST(partitions_wait_on_the_lock_manager_and_plain_selects_do_not)
{
	json_t *result = command_json(
		REPLAY
		"--trace pg18-partitions,pg18-select-only --workers 96 --duration 20ms");

	ASSERT_NE(NULL, result);
	EXPECT_STREQ("pg18-partitions",
		     json_string_at(result, "results.0.params.trace"));
	EXPECT_STREQ("LockManager", costliest(json_at(result, "results.0")));
	EXPECT_STRNE("LockManager", costliest(json_at(result, "results.1")));
	EXPECT_STRNE("unknown", costliest(json_at(result, "results.1")));
}

TEST(a_class_is_named_in_any_case_and_only_some_traces_need_have_it)
{
	json_t *result = command_json(
		REPLAY
		"--trace pg18-tpcb,pg18-select-only --workers 2 --duration 1ms "
		"--lock-for WALInsert=lw-cas+spin --lock-for-procarray lw-xadd,tas --spins 7");

	ASSERT_EQ(4, json_array_size(json_at(result, "results")));
	EXPECT_STREQ("lw-cas+spin",
		     json_string_at(result,
				    "results.0.params.lock_for_walinsert"));
	EXPECT_EQ(7, json_number_at(result, "results.0.tunables.spins"));
	EXPECT_EQ(NULL, json_at(result, "results.1.params.lock_for_walinsert"));
	EXPECT_STREQ("tas",
		     json_string_at(result,
				    "results.3.params.lock_for_procarray"));
	EXPECT_TRUE(
		command_refused(REPLAY
				"--trace pg18-tpcb --lock-for LockManger=lw-cas",
				2, "did you mean 'lockmanager'"));
	EXPECT_TRUE(command_refused(REPLAY "--lock-for LockManager=lw-cas", 2,
				    "needs --trace"));
}

TEST_HARNESS_MAIN
