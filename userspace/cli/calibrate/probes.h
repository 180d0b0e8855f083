/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * Timing bare loops of instructions, and no lock, on given CPUs. Times are in
 * nanoseconds. A probe gives NAN if it could not have its CPUs to itself.
 */
#ifndef LWSCALE_CLI_CALIBRATE_PROBES_H
#define LWSCALE_CLI_CALIBRATE_PROBES_H

#include <stdbool.h>
#include <stdint.h>

struct cpu_pair {
	uint32_t a, b;
};

/* Keeps @cpu busy for long enough to reach its working frequency. */
void probe_warm_up(uint32_t cpu);

double probe_hit(uint32_t cpu);
double probe_atomic(uint32_t cpu);
double probe_pause(uint32_t cpu);
double probe_clock(uint32_t cpu);
/* A load that misses every cache, in a buffer of this size. */
double probe_memory(uint32_t cpu, uint64_t bytes);
/* The speed of these @count threads of one core together, over that of one. */
double probe_smt_speedup(const uint32_t *cpus, unsigned int count);
/* Whether this build's atomics are load-linked/store-conditional loops. */
bool probe_llsc(void);

/* Half a round trip of a line, as core-to-core-latency has it. */
double probe_transfer(struct cpu_pair pair);
/* While both only add to one word: the additions in one visit of its line, and a visit's time. */
double probe_visit_atomics(struct cpu_pair pair);
double probe_visit_time(struct cpu_pair pair);

/* How long a call that wakes a thread takes; and from its start until that thread runs. */
double probe_wake_call(struct cpu_pair pair);
double probe_wake_time(struct cpu_pair pair);
/* The latter, for a thread whose CPU has been idle for long enough to reach a deep state. */
double probe_deep_wake_time(struct cpu_pair pair);
double probe_context_switch(uint32_t cpu);
double probe_slice(uint32_t cpu);

#endif
