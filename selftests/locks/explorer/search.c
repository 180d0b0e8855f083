// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <stdlib.h>

#include "search.h"

u64 schedules_run;

static const struct outcome *failure_of(const struct program *program,
					picker_fn *pick)
{
	const struct outcome *outcome = execute(program, pick);

	schedules_run++;
	return outcome->fault ? outcome : NULL;
}

/* Depth first: each execution follows the last one to its latest open fork. */
static struct {
	u8 chosen;
	u8 untried;
} path[MAX_STEPS];

static u32 path_length;
static struct bound left;

static u32 pick_along_path(const struct fork *fork)
{
	u32 *budget = fork->of_access ? &left.reorderings : &left.preemptions;
	u32 choices = fork->enabled, who;

	if (fork->step == path_length) {
		if (fork->running && !*budget)
			choices = fork->running;
		who = __builtin_ctz(fork->running ?: choices);
		path[path_length].chosen = who;
		path[path_length++].untried = choices & ~BIT(who);
	}
	who = path[fork->step].chosen;
	*budget -= fork->running && fork->running != BIT(who);
	return who;
}

static bool backtrack(void)
{
	while (path_length && !path[path_length - 1].untried)
		path_length--;
	if (!path_length)
		return false;
	path[path_length - 1].chosen =
		__builtin_ctz(path[path_length - 1].untried);
	path[path_length - 1].untried &= ~BIT(path[path_length - 1].chosen);
	return true;
}

const struct outcome *search_all(const struct program *program,
				 struct bound bound)
{
	const struct outcome *failure;

	path_length = 0;
	do {
		left = bound;
		failure = failure_of(program, pick_along_path);
	} while (!failure && backtrack());
	return failure;
}

static struct random *dice;
static u32 mean_slice, mean_in_order;

static u32 pick_at_random(const struct fork *fork)
{
	u32 choices = fork->enabled;

	if (fork->running &&
	    random_below(dice, fork->of_access ? mean_in_order : mean_slice))
		return __builtin_ctz(fork->running);
	for (u32 skip = random_below(dice, __builtin_popcount(choices)); skip;
	     skip--)
		choices &= choices - 1;
	return __builtin_ctz(choices);
}

/* Some faults need a crowd doing the same, so the mix of operations varies. */
const struct outcome *search_randomly(struct program *program,
				      struct random *random)
{
	u32 nr_ops = nr_ops_of(program->lock);
	u32 favourite = random_below(random, 2) ? 0 :
						  random_below(random, nr_ops);
	u32 bias = random_below(random, 4);

	memset(program->ops, 0, sizeof(program->ops));
	program->starts_spread = program->lock == LOCK_lw_scale &&
				 random_below(random, 2);
	program->threads = 2 + random_below(random, MAX_THREADS - 1);
	for (u32 i = 0; i < program->threads; i++)
		for (u32 n = 1 + random_below(random, MAX_OPS); n--;)
			program->ops[i][n] =
				&ops[random_below(random, 4) < bias ?
					     favourite :
					     random_below(random, nr_ops)];
	dice = random;
	mean_slice = 2 << random_below(random, 5);
	mean_in_order = 1 << 2 * random_below(random, 5);
	return failure_of(program, pick_at_random);
}

/* Such as 0x3,1x9,w2: a thread and its steps, or an access's outcome if that is unusual. */
static void print_schedule(const struct outcome *outcome)
{
	const char *comma = "";

	for (u32 at = 0; at < outcome->steps; comma = ",") {
		u32 first = outcome->schedule[at], steps = 0;

		if (first > MAX_THREADS) {
			printf("%sw%u", comma, first - MAX_THREADS);
			at++;
			continue;
		}
		/* Ordinary outcomes are left out. */
		for (; at < outcome->steps &&
		       (outcome->schedule[at] == first ||
			outcome->schedule[at] == MAX_THREADS);
		     at++)
			steps += outcome->schedule[at] == first;
		printf("%s%ux%u", comma, first, steps);
	}
}

void print_replay(const struct program *program, const struct outcome *outcome)
{
	const struct lock_kind *kind = lock_kinds[program->lock];
	const u64 *values = program->tunables.values[program->lock];

	printf("--lock %s", kind->name);
	for (u32 i = 0; i < kind->nr_tunables; i++)
		if (values[i] != kind->tunables[i].initial)
			printf(" --set %s=%llu", kind->tunables[i].name,
			       values[i]);
	printf("%s%s --program ", program->polls ? " --poll" : "",
	       program->starts_spread ? " --spread" : "");
	for (u32 i = 0; i < program->threads; i++)
		for (u32 n = 0; program->ops[i][n]; n++)
			printf("%s%s",
			       n ? "," :
			       i ? "/" :
				   "",
			       program->ops[i][n]->name);
	printf(" --schedule ");
	print_schedule(outcome);
	printf("\n");
}

static const struct op *find_op(enum lock_id lock, const char *name,
				size_t length)
{
	for (u32 i = 0; i < nr_ops_of(lock); i++)
		if (strlen(ops[i].name) == length &&
		    !strncmp(ops[i].name, name, length))
			return &ops[i];
	return NULL;
}

bool parse_program(struct program *program, const char *text)
{
	u32 thread = 0, n = 0;

	memset(program->ops, 0, sizeof(program->ops));
	while (thread < MAX_THREADS && n < MAX_OPS) {
		size_t length = strcspn(text, ",/");

		program->ops[thread][n] = find_op(program->lock, text, length);
		if (!program->ops[thread][n++])
			return false;
		text += length;
		program->threads = thread + 1;
		if (!*text)
			return true;
		if (*text++ == '/') {
			thread++;
			n = 0;
		}
	}
	return false;
}

static const char *script;
static u32 scripted, steps_left;

/* Past the script, a thread runs while it can, and then the lowest that can. */
static u32 pick_from_script(const struct fork *fork)
{
	char *end;

	if (fork->of_access) {
		if (steps_left || *script != 'w')
			return 0;
		scripted = strtoul(script + 1, &end, 10);
		script = end + (*end == ',');
		return scripted;
	}
	if (!steps_left && !*script)
		return __builtin_ctz(fork->running ?: fork->enabled);
	if (!steps_left) {
		scripted = strtoul(script, &end, 10);
		if (*end != 'x')
			return MAX_THREADS;
		steps_left = strtoul(end + 1, &end, 10);
		script = end + (*end == ',');
	}
	return steps_left-- ? scripted : MAX_THREADS;
}

const struct outcome *replay(const struct program *program,
			     const char *schedule)
{
	script = schedule;
	steps_left = 0;
	return failure_of(program, pick_from_script);
}
