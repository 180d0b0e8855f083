// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* What each isolation keeps from a worker, beside a busy loop on each CPU. */
#include <kselftest_harness.h>
#include <stdatomic.h>

#include "lib/device.h"
#include "lib/runs.h"
#include "userspace/cli/catalog/catalog.h"

struct hog {
	pthread_t thread;
	uint32_t cpu;
	atomic_ulong laps;
	atomic_bool stop;
};

static void *hog(void *arg)
{
	struct hog *me = arg;

	if (!pin_to(me->cpu))
		abort();
	while (!me->stop)
		me->laps++;
	return NULL;
}

FIXTURE(hogged)
{
	struct trial trial;
	struct hog hogs[2];
	/* As seen from inside the run: */
	unsigned long laps[2];
	long long acquired;
	unsigned int ticks_with_progress;
};

FIXTURE_SETUP(hogged)
{
	if (!have_device() || !two_cpus(self->trial.cpus))
		SKIP(return, "needs /dev/lwscale and two CPUs");
	ASSERT_EQ(0, trial_open(&self->trial));
	self->trial.spec.duration_ns = 200 * MS;
	trial_set(&self->trial, "hold", 20 * US);
	trial_set(&self->trial, "writes", 10 * PERCENT);
	for (int i = 0; i < 2; i++) {
		self->hogs[i].cpu = self->trial.cpus[i];
		ASSERT_EQ(0, pthread_create(&self->hogs[i].thread, NULL, hog,
					    &self->hogs[i]));
	}
}

FIXTURE_TEARDOWN(hogged)
{
	for (int i = 0; i < 2 && self->hogs[i].thread; i++) {
		self->hogs[i].stop = true;
		pthread_join(self->hogs[i].thread, NULL);
	}
	trial_close(&self->trial);
}

TEST_F(hogged, none_preempts_holders)
{
	self->trial.spec.isolation = LWSCALE_ISOLATION_NONE;
	ASSERT_TRUE(trial_run_until(&self->trial, "holder_preemptions"));
	EXPECT_LE(trial_total(&self->trial, "holder_preemptions"),
		  trial_total(&self->trial, "preemptions"));
}

TEST_F(hogged, cooperative_preempts_only_between_operations)
{
	const struct lwscale_describe *lock;

	self->trial.spec.isolation = LWSCALE_ISOLATION_COOPERATIVE;
	for (unsigned int i = 0; (lock = trial_lock(&self->trial, i)); i++) {
		if (!lock_is_ours(lock))
			continue;
		self->trial.spec.lock = lock->name;
		ASSERT_TRUE(trial_run_until(&self->trial, "preemptions"));
		EXPECT_EQ(0, trial_total(&self->trial, "holder_preemptions"))
		TH_LOG("the lock was %s", lock->name);
	}
}

TEST_F(hogged, windows_are_never_preempted)
{
	struct trial *trial = &self->trial;
	long long interrupts;

	for (int irq = 0; irq < 2; irq++) {
		trial->spec.isolation = LWSCALE_ISOLATION_PREEMPT + irq;
		ASSERT_TRUE(trial_run_until(trial, "ops"));
		EXPECT_EQ(0, trial_total(trial, "preemptions"));
		EXPECT_EQ(0, trial_total(trial, "holder_preemptions"));
		EXPECT_EQ(0, trial_total(trial, "sleeps"));
		EXPECT_EQ(0, trial_total(trial, "voluntary_switches"));
		EXPECT_LT(0, trial_total(trial, "windows"));
		interrupts = trial_total(trial, "interrupts");
		EXPECT_EQ(kernel_is_uml(), interrupts == ABSENT);
		EXPECT_EQ(irq && !kernel_is_uml(), interrupts == 0);
		EXPECT_LE(0, trial_total(trial, "stolen_ns"));
		/* Both workers report the count, and none ends early. */
		EXPECT_GE(2 * (irq ? 200 : 20), trial_total(trial, "windows"));
	}
}

/* Stops the run once it and both busy loops have moved on together, thrice. */
static void watch_progress(void *context)
{
	FIXTURE_DATA(hogged) *self = context;
	long long acquired = sysfs_total("lw-cas", "acquired_shared");

	if (acquired == self->acquired || self->laps[0] == self->hogs[0].laps ||
	    self->laps[1] == self->hogs[1].laps)
		return;
	self->acquired = acquired;
	self->laps[0] = self->hogs[0].laps;
	self->laps[1] = self->hogs[1].laps;
	if (++self->ticks_with_progress == 4)
		lwscale_stop(self->trial.lws);
}

TEST_F(hogged, bystanders_and_totals_advance_during_a_run)
{
	struct trial *trial = &self->trial;

	trial->spec.duration_ns = HOUR;
	trial->spec.tick = watch_progress;
	trial->spec.context = self;
	for (int i = 0; i <= LWSCALE_ISOLATION_IRQ; i++) {
		trial->spec.isolation = i;
		self->ticks_with_progress = 0;
		EXPECT_EQ(-ECANCELED, lwscale_run(trial->lws, &trial->spec,
						  &trial->result));
	}
}

static bool refused(struct trial *trial, const char *words)
{
	return lwscale_check(trial->lws, &trial->spec) == -EINVAL &&
	       strstr(lwscale_error(), words);
}

TEST(points_that_do_not_fit_are_refused)
{
	struct trial trial;

	if (!have_device() || !two_cpus(trial.cpus))
		SKIP(return, "needs /dev/lwscale and two CPUs");
	ASSERT_EQ(0, trial_open(&trial));

	trial.spec.isolation = LWSCALE_ISOLATION_PREEMPT;
	trial_set(&trial, "hold", 45 * MS - 1);
	EXPECT_EQ(0, lwscale_check(trial.lws, &trial.spec));
	trial_set(&trial, "hold", 45 * MS + 1);
	EXPECT_TRUE(refused(&trial, "preemption off"));
	trial.spec.isolation = LWSCALE_ISOLATION_IRQ;
	trial_set(&trial, "hold", 5 * MS);
	EXPECT_TRUE(refused(&trial, "interrupts off"));
	trial_set(&trial, "hold", 0);
	trial_set(&trial, "think", 10 * MS);
	EXPECT_TRUE(refused(&trial, "interrupts off"));
	trial_set(&trial, "think", 0);
	trial.spec.window_ns = UINT64_MAX;
	EXPECT_TRUE(refused(&trial, "window"));
	trial.spec.window_ns = 0;
	trial.spec.lock = "k-rwsem";
	EXPECT_TRUE(refused(&trial, "sleeps"));
	trial.spec.lock = "tas";
	trial_set(&trial, "think-sleep", 1);
	EXPECT_TRUE(refused(&trial, "think-sleep"));
	trial_set(&trial, "think-sleep", 0);
	trial.cpus[1] = trial.cpus[0];
	EXPECT_TRUE(refused(&trial, "CPU of its own"));
	trial_unpin(&trial, 2);
	EXPECT_TRUE(refused(&trial, "CPU of its own"));

	trial.spec.isolation = LWSCALE_ISOLATION_COOPERATIVE;
	trial_set(&trial, "hold", 100 * MS + 1);
	EXPECT_TRUE(refused(&trial, "preemption off"));
	trial.spec.isolation = LWSCALE_ISOLATION_NONE;
	EXPECT_EQ(0, lwscale_check(trial.lws, &trial.spec));
	trial.spec.lock = "k-spinlock";
	EXPECT_TRUE(refused(&trial, "preemption off"));
	trial.spec.lock = kernel_is_uml() ? "k-rwsem" : "k-percpu-rwsem";
	trial_unpin(&trial, 70);
	trial_set(&trial, "stall", LWSCALE_STALL(1, 1000 * MS));
	EXPECT_TRUE(refused(&trial, "stall"));
	trial_close(&trial);
}

TEST(the_kernels_spinning_locks_are_refused_windows_only_on_rt)
{
	static const char *const locks[] = { "k-spinlock", "k-rwlock" };
	struct trial trial;

	if (!have_device() || !two_cpus(trial.cpus))
		SKIP(return, "needs /dev/lwscale and two CPUs");
	ASSERT_EQ(0, trial_open(&trial));
	for (size_t i = 0; i < 4 * ARRAY_SIZE(locks); i++) {
		trial.spec.lock = locks[i / 4];
		trial.spec.isolation = i % 4;
		if (kernel_is_rt() && i % 4 >= LWSCALE_ISOLATION_PREEMPT) {
			EXPECT_TRUE(refused(&trial, "sleeps"));
			continue;
		}
		EXPECT_EQ(0, lwscale_check(trial.lws, &trial.spec));
	}
	trial_close(&trial);
}

TEST(long_holds_of_the_kernels_spinlock_come_in_windows)
{
	struct trial trial;

	if (!have_device())
		SKIP(return, "needs /dev/lwscale");
	ASSERT_EQ(0, trial_open(&trial));
	trial.spec.lock = "k-spinlock";
	ASSERT_EQ(0, trial_run(&trial));
	EXPECT_EQ(ABSENT, trial_total(&trial, "windows"));
	trial_set(&trial, "hold", MS);
	ASSERT_EQ(0, trial_run(&trial));
	EXPECT_LT(0, trial_total(&trial, "windows"));
	trial_close(&trial);
}

TEST_HARNESS_MAIN
