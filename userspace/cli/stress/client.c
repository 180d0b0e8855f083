// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <errno.h>

#include "userspace/cli/base/util.h"
#include "userspace/cli/stress/client.h"
#include "userspace/lib/liblwscale.h"

/* Deadlines run from 1 us to 8 ms, so that some expire however fast it all is. */
#define DEADLINE_DOUBLINGS 14

struct client {
	const struct workload *workload;
	int holder;
	uint32_t seat;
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

static void stay_busy(const struct arena *arena, uint64_t ns)
{
	uint64_t until;

	if (!ns)
		return;
	until = monotonic_ns() + ns;
	while (!arena->stop && monotonic_ns() < until)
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

static int hold(struct client *client, struct visit *visit, bool told)
{
	bool sets_variable = visit->exclusive && has_variable(client);
	struct arena *arena = client->workload->arena;
	int err = 0;

	arena_enter(arena, visit, told);
	if (sets_variable && draw(client, 2))
		err = lwscale_lock_update_var(client->holder,
					      arena_announce(arena));
	stay_busy(arena, client->workload->hold_ns);
	arena_leave(arena, visit);
	if (err)
		return err;
	if (sets_variable && draw(client, 2))
		return lwscale_lock_release_and_clear(client->holder, 0);
	return lwscale_lock_release(client->holder);
}

static int operate(struct client *client)
{
	const struct workload *workload = client->workload;
	struct arena *arena = workload->arena;
	struct visit visit = { .seat = client->seat };
	int err;

	visit.writes = draw(client, 1000000) < workload->writes_ppm;
	visit.exclusive = visit.writes ||
			  !(workload->lock_flags & LWSCALE_LOCK_SHARED);
	arena_approach(arena, &visit);
	err = acquire(client,
		      visit.writes ? LWSCALE_EXCLUSIVE : LWSCALE_SHARED);
	if (gave_up(err)) {
		arena_depart(arena, &visit);
		return 0;
	}
	if (!err || err == -EOWNERDEAD)
		err = hold(client, &visit, err);
	/* It may still hold the lock, so its marks stay. */
	if (err)
		return err;
	arena_depart(arena, &visit);
	if (!arena->stop)
		arena->seats[client->seat].ops++;
	return 0;
}

static int watch_variable(struct client *client)
{
	uint64_t before = client->variable;
	int result = lwscale_lock_wait_var(client->holder, &client->variable,
					   soon_or_never(client));

	if (result > 0)
		arena_check_change(client->workload->arena, before,
				   client->variable);
	return result > 0 || gave_up(result) ? 0 : result;
}

int client_work(const struct workload *workload, int holder, uint32_t seat,
		uint64_t seed)
{
	struct client client = {
		.workload = workload,
		.holder = holder,
		.seat = seat,
		.random = seed,
	};
	int err = 0;

	while (!err && !workload->arena->stop) {
		if (has_variable(&client) && !draw(&client, 8))
			err = watch_variable(&client);
		else
			err = operate(&client);
		stay_busy(workload->arena, workload->think_ns);
	}
	return err;
}
