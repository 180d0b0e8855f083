/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Seeded random numbers, cheap enough to draw for every operation. */
#ifndef LWSCALE_STATS_RANDOM_H
#define LWSCALE_STATS_RANDOM_H

#include "host_locks.h"

struct random {
	u64 state;
};

/* The top half of a linear congruential sequence, with Knuth's constants. */
static inline u32 random_next(struct random *random)
{
	random->state =
		random->state * 6364136223846793005ULL + 1442695040888963407ULL;
	return random->state >> 32;
}

/* Mixes well, so that neighbouring seeds and streams start far apart. */
static inline void random_seed(struct random *random, u64 seed, u32 stream)
{
	int round;

	random->state = seed;
	for (round = 0; round < 4; round++) {
		random->state += stream;
		random->state ^= random->state >> 31;
		random_next(random);
	}
}

static inline u32 random_below(struct random *random, u32 bound)
{
	return (u64)random_next(random) * bound >> 32;
}

/* A chance is a share of 2^32, so that "always" fits too. */
static inline u64 chance_of(u32 parts, u32 whole)
{
	return div_u64((u64)parts << 32, whole);
}

static inline bool random_hits(struct random *random, u64 chance)
{
	return random_next(random) < chance;
}

#endif
