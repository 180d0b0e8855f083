// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * The backends that serve pgbench's clients, which are the workers of a run. Each
 * takes a number and a CPU as it connects, and writes its report as it exits.
 */
#include "userspace/postgres/layer.h"

#include <fcntl.h>
#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>

#include "access/xact.h"
#include "storage/ipc.h"
#include "tcop/dest.h"
#include "utils/guc.h"

/* NULL unless the command has started this server for a run. */
static struct server_control *control;
static bool runs_micro;

static enum {
	CONNECTING,
	BYSTANDER,
	IDLE,
	IN_TRANSACTION
} state;

static u32 number;
static struct client_report report;

void clients_init(const struct lock_tunables *tunables)
{
	const char *path = getenv(CONTROL_VARIABLE);
	int fd;

	if (!path)
		return;
	fd = open(path, O_RDWR | O_CLOEXEC);
	control = mmap(NULL, sizeof(*control), PROT_READ | PROT_WRITE,
		       MAP_SHARED, fd, 0);
	if (control == MAP_FAILED)
		elog(FATAL, "lwscale: cannot map %s", path);
	close(fd);
	runs_micro = !strcmp(control->request.scenario, "micro");
	if (runs_micro)
		micro_create(control, tunables);
}

/* Of the server's own lock we see only the sleeps. The other counts would be false zeros. */
static bool is_known(const struct lwscale_record *record)
{
	const u64 seen = BIT_ULL(COUNT_ACQUIRED) | BIT_ULL(COUNT_CONTENDED) |
			 BIT_ULL(COUNT_SLEEPS) | BIT_ULL(COUNT_WAIT_NS) |
			 BIT_ULL(COUNT_MAX_WAIT_NS);

	if (!layer.is_stock)
		return true;
	if (record->counter < NR_LOCK_COUNTERS)
		return seen & BIT_ULL(record->counter);
	return record->counter != COUNT_BACKOFF_NS;
}

static struct lwscale_record *collect_records(void)
{
	__typeof__(&micro_results) collect = runs_micro ? micro_results :
							  tally_results;
	struct lwscale_results results = {
		.worker = number, .record_size = sizeof(struct lwscale_record)
	};
	struct lwscale_record *records;

	collect(&results);
	records = MemoryContextAlloc(TopMemoryContext,
				     results.count * sizeof(*records));
	results.capacity = results.count;
	results.records = (uintptr_t)records;
	collect(&results);
	for (u32 i = 0; i < results.count; i++)
		if (is_known(&records[i]))
			records[report.nr_records++] = records[i];
	return records;
}

/* The command notices a report that is missing or cut short. */
static void write_report(int code, Datum arg)
{
	const struct lwscale_record *records = collect_records();
	const struct recorded_step *steps = recorder_steps(&report);
	FILE *file = fopen(psprintf("%s.%u", getenv(CONTROL_VARIABLE), number),
			   "we");

	if (!file)
		return;
	report.server_version = PG_VERSION_NUM;
	for (u32 i = 0; i < SERVER_CLASSES; i++)
		report.classes[i] = class_describe(i);
	fwrite(&report, sizeof(report), 1, file);
	fwrite(records, sizeof(*records), report.nr_records, file);
	if (steps)
		fwrite(steps, sizeof(*steps), report.nr_steps, file);
	fclose(file);
}

static void pin_to(u32 cpu)
{
	size_t size = CPU_ALLOC_SIZE(cpu + 1);
	cpu_set_t *set = palloc0(size);

	CPU_SET_S(cpu, size, set);
	if (sched_setaffinity(0, size, set))
		elog(FATAL, "lwscale: cannot pin a backend to CPU %u: %m", cpu);
}

/* Returns false for a backend that is no worker. */
static bool join(void)
{
	const struct lwscale_create *request;

	if (!control || strcmp(application_name, "pgbench") != 0)
		return false;
	request = &control->request;
	/* pgbench's first connection only prepares the run. */
	number =
		__atomic_fetch_add(&control->connections, 1, __ATOMIC_RELAXED) -
		1;
	if (number >= request->workers)
		return false;
	pin_to(control->cpus[number]);
	tally_init(request);
	recorder_init(control, number);
	before_shmem_exit(write_report, 0);
	if (number == request->workers - 1)
		WRITE_ONCE(control->measure_from,
			   host_clock() + request->warmup_ns);
	return true;
}

__typeof__(EndCommand) __real_EndCommand, __wrap_EndCommand;
__typeof__(ReadyForQuery) __real_ReadyForQuery, __wrap_ReadyForQuery;

/* Only to prepare a statement is no transaction, and does not come by here. */
void __wrap_EndCommand(const QueryCompletion *qc, CommandDest dest,
		       bool undecorated)
{
	if (state == IDLE)
		state = IN_TRANSACTION;
	__real_EndCommand(qc, dest, undecorated);
}

/* For micro, each client sends one statement, and the whole run comes before its answer. */
void __wrap_ReadyForQuery(CommandDest dest)
{
	if (state == CONNECTING) {
		state = join() ? IDLE : BYSTANDER;
		if (state == IDLE && !runs_micro)
			tally_transaction(READ_ONCE(control->measure_from));
	} else if (state == IN_TRANSACTION &&
		   !IsTransactionOrTransactionBlock()) {
		state = IDLE;
		report.transactions++;
		if (runs_micro)
			micro_work(number);
		else
			tally_transaction(READ_ONCE(control->measure_from));
	}
	__real_ReadyForQuery(dest);
}
