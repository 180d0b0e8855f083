/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Short runs through liblwscale, on the back end under test. */
#ifndef LWSCALE_SELFTESTS_RUNS_H
#define LWSCALE_SELFTESTS_RUNS_H

#include <stdbool.h>

#include "userspace/lib/liblwscale.h"

#define US 1000ULL
#define MS 1000000ULL
#define HOUR (3600000 * MS)
#define PERCENT 10000ULL

/* A figure that was not taken. */
#define ABSENT (-1LL)

struct trial {
	struct lwscale *lws;
	struct lwscale_spec spec;
	struct lwscale_arg args[16];
	uint32_t cpus[2];
	struct lwscale_result *result;
};

/* Opens the back end under test. */
int backend_open(struct lwscale **lws);
/* micro on lw-cas, with workers that the scheduler places. */
struct lwscale_spec micro_spec(unsigned int workers, uint64_t duration_ns);

/* micro on lw-cas, for 10 ms, with a worker on each of two CPUs. */
int trial_open(struct trial *trial);
void trial_close(struct trial *trial);
/* Sets a parameter, for all later runs. */
void trial_set(struct trial *trial, const char *name, uint64_t value);
/* Lets the scheduler place @workers. */
void trial_unpin(struct trial *trial, unsigned int workers);
int trial_run(struct trial *trial);
/* Runs again and again, until @counter is above zero; false if it never is. */
bool trial_run_until(struct trial *trial, const char *counter);

const struct lwscale_describe *trial_lock(const struct trial *trial,
					  unsigned int index);

/* Which records to add up. LWSCALE_ALL, or a NULL class, matches any. */
struct filter {
	unsigned int worker;
	const char *lock_class;
	unsigned int mode;
};

/* These give the samples of a histogram, and may be ABSENT. */
long long trial_sum(const struct trial *trial, const char *counter,
		    struct filter filter);
long long trial_total(const struct trial *trial, const char *counter);
long long trial_mode_total(const struct trial *trial, const char *counter,
			   unsigned int mode);

/* The first two CPUs that this process may use; false if it has only one. */
bool two_cpus(uint32_t cpus[2]);
bool pin_to(uint32_t cpu);
bool have_device(void);
/* Asks the kernel and not the module, whose answer is under test. */
bool kernel_is_rt(void);
bool kernel_is_uml(void);
/* Whether the back end should refuse to time it at all. */
bool lock_is_distorted(const struct lwscale_describe *lock);

/* The one reason for a skip in a guest that CI accepts starts with this. */
#define NOT_IN_UML "cannot apply to User-mode Linux, which "

/* These give ABSENT if there is no such file. */
long long read_number(const char *path);
long long sysfs_total(const char *lock, const char *file);

#endif
