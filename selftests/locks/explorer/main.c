// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Runs the real lock code under many schedules, and prints TAP. */
#include <getopt.h>
#include <stdlib.h>

#include "search.h"

static const char usage[] =
	"Usage: explorer_test [--lock LOCK] [--full] [--seed N]\n"
	"       explorer_test --lock LOCK [--set TUNABLE=N]... [--poll] [--spread]\n"
	"                     --program OP,OP/OP... [--schedule 0x3,1x9,w1,...]\n"
	"       explorer_test --barriers\n"
	"Without --schedule, a program is run under all schedules of up to 3 preemptions\n"
	"and 1 reordering. --barriers lists the locks' barriers, and --without FILE:LINE\n"
	"leaves one of them out.\n";

/* How hard to look. */
struct effort {
	struct bound bounds[4]; /* by the number of threads */
	bool triples; /* all of them, and not only the longer programs */
	u64 random; /* schedules */
	u64 total; /* more random ones, until there are this many in all */
};

static const struct effort quick = { { [2] = { 2, 1 }, [3] = { 1, 1 } },
				     true,
				     3000,
				     0 };
static const struct effort deeper = { { [2] = { 3, 1 }, [3] = { 2, 0 } },
				      false,
				      0,
				      0 };
/* For the extremes of a lock with many tunables, in a quick search. */
static const struct effort brief = { { [2] = { 2, 0 }, [3] = { 1, 0 } },
				     false,
				     3000,
				     0 };
/* For make test-full, after a quick search. The full one takes hours for all locks. */
static const struct effort wide = { { [2] = { 3, 0 }, [3] = { 2, 0 } },
				    true,
				    100000,
				    1000000 };
static const struct effort full = { { [2] = { 3, 2 }, [3] = { 2, 1 } },
				    true,
				    100000,
				    1000000 };

/* Some promises, and some faults, need a thread that comes back. */
static const char *const longer_programs[] = {
	"exclusive,exclusive/try-shared,try-shared",
	"exclusive,shared/shared,exclusive",
	"shared,shared/shared,shared/exclusive",
	"exclusive,exclusive/shared,shared/exclusive",
	"exclusive/exclusive-timed,exclusive/exclusive",
	"exclusive/exclusive-killed,exclusive-timed,try-exclusive/exclusive-timed",
	"exclusive,exclusive/exclusive/wait-var",
	"update-var/shared-or-wait,exclusive/wait-var",
	"exclusive,update-var/exclusive-timed/wait-var,exclusive",
};

/* For lw-scale: a column that is wanted twice, or taken away and lent again. */
static const char *const column_programs[] = {
	"shared/exclusive",
	"shared/gather,spread",
	"shared,shared/gather,neighbour-spread/neighbour-exclusive",
	"shared/neighbour-spread,neighbour-exclusive",
	"gather,spread,exclusive/neighbour-spread,neighbour-spread",
	"gather,spread/shared,shared/exclusive",
};

/* A lock of many words has so many steps that it gets one less, or one. */
static struct bound bound(const struct effort *effort, enum lock_id lock,
			  u32 threads)
{
	struct bound most = effort->bounds[threads];

	most.preemptions -= lock_kinds[lock]->size >= 256 &&
			    most.preemptions > 1;
	return most;
}

static bool is_possible(const struct program *program)
{
	for (u32 i = 0; program->polls && i < program->threads; i++)
		for (u32 n = 0; program->ops[i][n]; n++)
			if (program->ops[i][n]->give_up)
				return false;
	return true;
}

/* Every choice of one operation for each thread. */
static const struct outcome *search_programs(struct program *program,
					     u32 threads, struct bound most)
{
	u32 nr_ops = nr_ops_of(program->lock), count = 1;
	const struct outcome *failure = NULL;

	memset(program->ops, 0, sizeof(program->ops));
	program->threads = threads;
	for (u32 i = 0; i < threads; i++)
		count *= nr_ops;
	for (u32 code = 0; code < count && !failure; code++) {
		bool sorted = true;

		for (u32 i = 0, rest = code; i < threads; i++, rest /= nr_ops) {
			program->ops[i][0] = &ops[rest % nr_ops];
			sorted &= !i ||
				  program->ops[i - 1][0] <= program->ops[i][0];
		}
		/* Threads differ only in their numbers, so one order will do. */
		if (sorted && is_possible(program))
			failure = search_all(program, most);
	}
	return failure;
}

static const struct outcome *search_listed(struct program *program,
					   const struct effort *effort,
					   const char *const *texts, u32 count)
{
	const struct outcome *failure = NULL;

	for (u32 i = 0; i < count && !failure; i++) {
		if (!parse_program(program, texts[i]))
			assert(!lock_kinds[program->lock]->watching);
		else if (is_possible(program))
			failure =
				search_all(program, bound(effort, program->lock,
							  program->threads));
	}
	return failure;
}

static const struct outcome *search_bounded(struct program *program,
					    const struct effort *effort)
{
	const struct outcome *failure;

	failure = search_programs(program, 2, bound(effort, program->lock, 2));
	if (!failure && effort->triples)
		failure = search_programs(program, 3,
					  bound(effort, program->lock, 3));
	if (!failure)
		failure = search_listed(program, effort, longer_programs,
					ARRAY_SIZE(longer_programs));
	return failure;
}

static const struct outcome *explore(struct program *program,
				     const struct effort *effort, u64 seed)
{
	struct effort polling = *effort;
	const struct outcome *failure = NULL;
	struct random random;

	/* Gathered, it is lw-handoff. The random programs start both ways. */
	program->starts_spread = program->lock == LOCK_lw_scale;
	/* A reader with a stale column alone takes two preemptions. */
	if (program->starts_spread && effort != &brief)
		failure = search_listed(program,
					effort == &full ? &full : &deeper,
					column_programs,
					ARRAY_SIZE(column_programs));
	if (!failure)
		failure = search_bounded(program, effort);
	if (failure)
		return failure;
	program->polls = true;
	polling.bounds[3].reorderings = 0;
	failure = search_bounded(program, &polling);
	if (failure)
		return failure;
	program->polls = false;

	random_seed(&random, seed, 0);
	for (u64 i = 0;
	     !failure && (i < effort->random || schedules_run < effort->total);
	     i++)
		failure = search_randomly(program, &random);
	return failure;
}

/* With the defaults; then with each tunable alone, and all together, at each extreme. */
static const struct outcome *
explore_tunables(struct program *program, const struct effort *effort, u64 seed)
{
	const struct lock_kind *kind = lock_kinds[program->lock];
	u32 count = kind->nr_tunables, choices = count + (count > 1);
	u64 *values = program->tunables.values[program->lock];
	const struct outcome *failure;

	lock_tunables_init(&program->tunables);
	failure = explore(program, effort, seed);
	if (count > 2)
		effort = effort == &full ? &quick : &brief;
	for (u32 round = 0; !failure && round < 2 * choices; round++) {
		u32 chosen = round / 2;

		lock_tunables_init(&program->tunables);
		for (u32 i = 0; i < count; i++)
			if (chosen == i || chosen == count)
				values[i] = round % 2 ? kind->tunables[i].max :
							kind->tunables[i].min;
		failure = explore(program, effort, seed);
	}
	return failure;
}

static const struct outcome *explore_lock(struct program *program,
					  const struct effort *effort, u64 seed)
{
	const struct outcome *failure = explore_tunables(program, effort, seed);
	struct effort added = wide;

	if (failure || effort == &full || !getenv("LWSCALE_FULL"))
		return failure;
	/* The triples of lw-scale would take longer than all other locks together. */
	added.triples = program->lock != LOCK_lw_scale;
	return explore_tunables(program, &added, seed);
}

static bool report(u32 number, const struct program *program,
		   const struct outcome *failure)
{
	if (failure) {
		printf("# %s. To replay it:\n#   explorer_test ",
		       failure->fault);
		print_replay(program, failure);
	}
	printf("%s %u %s: %llu schedules\n", failure ? "not ok" : "ok", number,
	       lock_kinds[program->lock]->name, schedules_run);
	fflush(stdout);
	schedules_run = 0;
	return failure;
}

static int refuse(const char *cause)
{
	fprintf(stderr, "explorer_test: %s\n%s", cause, usage);
	return 2;
}

/* From TUNABLE=N. */
static bool set_tunable(struct program *program, char *text)
{
	const struct lock_kind *kind = lock_kinds[program->lock];
	int index = lock_find_tunable(kind, strsep(&text, "="));
	char *end;
	u64 value;

	if (index < 0 || !text)
		return false;
	value = strtoull(text, &end, 10);
	program->tunables.values[program->lock][index] = value;
	return end > text && !*end && value >= kind->tunables[index].min &&
	       value <= kind->tunables[index].max;
}

static int run_one_program(int lock, struct program program, const char *text,
			   const char *schedule, char *const *settings)
{
	program.lock = lock;
	program.starts_spread &= lock == LOCK_lw_scale;
	if (lock < 0 || !text || !parse_program(&program, text))
		return refuse(
			"that needs --lock, and a --program of operations that the lock has");
	lock_tunables_init(&program.tunables);
	for (; *settings; settings++)
		if (!set_tunable(&program, *settings))
			return refuse(
				"--set needs one of the lock's tunables, and a number in its range");
	printf("1..1\n");
	return report(1, &program,
		      schedule ? replay(&program, schedule) :
				 search_all(&program, (struct bound){ 3, 1 }));
}

/* Each is printed once for every lock, with its name if some random programs get there. */
static int list_barriers(void)
{
	for (int id = 0; id < NR_OUR_LOCKS; id++) {
		struct program program = { .lock = id };
		struct random random;

		lock_tunables_init(&program.tunables);
		random_seed(&random, 1, 0);
		for (u32 i = 0; i < quick.random; i++)
			search_randomly(&program, &random);
		barriers_print_reached(lock_kinds[id]->name);
	}
	return 0;
}

int main(int argc, char **argv)
{
	static const struct option options[] = {
		{ "lock", required_argument, NULL, 'l' },
		{ "full", no_argument, NULL, 'f' },
		{ "poll", no_argument, NULL, 'o' },
		{ "spread", no_argument, NULL, 'd' },
		{ "seed", required_argument, NULL, 'r' },
		{ "set", required_argument, NULL, 't' },
		{ "program", required_argument, NULL, 'p' },
		{ "schedule", required_argument, NULL, 's' },
		{ "barriers", no_argument, NULL, 'b' },
		{ "without", required_argument, NULL, 'w' },
		{ "help", no_argument, NULL, 'h' },
		{},
	};
	const char *text = NULL, *schedule = NULL;
	const struct effort *effort = &quick;
	int lock = -1, failed = 0, option;
	struct program one = {};
	char *settings[MAX_TUNABLES + 1] = {};
	u32 number = 0, nr_settings = 0;
	u64 seed = 1;

	while ((option = getopt_long(argc, argv, "", options, NULL)) != -1) {
		if (option == 'l') {
			lock = lock_find(optarg);
			if (lock < 0 || !lock_is_ours(lock_kinds[lock]))
				return refuse(
					"that is not one of our locks; see lwscale list");
		} else if (option == 'f') {
			effort = &full;
		} else if (option == 'o') {
			one.polls = true;
		} else if (option == 'd') {
			one.starts_spread = true;
		} else if (option == 'r') {
			seed = strtoull(optarg, NULL, 10);
		} else if (option == 't' && nr_settings < MAX_TUNABLES) {
			settings[nr_settings++] = optarg;
		} else if (option == 'p') {
			text = optarg;
		} else if (option == 's') {
			schedule = optarg;
		} else if (option == 'b') {
			return list_barriers();
		} else if (option == 'w') {
			if (!barrier_leave_out(optarg))
				return refuse(
					"there is no barrier there; see --barriers");
		} else if (option == 'h') {
			fputs(usage, stdout);
			return 0;
		} else {
			return refuse("bad option");
		}
	}
	if (optind < argc)
		return refuse("it takes only options");
	if (text || schedule || nr_settings)
		return run_one_program(lock, one, text, schedule, settings);

	for (int id = 0; id < NR_LOCKS; id++) {
		struct program program = { .lock = id };

		if (lock_is_ours(lock_kinds[id]) && (lock < 0 || lock == id))
			failed |= report(++number, &program,
					 explore_lock(&program, effort, seed));
	}
	printf("1..%u\n", number);
	return failed;
}
