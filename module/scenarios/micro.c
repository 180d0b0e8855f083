// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * micro: pick a lock, take it, touch what it protects, hold, release, think.
 *
 * With an empty hold an operation takes a few nanoseconds, so the harness must
 * cost next to nothing. Each lock gets its own copy of the loop with its fast
 * path inlined, and a second, bare copy for when there is nothing else to do.
 */
#include "scenarios/scenario.h"
#include "scenarios/witness.h"
#include "scenarios/zipf.h"

/*
 * What a protected cache line starts with. Readers read the value, and writers
 * raise it, without atomics.
 */
struct line {
	u64 value;
	struct witness witness; /* under verification, in a lock's first line */
};

struct micro {
	struct lock_array locks;
	struct zipf zipf;
	void *lines;
	u32 nr_lines; /* for each lock */
	u32 stride; /* their bytes, padded */
	u32 hold_ns;
	u32 writers;
	u64 write_chance;
	bool verify;
	bool bare;
	atomic64_t *writes; /* under verification: how many there were */
};

static const struct param param_writers = {
	.name = "writers",
	.help = "instead of writes: this many workers only write, and the rest only read",
	.type = LWSCALE_PARAM_COUNT,
	.max = 4096,
};

static const struct param param_hold = {
	.name = "hold",
	.help = "busy time with the lock held",
	.type = LWSCALE_PARAM_NS,
	.max = NSEC_PER_SEC,
};

static const struct param param_lines = {
	.name = "lines",
	.help = "protected cache lines that a holder reads or writes",
	.type = LWSCALE_PARAM_COUNT,
	.max = 4096,
};

static const struct param param_lock_count = {
	.name = "lock-count",
	.help = "how many locks there are to pick from",
	.type = LWSCALE_PARAM_COUNT,
	.min = 1,
	.max = 1 << 28,
	.initial = 1,
};

static int micro_plan(void *state, struct setup *setup)
{
	u32 count = setup_get(setup, &param_lock_count);
	struct micro *micro = state;
	int err;

	micro->write_chance = setup_write_chance(setup);
	micro->writers = setup_get(setup, &param_writers);
	if (micro->writers && micro->write_chance)
		return setup_refuse(
			setup, -EINVAL,
			"writers and writes both say who writes; give only one");
	if (micro->writers > setup->workers)
		return setup_refuse(
			setup, -EINVAL,
			"%u writers are more than the %u workers; add workers or drop writers",
			micro->writers, setup->workers);

	micro->verify = setup->verify;
	micro->hold_ns = setup_get(setup, &param_hold);
	micro->nr_lines =
		max_t(u32, setup_get(setup, &param_lines), setup->verify);
	micro->stride = ALIGN(micro->nr_lines * host_line_bytes(), PAD_BYTES);
	setup->hold_ns = micro->hold_ns + micro->nr_lines * SHARED_LINE_NS;
	setup->least_ns = micro->hold_ns + micro->nr_lines;
	micro->bare = count == 1 && !setup->hold_ns &&
		      !setup_get(setup, &param_stall);

	err = setup_add_locks(setup, &micro->locks,
			      &(struct lock_needs){ .count = count });
	if (err)
		return err;
	setup_reserve(setup, "lines", &micro->lines,
		      (u64)count * micro->stride);
	setup_reserve(setup, "writes", (void **)&micro->writes,
		      sizeof(*micro->writes));
	return zipf_plan(&micro->zipf, setup, count);
}

static int micro_init(void *state, struct setup *setup)
{
	struct micro *micro = state;

	zipf_init(&micro->zipf, setup);
	return 0;
}

static struct line *lines_of(const struct micro *micro, u32 index)
{
	return micro->lines + (size_t)index * micro->stride;
}

static __always_inline void hold(const struct micro *micro,
				 struct worker *worker, struct line *lines,
				 enum lwscale_mode mode)
{
	struct line *line = lines;
	u64 value;
	u32 i;

	for (i = 0; i < micro->nr_lines; i++) {
		value = READ_PROTECTED(line->value);
		if (mode == LWSCALE_EXCLUSIVE)
			WRITE_PROTECTED(line->value, value + 1);
		line = (void *)line + host_line_bytes();
	}
	worker_delay(worker, micro->hold_ns, true);
	preempt_point_held(&worker->lock_ctx);
}

static noinline void hold_and_verify(const struct micro *micro,
				     struct worker *worker, struct line *lines,
				     enum lwscale_mode mode)
{
	u64 version = witness_enter(&lines->witness, worker, mode);

	hold(micro, worker, lines, mode);
	witness_leave(&lines->witness, worker, mode, version);
}

static __always_inline void critical_section(const struct micro *micro,
					     struct worker *worker, u32 index,
					     enum lwscale_mode mode)
{
	if (micro->verify)
		hold_and_verify(micro, worker, lines_of(micro, index), mode);
	else
		hold(micro, worker, lines_of(micro, index), mode);
}

static __always_inline u32 pick_lock(const struct micro *micro,
				     struct random *random)
{
	return micro->locks.count == 1 ? 0 : zipf_draw(&micro->zipf, random);
}

static u64 write_chance(const struct micro *micro, const struct worker *worker)
{
	if (worker->index < micro->writers)
		return chance_of(1, 1);
	return micro->write_chance;
}

static void account(const struct micro *micro, struct worker *worker, u32 ops,
		    u32 writes)
{
	struct lock_stats *stats = worker->stats[0];

	worker->ops += ops;
	stats[LWSCALE_SHARED].count[COUNT_ACQUIRED] += ops - writes;
	stats[LWSCALE_EXCLUSIVE].count[COUNT_ACQUIRED] += writes;
	if (micro->verify && writes)
		atomic64_add(writes, micro->writes);
}

static noinline int micro_sample(const struct micro *micro,
				 struct worker *worker)
{
	enum lwscale_mode mode =
		random_hits(&worker->random, write_chance(micro, worker));
	u32 index = pick_lock(micro, &worker->random);
	void *lock = lock_at(&micro->locks, index);
	struct lock_ctx *me = &worker->lock_ctx;
	u64 waits = me->stats.by_mode[mode].count[COUNT_CONTENDED];
	u64 asked, got, done;
	int token;

	preempt_point(me);
	asked = host_sample_clock();
	token = lock_acquire_by_id(micro->locks.id, lock, me, mode);
	if (token < 0)
		return token;
	got = host_sample_clock();
	critical_section(micro, worker, index, mode);
	done = host_sample_clock();
	lock_release_by_id(micro->locks.id, lock, me, mode, token);

	lock_stats_add_acquire(&me->stats.by_mode[mode],
			       worker_interval(worker, asked, got), waits);
	histogram_add(&me->stats.by_mode[mode].holds,
		      worker_interval(worker, got, done));
	account(micro, worker, 1, mode == LWSCALE_EXCLUSIVE);
	if (worker->thinks)
		worker_think(worker, true);
	return 0;
}

/* What a copy of the loop is compiled for. */
struct shape {
	lock_acquire_fn *acquire;
	lock_release_fn *release;
	bool bare;
	bool reads_only;
};

static __always_inline int operation(const struct shape shape,
				     const struct micro *micro,
				     struct worker *worker, void *lock,
				     u32 index, enum lwscale_mode mode)
{
	struct lock_ctx *me = &worker->lock_ctx;
	int token;

	host_preempt_point(&me->thread, false);
	token = shape.acquire(lock, me, mode);
	if (unlikely(token < 0))
		return token;
	if (shape.bare)
		host_preempt_point(&me->thread, true);
	else
		critical_section(micro, worker, index, mode);
	shape.release(lock, me, mode, token);
	if (!shape.bare && worker->thinks)
		worker_think(worker, false);
	return 0;
}

static __always_inline int loop(const struct shape shape,
				const struct micro *micro,
				struct worker *worker, u32 count)
{
	const atomic_t *run_state = &worker->lock_ctx.domain->run_state;
	int open = worker->run_state;
	u64 chance = write_chance(micro, worker);
	struct random random = worker->random;
	u32 ops, writes = 0, index = 0;
	void *lock = micro->locks.base;
	int err = 0;

	for (ops = 0; ops < count && atomic_read(run_state) == open; ops++) {
		if (!shape.bare) {
			index = pick_lock(micro, &random);
			lock = lock_at(&micro->locks, index);
		}
		if (!shape.reads_only && random_hits(&random, chance)) {
			err = operation(shape, micro, worker, lock, index,
					LWSCALE_EXCLUSIVE);
			writes += !err;
		} else {
			err = operation(shape, micro, worker, lock, index,
					LWSCALE_SHARED);
		}
		if (unlikely(err))
			break;
	}
	worker->random = random;
	account(micro, worker, ops, writes);
	return err;
}

static __always_inline int best_loop(struct shape shape,
				     const struct micro *micro,
				     struct worker *worker, u32 count)
{
	if (!micro->bare || worker->thinks)
		return loop(shape, micro, worker, count);
	shape.bare = true;
	if (write_chance(micro, worker))
		return loop(shape, micro, worker, count);
	shape.reads_only = true;
	return loop(shape, micro, worker, count);
}

#define DEFINE_LOOP(name)                                                  \
	static noinline int micro_##name(const struct micro *micro,        \
					 struct worker *worker, u32 count) \
	{                                                                  \
		struct shape shape = { .acquire = name##_acquire,          \
				       .release = name##_release };        \
		return best_loop(shape, micro, worker, count);             \
	}
ALL_LOCKS(DEFINE_LOOP)

#define CALL_LOOP(name)                                   \
	case LOCK_##name:                                 \
		err = micro_##name(micro, worker, count); \
		break;

static int micro_run(const void *state, struct worker *worker, u32 count,
		     bool sample)
{
	const struct micro *micro = state;
	int err;

	if (sample) {
		err = micro_sample(micro, worker);
		if (err || !--count)
			return err;
	}
	switch (micro->locks.id) {
		ALL_LOCKS(CALL_LOOP)
	default:
		err = -EINVAL;
	}
	return err;
}

/* Writers that overlapped unseen have still lost an update. */
static u64 micro_audit(const void *state)
{
	const struct micro *micro = state;
	u64 versions = 0;
	u32 i;

	for (i = 0; i < micro->locks.count; i++) {
		if (yield_now_and_then(i))
			return 0;
		versions += READ_ONCE(lines_of(micro, i)->witness.version);
	}
	return versions != (u64)atomic64_read(micro->writes);
}

static const struct param *const micro_params[] = {
	&param_writes,	   &param_writers, &param_hold,	 &param_lines,
	&param_lock_count, &param_zipf,	   &param_think, COMMON_PARAMS,
};

static const struct class_info micro_classes[] = {
	{ "lock", "the locks under test" },
};

const struct scenario micro_scenario = {
	.name = "micro",
	.help = "take a lock, touch what it protects, hold, release, think",
	.params = micro_params,
	.nr_params = ARRAY_SIZE(micro_params),
	.classes = micro_classes,
	.nr_classes = ARRAY_SIZE(micro_classes),
	.state_size = sizeof(struct micro),
	.plan = micro_plan,
	.init = micro_init,
	.run = micro_run,
	.audit = micro_audit,
};
