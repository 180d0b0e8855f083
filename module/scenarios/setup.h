/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What a run was asked to be, and what its scenario then needs for it. */
#ifndef LWSCALE_SCENARIOS_SETUP_H
#define LWSCALE_SCENARIOS_SETUP_H

#include "locks/setup.h"
#include "uapi/lwscale_trace.h"

#define MAX_PARAMS 32
#define MAX_CLASSES LWSCALE_TRACE_MAX_CLASSES
#define MAX_REGIONS (MAX_CLASSES + 8)

#define PPM 1000000
#define PPB 1000000000

#define MAX_UNPREEMPTED_NS (100ULL * NSEC_PER_MSEC)

/* Generous, for bounding how long touching memory can take. */
#define SHARED_LINE_NS 100
#define PRIVATE_LINE_NS 20

/* A named part of the run's shared memory. */
struct region {
	const char *name;
	void **pointer; /* set once the memory exists */
	u64 offset;
	u64 bytes;
};

/* The locks of one class. */
struct lock_array {
	void *base;
	enum lock_id id;
	u32 stride;
	u32 count;
	u32 ready; /* how many are initialised */
	u32 payload_offset;
	u32 lock_class;
};

/* What a scenario needs of them. */
struct lock_needs {
	/* The parameter that picks one of ours; NULL takes any that the run has. */
	const struct param *choice;
	/* Or for a class of a trace: its name, and what that parameter would say. */
	const char *name;
	u32 chosen;
	u32 count;
	u32 payload; /* bytes of the scenario's own after each */
	u32 pad_to; /* 0 leaves that to the stride parameter */
	u32 default_pad_to; /* if that is 0 too; 0 for PAD_BYTES */
	/* The class before, as many and with no payload, to put each one after. */
	struct lock_array *beside;
	bool watching; /* must be an LWLock */
};

struct setup {
	const struct scenario *scenario;
	enum lock_id lock;
	enum lwscale_isolation isolation;
	u32 workers;
	bool verify;
	u64 seed;
	u64 values[MAX_PARAMS]; /* in the order of the scenario's params */
	u64 given; /* a bit for each of those that the request set */
	struct lock_tunables tunables;
	struct lwscale_band *bands;
	u32 nr_bands;
	struct host_pages trace; /* not yet checked */
	u32 trace_bytes;
	u32 class_locks[MAX_CLASSES]; /* each as an LWSCALE_PARAM_LOCK */
	u64 class_locks_given;
	char error[LWSCALE_ERROR_LEN];

	/* The scenario's plan: */
	struct region regions[MAX_REGIONS];
	u32 nr_regions;
	u64 shared_bytes;
	struct lock_array *classes[MAX_CLASSES];
	u32 nr_classes;
	u64 hold_ns; /* the longest that one operation has locks */
	u64 busy_ns; /* and keeps a CPU otherwise, thinking aside */
	u64 least_ns; /* the quickest that it can be, likewise */
	u32 stagger_ns; /* up to 1 s: workers start at random times within it */
	u32 private_bytes; /* that each worker needs */

	/* From the limits, under preempt and irq: how long an operation may outlast its window. */
	u64 overrun_ns;
};

/* Every scenario has these; the first two perhaps in a version of its own. */
extern const struct param param_writes, param_think, param_think_sleep,
	param_footprint, param_stride, param_stall, param_rate;

#define COMMON_PARAMS                                                      \
	&param_think_sleep, &param_footprint, &param_stride, &param_stall, \
		&param_rate

/* Returns @err, after noting the cause and the remedy for the user. */
__printf(3, 4) int setup_refuse(struct setup *setup, int err,
				const char *format, ...);

/* Returns an index into the scenario's params, or -ENOENT. */
int setup_find(const struct setup *setup, const char *name);
u64 setup_get(const struct setup *setup, const struct param *param);
bool setup_was_given(const struct setup *setup, const struct param *param);

static inline u64 setup_write_chance(const struct setup *setup)
{
	return chance_of(setup_get(setup, &param_writes), PPM);
}

static inline bool setup_has_windows(const struct setup *setup)
{
	return setup->isolation >= LWSCALE_ISOLATION_PREEMPT;
}

void setup_reserve(struct setup *setup, const char *name, void **pointer,
		   u64 bytes);
/* Reserves the locks of the scenario's next class. */
int setup_add_locks(struct setup *setup, struct lock_array *locks,
		    const struct lock_needs *needs);

static inline void *lock_at(const struct lock_array *locks, u32 index)
{
	return locks->base + (size_t)index * locks->stride;
}

static inline void *lock_payload(const struct lock_array *locks, u32 index)
{
	return lock_at(locks, index) + locks->payload_offset;
}

int lock_array_init(struct lock_array *locks, const struct lock_domain *domain);
void lock_array_destroy(struct lock_array *locks);

/* For loops over a scenario's data, outside the guard. */
static inline int yield_now_and_then(u64 step)
{
	return step % 4096 ? 0 : host_yield();
}

#endif
