// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Runs the real lock code under many schedules, and prints TAP. */
#include <getopt.h>
#include <stdlib.h>

#include "search.h"

static const char usage[] =
	"Usage: explorer_test [--lock LOCK] [--full] [--seed N]\n"
	"       explorer_test --lock LOCK [--set TUNABLE=N]... [--poll]\n"
	"                     --program OP,OP/OP... [--schedule 0x3,1x9,...]\n"
	"Without --schedule, a program is run under all schedules of up to 3 preemptions.\n";

/* How hard to look. */
struct effort {
	u32 preemptions[4]; /* by the number of threads */
	u64 random; /* schedules */
	u64 total; /* more random ones, until there are this many in all */
};

static const struct effort quick = { { [2] = 2, [3] = 1 }, 3000, 0 };
static const struct effort full = { { [2] = 3, [3] = 2 }, 100000, 1000000 };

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
static const char *const pool_programs[] = {
	"try-shared/spread/spread",
	"spread,shared/gather,spread",
	"spread,shared/gather,neighbour-spread/neighbour-exclusive",
	"spread,shared/neighbour-spread,neighbour-exclusive/exclusive",
};

/* A lock of many words has so many steps that it gets one less, or one. */
static u32 bound(const struct effort *effort, enum lock_id lock, u32 threads)
{
	u32 preemptions = effort->preemptions[threads];

	return preemptions - (lock_kinds[lock]->size >= 256 && preemptions > 1);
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
					     u32 threads, u32 preemptions)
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
			failure = search_all(program, preemptions);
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
	if (!failure)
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
	const struct outcome *failure;
	struct random random;

	failure = search_bounded(program, effort);
	if (failure)
		return failure;
	program->polls = true;
	failure = search_bounded(program, effort);
	if (failure)
		return failure;
	program->polls = false;
	/* A stale reader alone takes two preemptions. */
	if (program->lock == LOCK_lw_scale)
		failure = search_listed(program, &full, pool_programs,
					ARRAY_SIZE(pool_programs));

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

static int run_one_program(int lock, bool polls, const char *text,
			   const char *schedule, char *const *settings)
{
	struct program program = { .lock = lock, .polls = polls };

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
				 search_all(&program, 3));
}

int main(int argc, char **argv)
{
	static const struct option options[] = {
		{ "lock", required_argument, NULL, 'l' },
		{ "full", no_argument, NULL, 'f' },
		{ "poll", no_argument, NULL, 'o' },
		{ "seed", required_argument, NULL, 'r' },
		{ "set", required_argument, NULL, 't' },
		{ "program", required_argument, NULL, 'p' },
		{ "schedule", required_argument, NULL, 's' },
		{ "help", no_argument, NULL, 'h' },
		{},
	};
	const char *text = NULL, *schedule = NULL;
	const struct effort *effort = getenv("LWSCALE_FULL") ? &full : &quick;
	int lock = -1, failed = 0, option;
	bool polls = false;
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
			polls = true;
		} else if (option == 'r') {
			seed = strtoull(optarg, NULL, 10);
		} else if (option == 't' && nr_settings < MAX_TUNABLES) {
			settings[nr_settings++] = optarg;
		} else if (option == 'p') {
			text = optarg;
		} else if (option == 's') {
			schedule = optarg;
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
		return run_one_program(lock, polls, text, schedule, settings);

	for (int id = 0; id < NR_LOCKS; id++) {
		struct program program = { .lock = id };

		if (lock_is_ours(lock_kinds[id]) && (lock < 0 || lock == id))
			failed |= report(++number, &program,
					 explore_tunables(&program, effort,
							  seed));
	}
	printf("1..%u\n", number);
	return failed;
}
