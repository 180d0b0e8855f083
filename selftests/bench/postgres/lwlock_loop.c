// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * A PostgreSQL extension that times the server's own LWLock in the bare loop of
 * the micro scenario: draw a mode, acquire, release.
 *
 * The session that calls lwlock_loop() puts the lock in a new segment of shared
 * memory, starts a background worker for each CPU named, and sleeps. The
 * workers keep time themselves, since the session may find no CPU to wake on.
 */
#include "postgres.h"

#include <sched.h>
#include <time.h>

#include "fmgr.h"
#include "lib/stringinfo.h"
#include "miscadmin.h"
#include "port/atomics.h"
#include "postmaster/bgworker.h"
#include "storage/dsm.h"
#include "storage/lwlock.h"
#include "tcop/tcopprot.h"
#include "utils/array.h"
#include "utils/builtins.h"

#define MAX_WORKERS 64
#define PAD_BYTES 128
#define LOCK_PLACES 32
#define BATCH 256 /* operations between two readings of the clock */
#define NS_PER_MS INT64CONST(1000000)
#define MEETING_NS (5000 * NS_PER_MS)

struct tally {
	int64 ops;
	int64 writes;
	int64 finished_at;
};

struct run {
	/* An address alone can change a lock's speed, so the seed picks one. */
	union {
		LWLock lock;
		char pad[PAD_BYTES];
	} places[LOCK_PLACES];
	uint64 write_chance; /* a share of 2^32 */
	int64 duration_ns;
	uint32 seed;
	uint32 workers;
	pg_atomic_uint32 arrived;
	pg_atomic_uint64 start; /* of the measured time; 0 until all are here */
	int cpus[MAX_WORKERS];
	struct tally tallies[MAX_WORKERS];
};

PG_MODULE_MAGIC;
PG_FUNCTION_INFO_V1(lwlock_loop);

static int64 clock_ns(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000 * NS_PER_MS + time.tv_nsec;
}

static LWLock *lock_of(struct run *run)
{
	return &run->places[run->seed % LOCK_PLACES].lock;
}

/* As random_next() in module/stats/random.h, which needs the kernel's types. */
static inline uint32 draw(uint64 *state)
{
	*state = *state * 6364136223846793005ULL + 1442695040888963407ULL;
	return *state >> 32;
}

static struct tally loop_until(struct run *run, uint64 random, int64 end)
{
	uint64 chance = run->write_chance;
	LWLock *lock = lock_of(run);
	struct tally tally = { 0 };

	do {
		for (int i = 0; i < BATCH; i++) {
			if (chance && draw(&random) < chance) {
				LWLockAcquire(lock, LW_EXCLUSIVE);
				tally.writes++;
			} else {
				LWLockAcquire(lock, LW_SHARED);
			}
			LWLockRelease(lock);
		}
		CHECK_FOR_INTERRUPTS();
		tally.ops += BATCH;
		tally.finished_at = clock_ns();
	} while (tally.finished_at < end);
	return tally;
}

static void pin(int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	if (sched_setaffinity(0, sizeof(set), &set))
		elog(ERROR, "cannot run on CPU %d: %m", cpu);
}

/* Returns when the measured time starts: after a warm-up as long as lwscale's. */
static int64 meet(struct run *run)
{
	int64 warmup = Min(run->duration_ns / 10, 100 * NS_PER_MS);
	int64 deadline = clock_ns() + MEETING_NS;

	if (pg_atomic_add_fetch_u32(&run->arrived, 1) == run->workers)
		pg_atomic_write_u64(&run->start, clock_ns() + warmup);
	while (!pg_atomic_read_u64(&run->start)) {
		if (clock_ns() > deadline)
			elog(ERROR, "another worker never came");
		/* The postmaster may need this CPU to start the others. */
		pg_usleep(100);
	}
	return pg_atomic_read_u64(&run->start);
}

PGDLLEXPORT void lwlock_loop_worker(Datum segment_handle)
{
	dsm_segment *segment;
	struct run *run;
	uint64 random;
	int64 start;
	int me;

	pqsignal(SIGTERM, die);
	BackgroundWorkerUnblockSignals();
	segment = dsm_attach(DatumGetUInt32(segment_handle));
	if (!segment)
		elog(ERROR, "the session has given up this run");
	run = dsm_segment_address(segment);
	me = (unsigned char)MyBgworkerEntry->bgw_extra[0];
	random = (uint64)run->seed * MAX_WORKERS + me;

	pin(run->cpus[me]);
	start = meet(run);
	loop_until(run, ~random, start);
	run->tallies[me] = loop_until(run, random, start + run->duration_ns);
}

static BackgroundWorkerHandle *start_worker(dsm_segment *segment, int index)
{
	BackgroundWorkerHandle *handle;
	BackgroundWorker worker = {
		.bgw_name = "lwlock_loop",
		.bgw_type = "lwlock_loop",
		.bgw_library_name = "lwlock_loop",
		.bgw_function_name = "lwlock_loop_worker",
		.bgw_flags = BGWORKER_SHMEM_ACCESS,
		.bgw_start_time = BgWorkerStart_ConsistentState,
		.bgw_restart_time = BGW_NEVER_RESTART,
		.bgw_main_arg = UInt32GetDatum(dsm_segment_handle(segment)),
		.bgw_extra = { index },
		.bgw_notify_pid = MyProcPid,
	};

	if (!RegisterDynamicBackgroundWorker(&worker, &handle))
		elog(ERROR, "no room for worker %d; raise max_worker_processes",
		     index);
	return handle;
}

static void plan(struct run *run, ArrayType *cpus, double percent,
		 int milliseconds, uint32 seed)
{
	int workers = ArrayGetNItems(ARR_NDIM(cpus), ARR_DIMS(cpus));

	if (workers < 1 || workers > MAX_WORKERS || ARR_HASNULL(cpus))
		elog(ERROR, "name 1 to %d CPUs", MAX_WORKERS);
	if (!(percent >= 0 && percent <= 100) || milliseconds < 1)
		elog(ERROR,
		     "give 0 to 100 percent of writes, and 1 ms or more");

	memset(run, 0, sizeof(*run));
	memcpy(run->cpus, ARR_DATA_PTR(cpus), workers * sizeof(run->cpus[0]));
	run->workers = workers;
	run->write_chance = percent / 100 * (UINT64CONST(1) << 32);
	run->duration_ns = milliseconds * NS_PER_MS;
	run->seed = seed;
	pg_atomic_init_u32(&run->arrived, 0);
	pg_atomic_init_u64(&run->start, 0);
	LWLockInitialize(lock_of(run), LWLockNewTrancheId());
}

/* With the keys that a repeat has in lwscale's results. */
static char *report(struct run *run)
{
	int64 start = pg_atomic_read_u64(&run->start);
	long long ops = 0, writes = 0, elapsed = 0;
	StringInfoData each;

	initStringInfo(&each);
	for (uint32 i = 0; i < run->workers; i++) {
		const struct tally *tally = &run->tallies[i];

		if (!tally->ops)
			elog(ERROR, "the worker on CPU %d failed",
			     run->cpus[i]);
		ops += tally->ops;
		writes += tally->writes;
		elapsed = Max(elapsed, tally->finished_at - start);
		appendStringInfo(&each, "%s" INT64_FORMAT, i ? ", " : "",
				 tally->ops);
	}
	return psprintf(
		"{\"ops\": %lld, \"elapsed_ns\": %lld, \"worker_ops\": [%s], "
		"\"acquired\": {\"shared\": %lld, \"exclusive\": %lld}}",
		ops, elapsed, each.data, ops - writes, writes);
}

/* lwlock_loop(cpus int[], percent float8, milliseconds int, seed int): JSON */
Datum lwlock_loop(PG_FUNCTION_ARGS)
{
	dsm_segment *segment = dsm_create(sizeof(struct run), 0);
	struct run *run = dsm_segment_address(segment);
	BackgroundWorkerHandle *handles[MAX_WORKERS];
	uint32 workers;
	char *json;

	plan(run, PG_GETARG_ARRAYTYPE_P(0), PG_GETARG_FLOAT8(1),
	     PG_GETARG_INT32(2), PG_GETARG_INT32(3));
	workers = run->workers;
	for (uint32 i = 0; i < workers; i++)
		handles[i] = start_worker(segment, i);
	for (uint32 i = 0; i < workers; i++)
		WaitForBackgroundWorkerShutdown(handles[i]);
	json = report(run);
	dsm_detach(segment);
	PG_RETURN_TEXT_P(cstring_to_text(json));
}
