// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <errno.h>

#include "userspace/cli/base/base.h"
#include "userspace/cli/stress/stress.h"
#include "userspace/lib/liblwscale.h"

/* Deadlines run from 1 us to 8 ms, so that some expire however fast it all is. */
#define DEADLINE_DOUBLINGS 14

struct client {
	const struct workload *workload;
	int holder;
	uint32_t slot;
	uint64_t random;
	uint64_t variable; /* as last seen */
};

static uint64_t draw(struct client *client, uint64_t below)
{
	return random_next(&client->random) % below;
}

static bool has_variable(const struct client *client)
{
	return client->workload->mix &&
	       client->workload->lock_flags & LWSCALE_LOCK_LWLOCK;
}

static uint64_t soon(struct client *client)
{
	return monotonic_ns() + (1000ULL << draw(client, DEADLINE_DOUBLINGS));
}

/* Only a wait without a deadline shows that a wake-up was lost. */
static uint64_t soon_or_never(struct client *client)
{
	return draw(client, 2) ? soon(client) : 0;
}

static void stay_busy(const struct checker *checker, uint64_t ns)
{
	uint64_t until;

	if (!ns)
		return;
	until = monotonic_ns() + ns;
	while (!checker->stop && monotonic_ns() < until)
		;
}

/* EINTR comes of being suspended. */
static bool gave_up(int err)
{
	return err == -EBUSY || err == -ETIMEDOUT || err == -EAGAIN ||
	       err == -EINTR;
}

static int acquire(struct client *client, enum lwscale_mode mode)
{
	uint64_t way = client->workload->mix ? draw(client, 6) : 0;

	if (way == 1)
		return lwscale_lock_try(client->holder, mode);
	if (way == 2)
		return lwscale_lock_acquire(client->holder, mode, soon(client));
	if (way == 3 && has_variable(client))
		return lwscale_lock_acquire_or_wait(client->holder, mode,
						    soon_or_never(client));
	return lwscale_lock_acquire(client->holder, mode, 0);
}

static int hold(struct client *client, struct attempt *attempt, bool told)
{
	bool sets_variable = attempt->exclusive && has_variable(client);
	struct checker *checker = client->workload->checker;
	int err = 0;

	checker_enter(checker, attempt, told);
	if (sets_variable && draw(client, 2))
		err = lwscale_lock_update_var(client->holder,
					      checker_announce(checker));
	stay_busy(checker, client->workload->hold_ns);
	checker_leave(checker, attempt);
	if (err)
		return err;
	if (sets_variable && draw(client, 2))
		return lwscale_lock_release_and_clear(client->holder, 0);
	return lwscale_lock_release(client->holder);
}

static int operate(struct client *client)
{
	const struct workload *workload = client->workload;
	struct checker *checker = workload->checker;
	struct attempt attempt = { .slot = client->slot };
	int err;

	attempt.writes = draw(client, 1000000) < workload->writes_ppm;
	attempt.exclusive = attempt.writes ||
			    !(workload->lock_flags & LWSCALE_LOCK_SHARED);
	checker_approach(checker, &attempt);
	err = acquire(client,
		      attempt.writes ? LWSCALE_EXCLUSIVE : LWSCALE_SHARED);
	if (gave_up(err)) {
		checker_depart(checker, &attempt);
		return 0;
	}
	if (!err || err == -EOWNERDEAD)
		err = hold(client, &attempt, err);
	/* It may still hold the lock, so its marks stay. */
	if (err)
		return err;
	checker_depart(checker, &attempt);
	if (!checker->stop)
		checker->slots[client->slot].ops++;
	return 0;
}

static int watch_variable(struct client *client)
{
	uint64_t before = client->variable;
	int result = lwscale_lock_wait_var(client->holder, &client->variable,
					   soon_or_never(client));

	if (result > 0)
		checker_check_change(client->workload->checker, before,
				     client->variable);
	return result > 0 || gave_up(result) ? 0 : result;
}

int client_work(const struct workload *workload, int holder, uint32_t slot,
		uint64_t seed)
{
	struct client client = {
		.workload = workload,
		.holder = holder,
		.slot = slot,
		.random = seed,
	};
	int err = 0;

	while (!err && !workload->checker->stop) {
		if (has_variable(&client) && !draw(&client, 8))
			err = watch_variable(&client);
		else
			err = operate(&client);
		stay_busy(workload->checker, workload->think_ns);
	}
	return err;
}
