/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The parts of host.h that are the same for every back end on real CPUs. */
#ifndef LWSCALE_HOST_CPU_H
#define LWSCALE_HOST_CPU_H

/* x86 fetches its lines in pairs, so 128 is the least. */
#define PAD_BYTES (L1_CACHE_BYTES > 128 ? L1_CACHE_BYTES : 128)

static __always_inline u32 host_line_bytes(void)
{
	return L1_CACHE_BYTES;
}

static inline u64 host_model_steps(void)
{
	return 0;
}

static inline void host_model_start_measuring(void)
{
}

/* As in PostgreSQL. On arm64 cpu_relax() is a yield, which takes no time. */
static __always_inline void host_spin_delay(void)
{
#ifdef __aarch64__
	asm volatile("isb" : : : "memory");
#else
	cpu_relax();
#endif
}

static __always_inline void host_pause(u32 times)
{
	while (times--)
		host_spin_delay();
}

static __always_inline u32 host_poll(const atomic_t *word, int bits, u32 limit)
{
	u32 spins;

	for (spins = 0; spins < limit && (atomic_read(word) & bits); spins++)
		host_spin_delay();
	return spins;
}

static __always_inline u32 host_spin_on(const atomic_t *word, int bits,
					u32 limit)
{
	return host_poll(word, bits, limit);
}

static __always_inline u32 host_spin_while(const atomic_t *word, int value,
					   u32 limit)
{
	u32 spins;

	for (spins = 0; spins < limit && atomic_read(word) == value; spins++)
		host_spin_delay();
	return spins;
}

/*
 * A chain of multiplications runs at their latency, which neither the code's
 * alignment nor a busy sibling thread changes much. An empty loop would.
 */
static __always_inline void cpu_burn(u32 loops)
{
	u32 x = loops;

	while (loops--) {
		x *= x;
		OPTIMIZER_HIDE_VAR(x);
	}
	barrier_data(x);
}

#endif
