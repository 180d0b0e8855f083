/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * liblwscale: run lock contention scenarios, in the kernel, on pthreads, or on
 * a modelled machine.
 *
 * Calls that return an int fail with a negative errno, and leave the cause and
 * the remedy in lwscale_error(). A handle serves one thread at a time, except
 * that anyone may call lwscale_stop().
 */
#ifndef LIBLWSCALE_H
#define LIBLWSCALE_H

#include <stddef.h>
#include <stdint.h>

#include "uapi/lwscale.h"
#include "uapi/lwscale_trace.h"

#ifdef __cplusplus
extern "C" {
#endif

struct lwscale;
struct lwscale_result;

/**
 * lwscale_error() - why this thread's last failed call failed
 *
 * Return: one line for people, valid until this thread's next call.
 */
const char *lwscale_error(void);

/**
 * lwscale_backend_name() - enumerate the back ends, usable here or not
 * @index: from 0
 *
 * Return: a name for lwscale_open(), or NULL past the last.
 */
const char *lwscale_backend_name(unsigned int index);

/**
 * lwscale_open() - get a handle on a back end
 * @backend: "kernel", "native" or "sim"
 * @handle: where to store it
 *
 * Return: 0, -EINVAL for an unknown name, -ENODEV without the module, -EACCES
 * without permission, or another error.
 */
int lwscale_open(const char *backend, struct lwscale **handle);

/**
 * lwscale_close() - free a handle, and give up its turn
 * @lws: the handle, or NULL
 */
void lwscale_close(struct lwscale *lws);

/**
 * lwscale_get_info() - the back end's version and limits, as of the open
 * @lws: the handle
 *
 * Return: a struct that lives as long as the handle.
 */
const struct lwscale_info *lwscale_get_info(const struct lwscale *lws);

/**
 * lwscale_get_entry() - enumerate locks, scenarios, parameters and so on
 * @lws: the handle
 * @table: which of them
 * @scenario: the index of the scenario whose parameters or classes these are,
 *	or of the lock whose tunables; else 0
 * @index: from 0
 *
 * Return: a struct that lives as long as the handle, or NULL past the last.
 */
const struct lwscale_describe *lwscale_get_entry(const struct lwscale *lws,
						 enum lwscale_table table,
						 unsigned int scenario,
						 unsigned int index);

/**
 * lwscale_find_entry() - look an entry up by name
 * @lws: the handle
 * @table: as for lwscale_get_entry()
 * @scenario: likewise
 * @name: the entry's
 *
 * Return: the entry, or NULL.
 */
const struct lwscale_describe *lwscale_find_entry(const struct lwscale *lws,
						  enum lwscale_table table,
						  unsigned int scenario,
						  const char *name);

/**
 * struct lwscale_data - the contents of a file, such as a trace
 * @bytes: all of them
 * @size: how many there are
 */
struct lwscale_data {
	const void *bytes;
	size_t size;
};

/**
 * struct lwscale_arg - the value of one of a scenario's parameters
 * @name: the parameter's
 * @value: see enum lwscale_param_type; the library adds a Zipf exponent's bands.
 *	For LWSCALE_PARAM_DATA it is 0, or the address of a struct lwscale_data
 */
struct lwscale_arg {
	const char *name;
	uint64_t value;
};

/* Where a run's memory comes from. */
enum lwscale_mem_policy {
	LWSCALE_MEM_INHERIT = 0, /* the calling thread's own policy */
	LWSCALE_MEM_BIND = 1, /* one NUMA node */
	LWSCALE_MEM_INTERLEAVE = 2, /* every node that the caller may use */
};

/* Check mutual exclusion; see the counter "violations". */
#define LWSCALE_RUN_VERIFY (1U << 0)
/* Keep other clients out until lwscale_end_turn(), or a run without this flag. */
#define LWSCALE_RUN_KEEP_TURN (1U << 1)
/*
 * Call the begin hooks before the warm-up, so that the workers need not stop
 * after it. A run without those hooks never stops there.
 */
#define LWSCALE_RUN_CONTINUOUS (1U << 2)

/**
 * struct lwscale_spec - one run
 * @size: sizeof(struct lwscale_spec)
 * @scenario: its name
 * @lock: its name
 * @args: parameters that are not to keep their defaults
 * @nr_args: entries of @args
 * @workers: how many threads to start
 * @cpus: a CPU or LWSCALE_CPU_ANY for each worker; NULL to pin none
 * @flags: LWSCALE_RUN_*
 * @isolation: enum lwscale_isolation
 * @mem_policy: enum lwscale_mem_policy
 * @mem_node: the node for LWSCALE_MEM_BIND
 * @warmup_ns: length of the warm-up; 0 for none
 * @duration_ns: measured time
 * @window_ns: length of a window under preempt and irq; 0 for the default
 * @seed: of every random choice
 * @tick: if not NULL, called a few times a second in lwscale_run()'s thread
 * @context: passed to @tick and to the hooks
 * @measure_begin: called in lwscale_run()'s thread once every worker has
 *	finished its warm-up; none measures until it returns
 * @measure_end: called in that thread once every worker has measured
 * @worker_begin: called in each worker's thread, after @measure_begin and just
 *	before it joins the others to measure
 * @worker_end: called in each worker's thread just after it has measured, and
 *	before @measure_end
 *
 * Any hook may be NULL. It returns 0, or a negative errno that ends the run and
 * that lwscale_run() returns. An end hook is called if its begin hook was
 * reached and did not fail, even if the run then fails. The workers' hooks run
 * concurrently, on stacks of 256 kB, and must be brief: the others are waiting.
 *
 * This struct grows at the end, so zero it first. Fields that the caller lacks
 * count as zero, and fields that the library lacks must be zero (-E2BIG).
 */
struct lwscale_spec {
	size_t size;
	const char *scenario;
	const char *lock;
	const struct lwscale_arg *args;
	uint32_t nr_args;
	uint32_t workers;
	const uint32_t *cpus;
	uint32_t flags;
	uint32_t isolation;
	uint32_t mem_policy;
	uint32_t mem_node;
	uint64_t warmup_ns;
	uint64_t duration_ns;
	uint64_t window_ns;
	uint64_t seed;
	void (*tick)(void *context);
	void *context;
	int (*measure_begin)(void *context);
	int (*measure_end)(void *context);
	int (*worker_begin)(void *context, uint32_t worker);
	int (*worker_end)(void *context, uint32_t worker);
};

/**
 * lwscale_check() - ask whether a run would be accepted, without running it
 * @lws: the handle
 * @spec: the run
 *
 * Return: 0, or an error of struct lwscale_create other than -EBUSY.
 */
int lwscale_check(struct lwscale *lws, const struct lwscale_spec *spec);

/**
 * lwscale_run() - start the workers, warm up, measure, and collect the records
 * @lws: the handle
 * @spec: the run
 * @result: where to store the records; NULL is stored on failure
 *
 * The workers block all signals, and are gone when this returns. While they
 * work the calling thread sleeps, at real-time priority if it may, so that it
 * can stop them promptly however many they are.
 *
 * Return: 0, -ECANCELED after lwscale_stop(), -EINTR if the kernel saw the
 * process being suspended, or another error of struct lwscale_create, struct
 * lwscale_work or pthread_create().
 */
int lwscale_run(struct lwscale *lws, const struct lwscale_spec *spec,
		struct lwscale_result **result);

/**
 * lwscale_get_region() - enumerate the named parts of a run's shared memory
 * @lws: the handle, from within the run's @measure_begin or @measure_end
 * @index: from 0
 * @region: where to store it
 * @size: sizeof(*@region)
 *
 * Return: 0, -ENOENT past the last or without a run, -EPERM if the caller may
 * not see kernel addresses, or another error.
 */
int lwscale_get_region(struct lwscale *lws, unsigned int index,
		       struct lwscale_region *region, size_t size);

/**
 * lwscale_stop() - cancel the run in progress, or else the next one
 * @lws: the handle
 *
 * Does not wait. Safe in any thread, and in a signal handler.
 */
void lwscale_stop(struct lwscale *lws);

/**
 * lwscale_end_turn() - let in the clients that LWSCALE_RUN_KEEP_TURN kept out
 * @lws: the handle
 *
 * For a caller that knows only afterwards which run was its last.
 */
void lwscale_end_turn(struct lwscale *lws);

/**
 * lwscale_result_record() - enumerate a run's records, worker by worker
 * @result: from lwscale_run() or lwscale_lock_results()
 * @index: from 0
 *
 * Return: a struct that lives as long as @result, or NULL past the last.
 */
const struct lwscale_record *
lwscale_result_record(const struct lwscale_result *result, size_t index);

/**
 * lwscale_result_free() - free a run's records
 * @result: from lwscale_run() or lwscale_lock_results(), or NULL
 */
void lwscale_result_free(struct lwscale_result *result);

/*
 * The sim back end. A spec's @cpus are those of the modelled machine, its times
 * are simulated ones, and its @mem_policy must be LWSCALE_MEM_INHERIT.
 * While one handle simulates, calls on any other sim handle wait for it, so a
 * run's @tick must make none.
 */

#define LWSCALE_LABEL_LEN 64

/**
 * struct lwscale_machine - the shape of a modelled machine
 * @name: a shipped machine's, or its file's without the directory
 * @help: one line for people
 * @sockets: how many it has
 * @clusters: groups of cores that share a cache, in each socket
 * @cores: in each cluster
 * @threads: in each core. CPUs are numbered thread by thread, then core by core.
 *
 * If a machine's groups are uneven, these are the largest, and the CPUs that it
 * lacks are offline.
 */
struct lwscale_machine {
	char name[LWSCALE_LABEL_LEN];
	char help[LWSCALE_HELP_LEN];
	uint32_t sockets;
	uint32_t clusters;
	uint32_t cores;
	uint32_t threads;
};

/**
 * lwscale_machine_name() - enumerate the shipped machines
 * @index: from 0
 *
 * Return: a name for lwscale_set_machine(), or NULL past the last.
 */
const char *lwscale_machine_name(unsigned int index);

/**
 * lwscale_set_machine() - choose the machine of later runs
 * @lws: a handle on the sim back end, which starts out with xeon-4s-64
 * @machine: a shipped machine's name, or the path of a machine file, or of the
 *	output of core-to-core-latency
 *
 * Return: 0, -EOPNOTSUPP on another back end, -ENOENT, -EINVAL for a bad file,
 * or another error. On failure the handle keeps its machine.
 */
int lwscale_set_machine(struct lwscale *lws, const char *machine);

/**
 * lwscale_get_machine() - the machine that a handle models
 * @lws: the handle
 *
 * Return: a struct that lives as long as the handle; NULL unless this is sim.
 */
const struct lwscale_machine *lwscale_get_machine(const struct lwscale *lws);

/**
 * struct lwscale_line - a cache line's traffic in the measured time of a run
 * @name: such as "mapping[3]" for a lock, or "pgxacts+128" for other data
 * @transfers: how often it moved from one CPU to another
 * @wait_ns: the time that those took, their queueing included
 */
struct lwscale_line {
	char name[LWSCALE_LABEL_LEN];
	uint64_t transfers;
	uint64_t wait_ns;
};

/**
 * lwscale_get_line() - enumerate the most contended lines of the last run
 * @lws: the handle
 * @index: from 0, for the longest wait
 * @line: where to store it
 * @size: sizeof(*@line)
 *
 * Return: 0, -ENOENT past the last, or -EOPNOTSUPP unless this is sim.
 */
int lwscale_get_line(struct lwscale *lws, unsigned int index,
		     struct lwscale_line *line, size_t size);

/*
 * Lock objects. Locks and holders are descriptors: close() them. uapi/lwscale.h
 * has the rules and all the errors. A deadline is in nanoseconds on
 * CLOCK_MONOTONIC, or 0 for none.
 */

/**
 * lwscale_lock_create() - make a lock that processes can share
 * @lws: a handle on the kernel back end, which the lock may outlive
 * @kind: the name of one of our locks
 * @max_holders: how many may be attached at once; 0 for 64
 *
 * Return: the lock's descriptor, to be inherited or passed on, or an error.
 */
int lwscale_lock_create(struct lwscale *lws, const char *kind,
			unsigned int max_holders);

/**
 * lwscale_lock_attach() - become a holder, for this process alone
 * @lock: the lock's descriptor
 *
 * Return: the holder's descriptor, or an error.
 */
int lwscale_lock_attach(int lock);

/**
 * lwscale_lock_state() - count a lock's holders and sleepers
 * @lock: the lock's descriptor
 * @state: where to store them
 * @size: sizeof(*@state)
 *
 * Return: 0 or an error.
 */
int lwscale_lock_state(int lock, struct lwscale_lock_state *state, size_t size);

/**
 * lwscale_lock_results() - collect what a lock's holders have counted so far
 * @lock: the lock's descriptor
 * @result: where to store the records; NULL is stored on failure
 *
 * A record's worker is a holder's number, and covers all who have had that.
 * Read and free them as those of a run.
 *
 * Return: 0 or an error.
 */
int lwscale_lock_results(int lock, struct lwscale_result **result);

/**
 * lwscale_lock_acquire() - take the lock, waiting if need be
 * @holder: from lwscale_lock_attach()
 * @mode: shared or exclusive
 * @deadline_ns: when to give up
 *
 * Return: 0 or -EOWNERDEAD with the lock held; else -ETIMEDOUT, -EINTR or
 * another error.
 */
int lwscale_lock_acquire(int holder, enum lwscale_mode mode,
			 uint64_t deadline_ns);

/**
 * lwscale_lock_try() - take the lock if that needs no wait
 * @holder: from lwscale_lock_attach()
 * @mode: shared or exclusive
 *
 * Return: as lwscale_lock_acquire(), or -EBUSY.
 */
int lwscale_lock_try(int holder, enum lwscale_mode mode);

/**
 * lwscale_lock_acquire_or_wait() - take the lock, or else wait until it is free
 * @holder: from lwscale_lock_attach()
 * @mode: shared or exclusive
 * @deadline_ns: when to give up
 *
 * Return: as lwscale_lock_acquire(), or -EAGAIN, without it, after a wait.
 */
int lwscale_lock_acquire_or_wait(int holder, enum lwscale_mode mode,
				 uint64_t deadline_ns);

/**
 * lwscale_lock_release() - give the lock up
 * @holder: from lwscale_lock_attach()
 *
 * Return: 0, or -EPERM if it is not held.
 */
int lwscale_lock_release(int holder);

/**
 * lwscale_lock_release_and_clear() - reset the variable, and then release
 * @holder: the exclusive holder
 * @value: what to reset it to
 *
 * Return: 0 or an error.
 */
int lwscale_lock_release_and_clear(int holder, uint64_t value);

/**
 * lwscale_lock_wait_var() - wait for the exclusive holder to update or release
 * @holder: from lwscale_lock_attach()
 * @value: the value last seen, and where to store a new one
 * @deadline_ns: when to give up
 *
 * Return: 1 for a new value, 0 if there is no exclusive holder, or an error.
 */
int lwscale_lock_wait_var(int holder, uint64_t *value, uint64_t deadline_ns);

/**
 * lwscale_lock_update_var() - set the variable, and wake those who watch it
 * @holder: the exclusive holder
 * @value: the new one
 *
 * Return: 0 or an error.
 */
int lwscale_lock_update_var(int holder, uint64_t value);

#ifdef __cplusplus
}
#endif

#endif
