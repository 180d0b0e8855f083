// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Every access is sequentially consistent. Holders mark themselves and then
 * look for others, so of two that overlap at least one sees the other.
 */
#include <sys/mman.h>

#include "userspace/cli/base/util.h"
#include "userspace/cli/stress/arena.h"

/* In one word, so that a dead client's marks never show without its doom. */
#define MARK_INSIDE (1U << 0) /* certainly holds the lock, while it lives */
#define MARK_MAY_OWN (1U << 1) /* may be holding it exclusively */
#define MARK_DOOMED (1U << 2)

const char *const violation_texts[] = {
	[VIOLATION_OVERLAP] = "an exclusive holder was not alone",
	[VIOLATION_LOST_UPDATE] = "updates were lost",
	[VIOLATION_UNTOLD] = "a half-done write was seen without EOWNERDEAD",
	[VIOLATION_FALSE_ALARM] =
		"EOWNERDEAD came though no exclusive holder was killed",
	[VIOLATION_VARIABLE] = "a change of the variable was made up",
	[VIOLATION_LEFT_HELD] = "the lock was not free after all had gone",
};

static size_t arena_size(uint32_t nr_seats)
{
	return sizeof(struct arena) + nr_seats * sizeof(struct seat);
}

struct arena *arena_create(uint32_t nr_seats)
{
	struct arena *arena = mmap(NULL, arena_size(nr_seats),
				   PROT_READ | PROT_WRITE,
				   MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	if (arena == MAP_FAILED)
		die(STATUS_FAILED, "out of memory");
	arena->nr_seats = nr_seats;
	return arena;
}

void arena_free(struct arena *arena)
{
	munmap(arena, arena_size(arena->nr_seats));
}

static bool marked(const struct arena *arena, uint32_t seat, unsigned int set,
		   unsigned int clear)
{
	return (arena->seats[seat].marks & (set | clear)) == set;
}

static bool another_marked(const struct arena *arena, uint32_t mine,
			   unsigned int set, unsigned int clear)
{
	for (uint32_t seat = 0; seat < arena->nr_seats; seat++)
		if (seat != mine && marked(arena, seat, set, clear))
			return true;
	return false;
}

static bool has_company(const struct arena *arena, const struct visit *visit)
{
	if (visit->exclusive)
		return another_marked(arena, visit->seat, MARK_INSIDE,
				      MARK_DOOMED);
	return marked(arena, arena->last_owner, MARK_INSIDE | MARK_MAY_OWN,
		      MARK_DOOMED);
}

/*
 * A client that dies inside its acquire or release call may or may not have had
 * the lock. The marks are read first, since arena_bury() clears them last.
 */
static bool owner_may_have_died(const struct arena *arena, uint32_t mine)
{
	return another_marked(arena, mine, MARK_MAY_OWN | MARK_DOOMED, 0) ||
	       arena->suspects != arena->settled;
}

void arena_approach(struct arena *arena, const struct visit *visit)
{
	if (visit->exclusive)
		arena->seats[visit->seat].marks |= MARK_MAY_OWN;
}

void arena_enter(struct arena *arena, struct visit *visit, bool told)
{
	arena->seats[visit->seat].marks |= MARK_INSIDE;
	if (visit->exclusive)
		arena->last_owner = visit->seat;
	if (has_company(arena, visit))
		arena->violations[VIOLATION_OVERLAP]++;
	if (told && !owner_may_have_died(arena, visit->seat))
		arena->violations[VIOLATION_FALSE_ALARM]++;

	visit->version = arena->done;
	if (!told && arena->begun != visit->version)
		arena->violations[VIOLATION_UNTOLD]++;
	if (!visit->exclusive)
		return;

	/* No death so far can explain a later EOWNERDEAD. */
	arena->settled = arena->suspects;
	arena->owner_deaths += told;
	/* This also rolls a dead holder's write back. */
	arena->begun = visit->version + visit->writes;
}

void arena_leave(struct arena *arena, const struct visit *visit)
{
	struct seat *seat = &arena->seats[visit->seat];

	if (arena->done != visit->version)
		arena->violations[VIOLATION_OVERLAP]++;
	if (visit->writes) {
		arena->done = visit->version + 1;
		seat->writes++;
	}
	seat->marks &= ~MARK_INSIDE;
}

void arena_depart(struct arena *arena, const struct visit *visit)
{
	if (visit->exclusive)
		arena->seats[visit->seat].marks &= ~MARK_MAY_OWN;
}

uint64_t arena_announce(struct arena *arena)
{
	return ++arena->announced;
}

void arena_check_change(struct arena *arena, uint64_t from, uint64_t to)
{
	if (to == from || to > arena->announced)
		arena->violations[VIOLATION_VARIABLE]++;
}

void arena_doom(struct arena *arena, uint32_t seat)
{
	arena->seats[seat].marks |= MARK_DOOMED;
}

bool arena_is_doomed(const struct arena *arena, uint32_t seat)
{
	return marked(arena, seat, MARK_DOOMED, 0);
}

void arena_bury(struct arena *arena, uint32_t seat)
{
	if (marked(arena, seat, MARK_MAY_OWN, 0))
		arena->suspects++;
	arena->seats[seat].marks = 0;
}

/* A writer that died may have finished a write, and not have counted it. */
void arena_audit(struct arena *arena)
{
	uint64_t counted = 0;

	for (uint32_t seat = 0; seat < arena->nr_seats; seat++)
		counted += arena->seats[seat].writes;
	if (arena->done < counted || arena->done > counted + arena->suspects)
		arena->violations[VIOLATION_LOST_UPDATE]++;
}
