// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The checks of lwscale stress: what a bad lock does fails, and a death does not. */
#include <kselftest_harness.h>

#include "lib/command.h"
#include "userspace/cli/stress/arena.h"

#define READER(number) ((struct visit){ .seat = (number) })
#define WRITER(number) \
	((struct visit){ .seat = (number), .exclusive = true, .writes = true })

static void arrive(struct arena *arena, struct visit *visit, bool told)
{
	arena_approach(arena, visit);
	arena_enter(arena, visit, told);
}

static void go(struct arena *arena, const struct visit *visit)
{
	arena_leave(arena, visit);
	arena_depart(arena, visit);
}

static void pass(struct arena *arena, struct visit visit, bool told)
{
	arrive(arena, &visit, told);
	go(arena, &visit);
}

/* A bit for each kind of violation. */
static unsigned int verdict(struct arena *arena)
{
	unsigned int kinds = 0;

	arena_audit(arena);
	for (unsigned int kind = 0; kind < NR_VIOLATIONS; kind++)
		kinds |= !!arena->violations[kind] << kind;
	return kinds;
}

TEST(readers_may_overlap)
{
	struct arena *arena = arena_create(2);
	struct visit reader = READER(0);

	pass(arena, WRITER(0), false);
	arrive(arena, &reader, false);
	pass(arena, READER(1), false);
	go(arena, &reader);
	pass(arena, WRITER(1), false);
	EXPECT_EQ(0, verdict(arena));
}

TEST(a_writer_beside_a_reader_is_caught_on_entry)
{
	for (int first = 0; first < 2; first++) {
		struct visit visits[] = { READER(0), WRITER(1) };
		struct arena *arena = arena_create(2);

		arrive(arena, &visits[first], false);
		arrive(arena, &visits[!first], false);
		EXPECT_EQ(1, (uint64_t)arena->violations[VIOLATION_OVERLAP]);
	}
}

TEST(two_writers_lose_an_update)
{
	struct arena *arena = arena_create(2);
	struct visit writer = WRITER(0);

	arrive(arena, &writer, false);
	pass(arena, WRITER(1), false);
	go(arena, &writer);
	EXPECT_EQ(1 << VIOLATION_OVERLAP | 1 << VIOLATION_LOST_UPDATE |
			  1 << VIOLATION_UNTOLD,
		  verdict(arena));
}

TEST(a_death_at_any_step_is_no_violation)
{
	for (int steps = 1; steps <= 3; steps++) {
		for (int reaped = 0; reaped < 2; reaped++) {
			struct arena *arena = arena_create(2);
			struct visit victim = WRITER(0);

			arena_approach(arena, &victim);
			if (steps > 1)
				arena_enter(arena, &victim, false);
			if (steps > 2)
				arena_leave(arena, &victim);
			arena_doom(arena, 0);
			if (reaped)
				arena_bury(arena, 0);
			pass(arena, READER(1), true);
			pass(arena, WRITER(1), true);
			pass(arena, READER(1), false);
			EXPECT_EQ(0, verdict(arena));
			EXPECT_EQ(1, (uint64_t)arena->owner_deaths);
		}
	}
}

TEST(a_death_must_be_told)
{
	struct arena *arena = arena_create(2);
	struct visit victim = WRITER(0);

	arrive(arena, &victim, false);
	arena_doom(arena, 0);
	pass(arena, READER(1), false);
	EXPECT_EQ(1 << VIOLATION_UNTOLD, verdict(arena));
}

TEST(only_a_fresh_death_of_a_writer_may_be_told)
{
	struct visit reader = READER(0), writer = WRITER(0);
	struct arena *arena = arena_create(2);

	arrive(arena, &reader, false);
	arena_doom(arena, 0);
	arena_bury(arena, 0);
	pass(arena, WRITER(1), true);
	EXPECT_EQ(1, (uint64_t)arena->violations[VIOLATION_FALSE_ALARM]);

	arrive(arena, &writer, false);
	arena_doom(arena, 0);
	arena_bury(arena, 0);
	pass(arena, WRITER(1), true);
	EXPECT_EQ(1, (uint64_t)arena->violations[VIOLATION_FALSE_ALARM]);
	pass(arena, READER(1), true);
	EXPECT_EQ(2, (uint64_t)arena->violations[VIOLATION_FALSE_ALARM]);
}

TEST(the_variable_changes_only_to_what_was_set)
{
	struct arena *arena = arena_create(1);
	uint64_t value = arena_announce(arena);

	arena_check_change(arena, 0, value);
	arena_check_change(arena, value, 0);
	EXPECT_EQ(0, verdict(arena));
	arena_check_change(arena, value, value);
	arena_check_change(arena, 0, value + 1);
	EXPECT_EQ(2, (uint64_t)arena->violations[VIOLATION_VARIABLE]);
}

TEST(stress_needs_the_module)
{
	EXPECT_TRUE(command_refused("lwscale stress --backend native", 2,
				    "only the kernel back end"));
	if (access("/dev/lwscale", F_OK))
		EXPECT_TRUE(command_refused("lwscale stress", 1, "insmod"));
}

TEST_HARNESS_MAIN
