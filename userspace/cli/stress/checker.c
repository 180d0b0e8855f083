// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Every access is sequentially consistent. Holders mark themselves and then
 * look for others, so of two that overlap at least one sees the other.
 */
#include <sys/mman.h>

#include "userspace/cli/base/base.h"
#include "userspace/cli/stress/stress.h"

/* In one word, so that a dead client's marks never show without MARK_DYING. */
#define MARK_INSIDE (1U << 0) /* certainly holds the lock, while it lives */
#define MARK_MAY_OWN (1U << 1) /* may be holding it exclusively */
#define MARK_DYING (1U << 2)

const char *const violation_texts[] = {
	[VIOLATION_OVERLAP] = "an exclusive holder was not alone",
	[VIOLATION_LOST_UPDATE] = "updates were lost",
	[VIOLATION_UNTOLD] = "a half-done write was seen without EOWNERDEAD",
	[VIOLATION_FALSE_ALARM] =
		"EOWNERDEAD came though no exclusive holder was killed",
	[VIOLATION_VARIABLE] = "a change of the variable was made up",
	[VIOLATION_LEFT_HELD] = "the lock was not free after all had gone",
};

static size_t checker_size(uint32_t nr_slots)
{
	return sizeof(struct checker) + nr_slots * sizeof(struct slot);
}

struct checker *checker_create(uint32_t nr_slots)
{
	struct checker *checker = mmap(NULL, checker_size(nr_slots),
				       PROT_READ | PROT_WRITE,
				       MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	if (checker == MAP_FAILED)
		die(STATUS_FAILED, "out of memory");
	checker->nr_slots = nr_slots;
	return checker;
}

void checker_free(struct checker *checker)
{
	munmap(checker, checker_size(checker->nr_slots));
}

static bool marked(const struct checker *checker, uint32_t slot,
		   unsigned int set, unsigned int clear)
{
	return (checker->slots[slot].marks & (set | clear)) == set;
}

static bool another_marked(const struct checker *checker, uint32_t mine,
			   unsigned int set, unsigned int clear)
{
	for (uint32_t slot = 0; slot < checker->nr_slots; slot++)
		if (slot != mine && marked(checker, slot, set, clear))
			return true;
	return false;
}

static bool has_company(const struct checker *checker,
			const struct attempt *attempt)
{
	if (attempt->exclusive)
		return another_marked(checker, attempt->slot, MARK_INSIDE,
				      MARK_DYING);
	return marked(checker, checker->last_owner, MARK_INSIDE | MARK_MAY_OWN,
		      MARK_DYING);
}

/*
 * A client that dies inside its acquire or release call may or may not have had
 * the lock. The marks are read first, since checker_reap() clears them last.
 */
static bool owner_may_have_died(const struct checker *checker, uint32_t mine)
{
	return another_marked(checker, mine, MARK_MAY_OWN | MARK_DYING, 0) ||
	       checker->suspects != checker->settled;
}

void checker_approach(struct checker *checker, const struct attempt *attempt)
{
	if (attempt->exclusive)
		checker->slots[attempt->slot].marks |= MARK_MAY_OWN;
}

void checker_enter(struct checker *checker, struct attempt *attempt, bool told)
{
	checker->slots[attempt->slot].marks |= MARK_INSIDE;
	if (attempt->exclusive)
		checker->last_owner = attempt->slot;
	if (has_company(checker, attempt))
		checker->violations[VIOLATION_OVERLAP]++;
	if (told && !owner_may_have_died(checker, attempt->slot))
		checker->violations[VIOLATION_FALSE_ALARM]++;

	attempt->version = checker->done;
	if (!told && checker->begun != attempt->version)
		checker->violations[VIOLATION_UNTOLD]++;
	if (!attempt->exclusive)
		return;

	/* No death so far can explain a later EOWNERDEAD. */
	checker->settled = checker->suspects;
	checker->owner_deaths += told;
	/* This also rolls a dead holder's write back. */
	checker->begun = attempt->version + attempt->writes;
}

void checker_leave(struct checker *checker, const struct attempt *attempt)
{
	struct slot *slot = &checker->slots[attempt->slot];

	if (checker->done != attempt->version)
		checker->violations[VIOLATION_OVERLAP]++;
	if (attempt->writes) {
		checker->done = attempt->version + 1;
		slot->writes++;
	}
	slot->marks &= ~MARK_INSIDE;
}

void checker_depart(struct checker *checker, const struct attempt *attempt)
{
	if (attempt->exclusive)
		checker->slots[attempt->slot].marks &= ~MARK_MAY_OWN;
}

uint64_t checker_announce(struct checker *checker)
{
	return ++checker->announced;
}

void checker_check_change(struct checker *checker, uint64_t from, uint64_t to)
{
	if (to == from || to > checker->announced)
		checker->violations[VIOLATION_VARIABLE]++;
}

void checker_mark_dying(struct checker *checker, uint32_t slot)
{
	checker->slots[slot].marks |= MARK_DYING;
}

bool checker_is_dying(const struct checker *checker, uint32_t slot)
{
	return marked(checker, slot, MARK_DYING, 0);
}

void checker_reap(struct checker *checker, uint32_t slot)
{
	if (marked(checker, slot, MARK_MAY_OWN, 0))
		checker->suspects++;
	checker->slots[slot].marks = 0;
}

/* A writer that died may have finished a write, and not have counted it. */
void checker_audit(struct checker *checker)
{
	uint64_t counted = 0;

	for (uint32_t slot = 0; slot < checker->nr_slots; slot++)
		counted += checker->slots[slot].writes;
	if (checker->done < counted ||
	    checker->done > counted + checker->suspects)
		checker->violations[VIOLATION_LOST_UPDATE]++;
}
