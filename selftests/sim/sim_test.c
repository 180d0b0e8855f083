// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The timing model. Its times are computed, so these tests may assert them. */
#include <kselftest_harness.h>
#include <math.h>
#include <signal.h>
#include <time.h>

#include "lib/runs.h"
#include "userspace/cli/base/base.h"

/* Round figures: CPU 1 is CPU 0's sibling, 2 its neighbour, 4 and 8 further. */
#define TOY                                                                   \
	"[machine]\nbase = xeon-4s-64\n"                                      \
	"sockets = 2\nclusters = 2\ncores = 2\nthreads = 2\n"                 \
	"sibling = 10ns\ncluster = 20ns\nsocket = 50ns\nremote = 200ns\n"     \
	"hit = 1ns\natomic = 8ns\nclock = 1ns\ntenure = 0ns\nslice = 200us\n" \
	"smt-speedup = 1.5\nmemory = 200ns\n"

#define EXPECT_NEAR(expected, seen, share)                              \
	do {                                                            \
		double got = (seen);                                    \
		EXPECT_TRUE(fabs(got / (expected)-1) <= (share))        \
		TH_LOG("expected %g, got %g", (double)(expected), got); \
	} while (0)

FIXTURE(sim)
{
	struct trial trial;
};

/* The toy machine, with @more lines. */
static int use_toy(struct trial *trial, const char *more)
{
	char path[] = "/tmp/lwscale-toy-XXXXXX.ini";
	int fd = mkstemps(path, 4), err;

	dprintf(fd, TOY "%s", more);
	close(fd);
	err = lwscale_set_machine(trial->lws, path);
	unlink(path);
	return err;
}

FIXTURE_SETUP(sim)
{
	struct trial *trial = &self->trial;

	*trial = (struct trial){ .spec = micro_spec(2, MS) };
	trial->spec.args = trial->args;
	ASSERT_EQ(0, lwscale_open("sim", &trial->lws));
	ASSERT_EQ(0, use_toy(trial, ""));
}

FIXTURE_TEARDOWN(sim)
{
	trial_close(&self->trial);
}

/* Operations a microsecond. */
static double rate(struct trial *trial, const char *lock, unsigned int workers)
{
	trial->spec.lock = lock;
	trial->spec.workers = workers;
	if (trial_run(trial)) {
		printf("# %s\n", lwscale_error());
		abort();
	}
	return 1e3 * workers * (double)trial_total(trial, "ops") /
	       (double)trial_total(trial, "elapsed_ns");
}

static void place(struct trial *trial, uint32_t second)
{
	trial->cpus[1] = second;
	trial->spec.cpus = trial->cpus;
}

static struct lwscale_line line_of(struct trial *trial, unsigned int index)
{
	struct lwscale_line line = {};

	lwscale_get_line(trial->lws, index, &line, sizeof(line));
	return line;
}

static uint64_t digest(const struct trial *trial)
{
	const struct lwscale_record *record;
	uint64_t sum = 0;

	for (size_t i = 0; (record = lwscale_result_record(trial->result, i));
	     i++)
		sum = sum * 1000003 + record->value + record->high;
	return sum;
}

TEST_F(sim, an_uncontended_operation_costs_its_steps)
{
	/* A look at the gate, an exchange and a store. */
	EXPECT_NEAR(1e3 / (1 + 8 + 1), rate(&self->trial, "tas", 1), 0.01);
	EXPECT_NEAR(1e3 / (1 + 8 + 8), rate(&self->trial, "lw-xadd", 1), 0.01);
	EXPECT_STREQ("", line_of(&self->trial, 0).name);
}

TEST_F(sim, the_machine_says_how_long_a_line_is)
{
	struct trial *trial = &self->trial;

	place(trial, 2);
	trial_set(trial, "lock-count", 2);
	trial_set(trial, "stride", 64);
	rate(trial, "lw-xadd", 2);
	EXPECT_STRNE("", line_of(trial, 1).name);

	ASSERT_EQ(0, use_toy(trial, "line-size = 128\n"));
	rate(trial, "lw-xadd", 2);
	EXPECT_STREQ("lock[0]", line_of(trial, 0).name);
	EXPECT_STREQ("", line_of(trial, 1).name);

	/* The scenario's own lines are as long, so these are still two. */
	trial_set(trial, "lock-count", 1);
	trial_set(trial, "lines", 2);
	trial_set(trial, "writes", 100 * PERCENT);
	rate(trial, "none", 2);
	EXPECT_TRUE(!strcmp("lines+128", line_of(trial, 0).name) ||
		    !strcmp("lines+128", line_of(trial, 1).name));
}

TEST_F(sim, a_line_moves_once_at_a_time_and_costs_by_distance)
{
	static const uint32_t partners[] = { 2, 4, 8 }, ns[] = { 20, 50, 200 };
	struct trial *trial = &self->trial;

	trial->spec.duration_ns = 10 * MS;
	ASSERT_EQ(0, use_toy(trial, "occupancy = 1\n"));
	for (size_t i = 0; i < ARRAY_SIZE(partners); i++) {
		place(trial, partners[i]);
		/* Two atomics, each a transfer and the quarter that locks it. */
		EXPECT_NEAR(1e3 / 2 / (ns[i] + 2), rate(trial, "lw-xadd", 2),
			    0.02);
		EXPECT_STREQ("lock[0]", line_of(trial, 0).name);
		EXPECT_NEAR(2 * trial_total(trial, "ops"),
			    line_of(trial, 0).transfers, 0.02);
	}
	trial->spec.cpus = NULL;
	trial->spec.duration_ns = MS;
	EXPECT_TRUE(rate(trial, "lw-xadd", 8) < 1e3 / 2 / 20);
	EXPECT_NEAR(8 * rate(trial, "lw-split", 1), rate(trial, "lw-split", 8),
		    0.01);
}

/* The mean time of one of lw-xadd's two atomics, with workers on these CPUs. */
#define ATOMIC_NS(trial, ...)                                    \
	((trial)->spec.cpus = (const uint32_t[]){ __VA_ARGS__ }, \
	 500 / rate(trial, "lw-xadd",                            \
		    sizeof((uint32_t[]){ __VA_ARGS__ }) / sizeof(uint32_t)))

TEST_F(sim, a_queued_transfer_is_quicker_than_a_lone_one)
{
	struct trial *trial = &self->trial;

	trial->spec.duration_ns = 10 * MS;
	ASSERT_EQ(0, use_toy(trial, "occupancy = 0.6\n"));
	EXPECT_NEAR(0.6 * 200 + 2, ATOMIC_NS(trial, 0, 8), 0.02);
	/* But no request is answered in less than the whole transfer. */
	ASSERT_EQ(0, use_toy(trial, "occupancy = 0.1\n"));
	EXPECT_NEAR((200 + 8) / 2.0, ATOMIC_NS(trial, 0, 8), 0.03);
}

TEST_F(sim, near_requests_share_one_far_transfer_and_starve_nobody)
{
	struct trial *trial = &self->trial;
	double apart, together;

	trial->spec.duration_ns = 10 * MS;
	ASSERT_EQ(0, use_toy(trial, "occupancy = 1\n"));
	apart = ATOMIC_NS(trial, 0, 4, 8, 12);
	EXPECT_NEAR(200 + 2, apart, 0.03);
	together = ATOMIC_NS(trial, 0, 1, 4, 5, 8, 9, 12, 13);
	EXPECT_NEAR((200 + 10 + 5) / 2.0, together, 0.05);
	together = ATOMIC_NS(trial, 0, 2, 4, 6, 8, 10, 12, 14);
	EXPECT_NEAR((200 + 20 + 4) / 2.0, together, 0.05);

	EXPECT_TRUE(ATOMIC_NS(trial, 15, 0, 1, 2, 3, 4, 5, 6, 7) < apart);
	EXPECT_LT(trial_total(trial, "ops") / 20,
		  trial_sum(trial, "ops",
			    (struct filter){ 0, NULL, LWSCALE_ALL }));
}

TEST_F(sim, a_failed_swap_is_cheap_only_while_the_line_stays)
{
	struct trial *trial = &self->trial;
	double brief;

	ASSERT_EQ(0, lwscale_set_machine(trial->lws, "xeon-4s-32"));
	trial_set(trial, "hold", 200);
	brief = rate(trial, "lw-cas", 8) / rate(trial, "lw-xadd", 8);
	EXPECT_TRUE(brief < 0.5);
	ASSERT_EQ(0, lwscale_set_machine(trial->lws, "epyc-2s-192"));
	EXPECT_TRUE(rate(trial, "lw-cas", 8) / rate(trial, "lw-xadd", 8) >
		    brief);
}

TEST_F(sim, only_mcs_hands_over_as_fast_in_a_crowd)
{
	static const char *const locks[] = { "tas", "ticket", "mcs" };
	struct trial *trial = &self->trial;
	uint32_t cpus[64];
	double kept[3];

	for (uint32_t i = 0; i < ARRAY_SIZE(cpus); i++)
		cpus[i] = i;
	trial->spec.cpus = cpus;
	ASSERT_EQ(0, lwscale_set_machine(trial->lws, "graviton3-64"));
	trial->spec.isolation = LWSCALE_ISOLATION_PREEMPT;
	trial_set(trial, "hold", 200);
	trial_set(trial, "think", 500);
	for (size_t i = 0; i < ARRAY_SIZE(locks); i++)
		kept[i] = rate(trial, locks[i], 64) / rate(trial, locks[i], 8);
	EXPECT_TRUE(kept[0] < kept[1] && kept[1] < 0.7);
	EXPECT_NEAR(1, kept[2], 0.05);
}

TEST_F(sim, queue_spinlocks_serve_all_alike_and_nap_only_after_a_long_wait)
{
	static const char *const locks[] = { "ticket", "mcs" };
	struct trial *trial = &self->trial;

	for (size_t i = 0; i < ARRAY_SIZE(locks); i++) {
		trial->spec.duration_ns = 200 * MS;
		trial_set(trial, "hold", MS);
		EXPECT_NEAR(1e-3, rate(trial, locks[i], 8), 0.05);
		EXPECT_EQ(0, trial_total(trial, "sleeps"));
		for (unsigned int w = 0; w < 8; w++)
			EXPECT_NEAR(trial_total(trial, "ops") / 8.0,
				    trial_sum(trial, "ops",
					      (struct filter){ w, NULL,
							       LWSCALE_ALL }),
				    0.05);
		trial_set(trial, "hold", 80 * MS);
		rate(trial, locks[i], 2);
		EXPECT_LT(0, trial_total(trial, "sleeps"));
	}
}

TEST_F(sim, an_offline_cpu_gets_no_worker)
{
	struct trial *trial = &self->trial;

	ASSERT_EQ(0, use_toy(trial, "offline = 1-14\n"));
	trial_set(trial, "think", US);
	EXPECT_NEAR(2, rate(trial, "none", 4), 0.05);
	place(trial, 1);
	trial->spec.workers = 2;
	EXPECT_EQ(-ENXIO, trial_run(trial));
}

TEST_F(sim, loads_along_an_array_overlap)
{
	struct trial *trial = &self->trial;
	const struct filter reader = { 1, NULL, LWSCALE_ALL };

	place(trial, 8);
	trial->spec.duration_ns = 10 * MS;
	trial_set(trial, "lines", 100);
	trial_set(trial, "writers", 1);
	trial_set(trial, "think", 20 * US);
	/* Between two of its walks the writer has taken every line back. */
	ASSERT_EQ(0, use_toy(trial, "overlap = 1\n"));
	rate(trial, "none", 2);
	EXPECT_NEAR(10000.0 / (20 + 20), trial_sum(trial, "ops", reader), 0.05);
	ASSERT_EQ(0, use_toy(trial, "overlap = 4\n"));
	rate(trial, "none", 2);
	EXPECT_NEAR(10000.0 / (20 + 5), trial_sum(trial, "ops", reader), 0.1);
}

TEST_F(sim, a_store_conditional_can_fail_and_repeat)
{
	struct trial *trial = &self->trial;
	double alone = rate(trial, "lw-xadd", 1), ops;

	ASSERT_EQ(0, use_toy(trial, "llsc = yes\n"));
	EXPECT_NEAR(alone, rate(trial, "lw-xadd", 1), 0.01);
	rate(trial, "lw-xadd", 8);
	ops = (double)trial_total(trial, "ops");
	/* Without repeats, each of its two atomics would take at most two. */
	EXPECT_TRUE(line_of(trial, 0).transfers > 6 * ops);
}

TEST_F(sim, no_store_conditional_fails_for_ever)
{
	struct trial *trial = &self->trial;

	ASSERT_EQ(0, use_toy(trial, "llsc = yes\n"));
	rate(trial, "ticket", 2);
	for (unsigned int worker = 0; worker < 2; worker++)
		EXPECT_LT(trial_total(trial, "ops") / 8,
			  trial_sum(trial, "ops",
				    (struct filter){ worker, NULL,
						     LWSCALE_ALL }));
}

TEST_F(sim, a_convoy_on_one_cpu_ends_with_its_run)
{
	struct trial *trial = &self->trial;

	trial->spec.cpus = (const uint32_t[]){ 0, 0 };
	ASSERT_EQ(0, lwscale_set_machine(trial->lws, "xeon-4s-64"));
	trial->spec.lock = "mcs";
	trial->spec.duration_ns = 30 * MS;
	trial->spec.flags |= LWSCALE_RUN_CONTINUOUS;
	for (trial->spec.seed = 1; trial->spec.seed < 7; trial->spec.seed++) {
		trial->spec.warmup_ns = trial->spec.seed % 2 * 30 * MS;
		ASSERT_EQ(0, trial_run(trial));
		/* Each worker has a record of it. */
		EXPECT_NEAR(30 * MS, trial_total(trial, "elapsed_ns") / 2.0,
			    0.5);
	}
}

TEST_F(sim, an_idle_line_goes_back_to_memory)
{
	struct trial *trial = &self->trial;

	trial_set(trial, "think", 5 * MS);
	trial->spec.duration_ns = 200 * MS;
	rate(trial, "tas", 2);
	EXPECT_LT(20, line_of(trial, 0).transfers);
	ASSERT_EQ(0, use_toy(trial, "retention = 1ms\n"));
	rate(trial, "tas", 2);
	EXPECT_GT(20, line_of(trial, 0).transfers);
}

TEST_F(sim, siblings_share_their_core)
{
	struct trial *trial = &self->trial;

	trial_set(trial, "think", US);
	place(trial, 2);
	EXPECT_NEAR(2, rate(trial, "none", 2), 0.02);
	place(trial, 1);
	EXPECT_NEAR(1.5, rate(trial, "none", 2), 0.02);
}

TEST_F(sim, only_isolation_none_preempts_holders)
{
	struct trial *trial = &self->trial;

	place(trial, 0);
	trial->spec.duration_ns = 20 * MS;
	trial_set(trial, "hold", US);
	/* A slice of 200 us on average, and a switch of 5 us. */
	EXPECT_NEAR(200.0 / 205, rate(trial, "lw-cas", 2), 0.03);
	EXPECT_NEAR(20000.0 / 205, trial_total(trial, "preemptions"), 0.1);
	EXPECT_LT(80, trial_total(trial, "holder_preemptions"));

	trial->spec.isolation = LWSCALE_ISOLATION_COOPERATIVE;
	rate(trial, "lw-cas", 2);
	EXPECT_LT(80, trial_total(trial, "preemptions"));
	EXPECT_EQ(0, trial_total(trial, "holder_preemptions"));
}

TEST_F(sim, sleepers_do_not_starve_a_preempted_task)
{
	static const uint32_t all_on_one[8];
	struct trial *trial = &self->trial;

	trial->spec.cpus = all_on_one;
	ASSERT_EQ(0, lwscale_set_machine(trial->lws, "xeon-4s-64"));
	trial->spec.duration_ns = 3000 * MS;
	trial_set(trial, "think", 280 * US);
	trial_set(trial, "think-sleep", 100 * US);
	rate(trial, "none", 8);
	ASSERT_LT(0, trial_total(trial, "preemptions"));
	for (unsigned int i = 0; i < 8; i++)
		EXPECT_NEAR(trial_total(trial, "ops") / 8.0,
			    trial_sum(trial, "ops",
				      (struct filter){ i, NULL, LWSCALE_ALL }),
			    0.1);
}

static void do_nothing(int number)
{
}

TEST_F(sim, a_signal_ends_the_set_up_unless_it_is_ignored)
{
	static const int numbers[] = { SIGINT, SIGTERM, SIGHUP };
	const struct itimerspec often = { { 0, 100 * US }, { 0, 100 * US } };
	struct sigevent event = { .sigev_notify = SIGEV_SIGNAL };
	timer_t timer;

	self->trial.spec.scenario = "pgbench";
	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++) {
		event.sigev_signo = numbers[i];
		signal(numbers[i], SIG_IGN);
		ASSERT_EQ(0, timer_create(CLOCK_MONOTONIC, &event, &timer));
		ASSERT_EQ(0, timer_settime(timer, 0, &often, NULL));
		EXPECT_EQ(0, trial_run(&self->trial));
		signal(numbers[i], do_nothing);
		EXPECT_EQ(-EINTR, trial_run(&self->trial));
		ASSERT_EQ(0, timer_delete(timer));
	}
}

TEST_F(sim, a_hand_over_takes_a_wakeup)
{
	struct trial *trial = &self->trial;

	trial->spec.duration_ns = 20 * MS;
	trial_set(trial, "writes", 100 * PERCENT);
	trial_set(trial, "hold", 10 * US);
	ASSERT_EQ(0,
		  use_toy(trial,
			  "wake-call = 2us\nwake-latency = 30us\ncontext-switch = 3us\n"
			  "idle-exit = 0\n"));
	EXPECT_NEAR(1.0 / (10 + 2 + 30 + 3), rate(trial, "lw-cas+fifo", 2),
		    0.02);
	/* Each sleeps for long enough to need all of that. */
	ASSERT_EQ(0,
		  use_toy(trial,
			  "wake-call = 2us\nwake-latency = 30us\ncontext-switch = 3us\n"
			  "idle-exit = 15us\n"));
	EXPECT_NEAR(1.0 / (10 + 2 + 30 + 3 + 15), rate(trial, "lw-cas+fifo", 2),
		    0.02);

	/* Pollers need none. */
	place(trial, 2);
	trial->spec.isolation = LWSCALE_ISOLATION_PREEMPT;
	EXPECT_NEAR(1.0 / 10, rate(trial, "lw-cas+fifo", 2), 0.03);
	EXPECT_EQ(0, trial_total(trial, "sleeps"));
	/* Each polls through the other's hold, at 4 ns a pause. */
	EXPECT_NEAR(20e6 / 4, trial_total(trial, "spins"), 0.05);
}

TEST_F(sim, random_runs_keep_exclusion_and_repeat_exactly)
{
	static const char *const scenarios[] = { "micro", "snapshot",
						 "buffers" };
	struct trial *trial = &self->trial;
	const struct lwscale_describe *lock;
	uint64_t state = 1, first;

	trial->spec.flags = LWSCALE_RUN_VERIFY;
	trial->spec.duration_ns = 300 * US;
	trial->spec.warmup_ns = 20 * US;
	for (unsigned int i = 0; (lock = trial_lock(trial, i / 4)); i++) {
		if (!(lock->flags & LWSCALE_LOCK_EXCLUDES))
			continue;
		ASSERT_EQ(0, use_toy(trial, i % 2 ? "llsc = yes\n" : ""));
		trial->spec.scenario = scenarios[random_next(&state) % 3];
		trial->spec.isolation = random_next(&state) % 2;
		trial->spec.seed = random_next(&state);
		trial_set(trial, "writes",
			  (1 + random_next(&state) % 99) * PERCENT);
		trial_set(trial, "think", random_next(&state) % 2000);
		rate(trial, lock->name, 2 + random_next(&state) % 40);
		ASSERT_LT(0, trial_total(trial, "ops"));
		ASSERT_EQ(0, trial_total(trial, "violations"));

		/* Each trial raises the seed. */
		first = digest(trial);
		trial->spec.seed--;
		ASSERT_EQ(0, trial_run(trial));
		ASSERT_EQ(first, digest(trial));
		ASSERT_EQ(0, trial_run(trial));
		ASSERT_NE(first, digest(trial));
	}
}

TEST_F(sim, verification_catches_no_lock)
{
	struct trial *trial = &self->trial;

	trial->spec.flags = LWSCALE_RUN_VERIFY;
	trial_set(trial, "writes", 50 * PERCENT);
	rate(trial, "none", 4);
	EXPECT_LT(0, trial_total(trial, "violations"));
}

TEST_F(sim, reading_first_relieves_the_collapse_of_tas)
{
	struct trial *trial = &self->trial;
	double half;

	ASSERT_EQ(0, lwscale_set_machine(trial->lws, "xeon-4s-32"));
	trial->spec.scenario = "snapshot";
	trial->spec.duration_ns = 20 * MS;
	trial_set(trial, "think", 114 * US);
	half = rate(trial, "lw-tas", 16);
	EXPECT_NEAR(16 * rate(trial, "lw-tas", 1), half, 0.1);
	EXPECT_TRUE(rate(trial, "lw-tas", 48) < 0.7 * half);
	EXPECT_TRUE(rate(trial, "lw-tas-spin", 48) > 1.5 * half);
}

TEST_F(sim, the_old_lock_peaks_while_the_atomic_one_climbs)
{
	struct trial *trial = &self->trial;

	ASSERT_EQ(0, lwscale_set_machine(trial->lws, "xeon-4s-64"));
	trial->spec.scenario = "pgbench";
	trial->spec.duration_ns = 20 * MS;
	trial_set(trial, "scale", 20);
	EXPECT_TRUE(rate(trial, "lw-tas-spin", 32) >
		    1.1 * rate(trial, "lw-tas-spin", 128));
	EXPECT_STREQ("procarray[0]", line_of(trial, 0).name);
	EXPECT_TRUE(rate(trial, "lw-xadd", 128) >
		    1.4 * rate(trial, "lw-xadd", 32));
}

TEST_F(sim, padding_helps_a_busy_snapshot)
{
	struct trial *trial = &self->trial;
	double packed;

	ASSERT_EQ(0, lwscale_set_machine(trial->lws, "xeon-4s-144"));
	trial->spec.scenario = "snapshot";
	trial_set(trial, "think", US);
	/* With one word for all readers, the lock would be the limit either way. */
	packed = rate(trial, "lw-split", 144);
	trial_set(trial, "pad", 1);
	EXPECT_TRUE(rate(trial, "lw-split", 144) > 1.2 * packed);
}

static void stop(void *lws)
{
	lwscale_stop(lws);
}

TEST_F(sim, a_run_can_be_stopped_and_the_next_is_whole)
{
	struct trial *trial = &self->trial;
	uint64_t first;

	rate(trial, "lw-cas", 20);
	first = digest(trial);
	trial->spec.duration_ns = HOUR;
	trial->spec.tick = stop;
	trial->spec.context = trial->lws;
	EXPECT_EQ(-ECANCELED, trial_run(trial));
	lwscale_stop(trial->lws);
	EXPECT_EQ(-ECANCELED, trial_run(trial));

	trial->spec.duration_ns = MS;
	trial->spec.tick = NULL;
	trial->spec.seed = 0;
	ASSERT_EQ(0, trial_run(trial));
	EXPECT_EQ(first, digest(trial));
}

TEST_F(sim, what_is_not_modelled_is_refused)
{
	struct trial *trial = &self->trial;
	struct lwscale_line line;
	struct lwscale *native;

	place(trial, 16);
	EXPECT_EQ(-ENXIO, trial_run(trial));
	place(trial, 15);
	trial->spec.mem_policy = LWSCALE_MEM_INTERLEAVE;
	EXPECT_EQ(-EOPNOTSUPP, trial_run(trial));
	EXPECT_EQ(-ENOENT, lwscale_set_machine(trial->lws, "abacus"));
	EXPECT_EQ(2, lwscale_get_machine(trial->lws)->sockets);

	ASSERT_EQ(0, lwscale_open("native", &native));
	EXPECT_EQ(NULL, lwscale_get_machine(native));
	EXPECT_EQ(-EOPNOTSUPP, lwscale_set_machine(native, "xeon-4s-64"));
	EXPECT_EQ(-EOPNOTSUPP,
		  lwscale_get_line(native, 0, &line, sizeof(line)));
	lwscale_close(native);
}

TEST_HARNESS_MAIN
