// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Checks the explorer's weak memory against litmus tests, in every interleaving and with
 * every outcome of each access. The names and verdicts are those of the kernel's
 * tools/memory-model, except for the last few, which are about atomics.
 */
#include <fnmatch.h>
#include <stdio.h>

#include "atomic.h"

#define THREADS 4
#define MAX_DECISIONS 64

enum verdict {
	FORBIDDEN,
	ALLOWED,
	OUT_OF_REACH /* allowed, but see weak_memory.h */
};

/*
 * A thread is a list of these, on the words x, y and z:
 *
 *	Wx1  WRITE_ONCE(x, 1)		Rx   READ_ONCE(x)
 *	Lx1  smp_store_release(x, 1)	Ax   smp_load_acquire(x)
 *	Ux1  atomic_add(1, x)		Fx1  atomic_fetch_add(1, x)
 *	Cx1  a compare-and-swap of x from 1 to 2
 *	M    a full barrier, made as the locks make one: by an atomic on another word
 *	?    end here if the last value read was 0
 *
 * An outcome is each thread's values read, and then what x, y and z hold.
 */
static const struct litmus {
	const char *name;
	const char *threads[THREADS];
	const char *outcome;
	enum verdict verdict;
} tests[] = {
	/* clang-format off */
	{ "CoRR+poonceonce+Once", { "Wx1", "Rx Rx" }, "/10/*", FORBIDDEN },
	{ "CoRW+poonceonce+Once", { "Rx Wx1", "Wx2" }, "2//2??", FORBIDDEN },
	{ "CoWR+poonceonce+Once", { "Wx1 Rx", "Wx2" }, "2//1??", FORBIDDEN },
	{ "CoWW+poonceonce", { "Wx1 Wx2" }, "/1??", FORBIDDEN },
	{ "IRIW+fencembonceonces+OnceOnce", { "Wx1", "Rx M Ry", "Wy1", "Ry M Rx" },
	  "/10//10/*", FORBIDDEN },
	{ "IRIW+poonceonces+OnceOnce", { "Wx1", "Rx Ry", "Wy1", "Ry Rx" }, "/10//10/*", ALLOWED },
	{ "ISA2+poonceonces", { "Wx1 Wy1", "Ry Wz1", "Rz Rx" }, "/1/10/*", ALLOWED },
	{ "ISA2+pooncerelease+poacquirerelease+poacquireonce", { "Wx1 Ly1", "Ay Lz1", "Az Rx" },
	  "/1/10/*", FORBIDDEN },
	{ "LB+fencembonceonce+ctrlonceonce", { "Rx ? Wy1", "Ry M Wx1" }, "1/1/*", FORBIDDEN },
	{ "LB+poacquireonce+pooncerelease", { "Rx Ly1", "Ay Wx1" }, "1/1/*", FORBIDDEN },
	{ "LB+poonceonces", { "Rx Wy1", "Ry Wx1" }, "1/1/*", OUT_OF_REACH },
	{ "MP+poonceonces", { "Wx1 Wy1", "Ry Rx" }, "/10/*", ALLOWED },
	{ "MP+pooncerelease+poacquireonce", { "Wx1 Ly1", "Ay Rx" }, "/10/*", FORBIDDEN },
	{ "R+fencembonceonces", { "Wx1 M Wy1", "Wy2 M Rx" }, "/0/?2?", FORBIDDEN },
	{ "R+poonceonces", { "Wx1 Wy1", "Wy2 Rx" }, "/0/?2?", ALLOWED },
	{ "S+poonceonces", { "Wx2 Wy1", "Ry Wx1" }, "/1/2??", ALLOWED },
	{ "SB+fencembonceonces", { "Wx1 M Ry", "Wy1 M Rx" }, "0/0/*", FORBIDDEN },
	{ "SB+poonceonces", { "Wx1 Ry", "Wy1 Rx" }, "0/0/*", ALLOWED },
	{ "SB+rfionceonce-poonceonces", { "Wx1 Rx Ry", "Wy1 Ry Rx" }, "10/10/*", ALLOWED },
	{ "WRC+poonceonces+Once", { "Wx1", "Rx Wy1", "Ry Rx" }, "/1/10/*", ALLOWED },
	{ "Z6.0+pooncerelease+poacquirerelease+fencembonceonce",
	  { "Wx1 Ly1", "Ay Lz1", "Wz2 M Rx" }, "/1/0/??2", ALLOWED },
	/* These three use smp_wmb() or smp_rmb(), for which something stronger stands here. */
	{ "MP+fencewmbonceonce+fencermbonceonce", { "Wx1 M Wy1", "Ay Rx" }, "/10/*", FORBIDDEN },
	{ "S+fencewmbonceonce+poacquireonce", { "Wx2 Ly1", "Ay Wx1" }, "/1/2??", FORBIDDEN },
	{ "WRC+pooncerelease+fencermbonceonce+Once", { "Wx1", "Rx Ly1", "Ay Rx" },
	  "/1/10/*", FORBIDDEN },

	{ "a release can pass a later acquire", { "Lx1 Ay", "Ly1 Ax" }, "0/0/*", ALLOWED },
	{ "one full barrier is not enough", { "Lx1 Ay", "Fy1 Ax" }, "0/00/*", ALLOWED },
	{ "an atomic that returns a value is one", { "Fx1 Ry", "Fy1 Rx" }, "00/00/*", FORBIDDEN },
	{ "a void atomic is none", { "Ux1 Ry", "Uy1 Rx" }, "0/0/*", ALLOWED },
	{ "a failed swap is none", { "Wx1 Cz1 Ry", "Wy1 Cz1 Rx" }, "00/00/*", ALLOWED },
	{ "a failed swap can find an old value", { "Wx1 Wy1", "Ry Cx1" }, "/10/*", ALLOWED },
	{ "no store splits an atomic", { "Fx1", "Wx5" }, "0//1??", FORBIDDEN },
	{ "an atomic passes a release on", { "Wx1 Ly1", "Uy1", "Ay Rx" }, "//20/*", FORBIDDEN },
	{ "a release is cumulative", { "Wx1 Ly1", "Ry Lz1", "Az Rx" }, "/1/10/*", FORBIDDEN },
	{ "a swap can miss a store", { "Wx1 Wy1", "Ry Cx0" }, "/10/*", OUT_OF_REACH },
	/* clang-format on */
};

/* Depth first, as in search.c. */
static struct {
	u8 chosen, count;
} path[MAX_DECISIONS];

static u32 depth, path_length;

static u32 decide(u32 count)
{
	if (depth == path_length) {
		path[depth].chosen = 0;
		path[path_length++].count = count;
	}
	return path[depth++].chosen;
}

static bool backtrack(void)
{
	while (path_length &&
	       ++path[path_length - 1].chosen == path[path_length - 1].count)
		path_length--;
	return path_length;
}

static atomic_t words[3], own_words[THREADS];

/* Returns the value read, or -1. */
static int perform(const char *op, u32 thread)
{
	atomic_t *word = *op == 'M' ? &own_words[thread] : &words[op[1] - 'x'];
	int value = *op == 'M' ? 0 : op[2] - '0';

	if (*op == 'R')
		return atomic_read(word);
	if (*op == 'A')
		return atomic_read_acquire(word);
	if (*op == 'F')
		return atomic_fetch_add(value, word);
	if (*op == 'C')
		return atomic_cmpxchg(word, value, value + 1);
	if (*op == 'W')
		atomic_set(word, value);
	else if (*op == 'L')
		atomic_set_release(word, value);
	else if (*op == 'U')
		atomic_add(value, word);
	else
		atomic_fetch_add(value, word);
	return -1;
}

static const char *next_op(const char *op)
{
	op += strcspn(op, " ");
	return op + (*op == ' ');
}

static bool has_outcome(const struct litmus *test)
{
	char read[THREADS][8] = {}, outcome[64], *end = outcome;
	const char *ops[THREADS];
	u32 live[THREADS], count = 0;

	depth = 0;
	memset(words, 0, sizeof(words));
	memory_reset(decide);
	for (; count < THREADS && test->threads[count]; count++) {
		ops[count] = test->threads[count];
		live[count] = count;
	}
	while (count) {
		u32 place = decide(count), thread = live[place];
		int value;

		memory_switch_to(thread);
		value = perform(ops[thread], thread);
		if (value >= 0)
			read[thread][strlen(read[thread])] = '0' + value;
		ops[thread] = next_op(ops[thread]);
		if (*ops[thread] == '?')
			ops[thread] = value ? next_op(ops[thread]) : "";
		if (!*ops[thread])
			live[place] = live[--count];
	}
	for (u32 i = 0; i < THREADS && test->threads[i]; i++)
		end += sprintf(end, "%s/", read[i]);
	sprintf(end, "%d%d%d", words[0].counter, words[1].counter,
		words[2].counter);
	return !fnmatch(test->outcome, outcome, 0);
}

static bool ever_has_outcome(const struct litmus *test)
{
	bool seen = false;

	path_length = 0;
	do {
		seen |= has_outcome(test);
	} while (backtrack());
	return seen;
}

int main(void)
{
	static const char *const words_for[] = { "never", "sometimes",
						 "allowed, but never here" };
	bool failed = false;

	printf("1..%zu\n", ARRAY_SIZE(tests));
	for (u32 i = 0; i < ARRAY_SIZE(tests); i++) {
		bool right = ever_has_outcome(&tests[i]) ==
			     (tests[i].verdict == ALLOWED);

		printf("%sok %u %s: %s\n", right ? "" : "not ", i + 1,
		       tests[i].name, words_for[tests[i].verdict]);
		failed |= !right;
	}
	return failed;
}
