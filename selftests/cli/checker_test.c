// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The checks of lwscale stress: what a bad lock does fails, and a death does not. */
#include <kselftest_harness.h>

#include "lib/command.h"
#include "userspace/cli/stress/stress.h"

#define READER(number) ((struct attempt){ .slot = (number) })
#define WRITER(number)     \
	((struct attempt){ \
		.slot = (number), .exclusive = true, .writes = true })

static void arrive(struct checker *checker, struct attempt *attempt, bool told)
{
	checker_approach(checker, attempt);
	checker_enter(checker, attempt, told);
}

static void go(struct checker *checker, const struct attempt *attempt)
{
	checker_leave(checker, attempt);
	checker_depart(checker, attempt);
}

static void pass(struct checker *checker, struct attempt attempt, bool told)
{
	arrive(checker, &attempt, told);
	go(checker, &attempt);
}

/* A bit for each kind of violation. */
static unsigned int verdict(struct checker *checker)
{
	unsigned int kinds = 0;

	checker_audit(checker);
	for (unsigned int kind = 0; kind < NR_VIOLATIONS; kind++)
		kinds |= !!checker->violations[kind] << kind;
	return kinds;
}

TEST(readers_may_overlap)
{
	struct checker *checker = checker_create(2);
	struct attempt reader = READER(0);

	pass(checker, WRITER(0), false);
	arrive(checker, &reader, false);
	pass(checker, READER(1), false);
	go(checker, &reader);
	pass(checker, WRITER(1), false);
	EXPECT_EQ(0, verdict(checker));
}

TEST(a_writer_beside_a_reader_is_caught_on_entry)
{
	for (int first = 0; first < 2; first++) {
		struct attempt attempts[] = { READER(0), WRITER(1) };
		struct checker *checker = checker_create(2);

		arrive(checker, &attempts[first], false);
		arrive(checker, &attempts[!first], false);
		EXPECT_EQ(1, (uint64_t)checker->violations[VIOLATION_OVERLAP]);
	}
}

TEST(two_writers_lose_an_update)
{
	struct checker *checker = checker_create(2);
	struct attempt writer = WRITER(0);

	arrive(checker, &writer, false);
	pass(checker, WRITER(1), false);
	go(checker, &writer);
	EXPECT_EQ(1 << VIOLATION_OVERLAP | 1 << VIOLATION_LOST_UPDATE |
			  1 << VIOLATION_UNTOLD,
		  verdict(checker));
}

TEST(a_death_at_any_step_is_no_violation)
{
	for (int steps = 1; steps <= 3; steps++) {
		for (int reaped = 0; reaped < 2; reaped++) {
			struct checker *checker = checker_create(2);
			struct attempt victim = WRITER(0);

			checker_approach(checker, &victim);
			if (steps > 1)
				checker_enter(checker, &victim, false);
			if (steps > 2)
				checker_leave(checker, &victim);
			checker_mark_dying(checker, 0);
			if (reaped)
				checker_reap(checker, 0);
			pass(checker, READER(1), true);
			pass(checker, WRITER(1), true);
			pass(checker, READER(1), false);
			EXPECT_EQ(0, verdict(checker));
			EXPECT_EQ(1, (uint64_t)checker->owner_deaths);
		}
	}
}

TEST(a_death_must_be_told)
{
	struct checker *checker = checker_create(2);
	struct attempt victim = WRITER(0);

	arrive(checker, &victim, false);
	checker_mark_dying(checker, 0);
	pass(checker, READER(1), false);
	EXPECT_EQ(1 << VIOLATION_UNTOLD, verdict(checker));
}

TEST(only_a_fresh_death_of_a_writer_may_be_told)
{
	struct attempt reader = READER(0), writer = WRITER(0);
	struct checker *checker = checker_create(2);

	arrive(checker, &reader, false);
	checker_mark_dying(checker, 0);
	checker_reap(checker, 0);
	pass(checker, WRITER(1), true);
	EXPECT_EQ(1, (uint64_t)checker->violations[VIOLATION_FALSE_ALARM]);

	arrive(checker, &writer, false);
	checker_mark_dying(checker, 0);
	checker_reap(checker, 0);
	pass(checker, WRITER(1), true);
	EXPECT_EQ(1, (uint64_t)checker->violations[VIOLATION_FALSE_ALARM]);
	pass(checker, READER(1), true);
	EXPECT_EQ(2, (uint64_t)checker->violations[VIOLATION_FALSE_ALARM]);
}

TEST(the_variable_changes_only_to_what_was_set)
{
	struct checker *checker = checker_create(1);
	uint64_t value = checker_announce(checker);

	checker_check_change(checker, 0, value);
	checker_check_change(checker, value, 0);
	EXPECT_EQ(0, verdict(checker));
	checker_check_change(checker, value, value);
	checker_check_change(checker, 0, value + 1);
	EXPECT_EQ(2, (uint64_t)checker->violations[VIOLATION_VARIABLE]);
}

TEST(stress_needs_the_module)
{
	EXPECT_TRUE(command_refused("lwscale stress --backend native", 2,
				    "only the kernel back end"));
	if (access("/dev/lwscale", F_OK))
		EXPECT_TRUE(command_refused("lwscale stress", 1, "insmod"));
}

TEST_HARNESS_MAIN
