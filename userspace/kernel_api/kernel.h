/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The few kernel names, other than atomic operations, that portable code is written in. */
#ifndef LWSCALE_KERNEL_API_KERNEL_H
#define LWSCALE_KERNEL_API_KERNEL_H

#include <assert.h>
#include <errno.h>
#include <linux/types.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>

typedef __u8 u8;
typedef __u16 u16;
typedef __u32 u32;
typedef __u64 u64;
typedef __s64 s64;

#define U16_MAX 0xffff
#define U32_MAX 0xffffffffU
#define U64_MAX 0xffffffffffffffffULL

#define NSEC_PER_USEC 1000L
#define NSEC_PER_MSEC 1000000L
#define NSEC_PER_SEC 1000000000L

/* Only for estimating a run's memory. */
#ifndef PAGE_SIZE
#define PAGE_SIZE 4096UL
#endif

#if defined(__s390x__)
#define L1_CACHE_BYTES 256
#elif defined(__powerpc64__)
#define L1_CACHE_BYTES 128
#else
#define L1_CACHE_BYTES 64
#endif

#undef __always_inline
#define __always_inline inline __attribute__((__always_inline__))
#define noinline __attribute__((__noinline__))
#define __aligned(bytes) __attribute__((__aligned__(bytes)))
#define __printf(text, first) __attribute__((__format__(printf, text, first)))

#undef static_assert
#define static_assert(condition, ...) _Static_assert(condition, #condition)

#define BUILD_BUG_ON_ZERO(condition) \
	((int)sizeof(char[1 - 2 * !!(condition)]) - 1)

typedef struct {
	int counter;
} atomic_t;

typedef struct {
	s64 counter __aligned(8);
} atomic64_t;

#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#define barrier() __asm__ volatile("" : : : "memory")
#define barrier_data(value) __asm__ volatile("" : : "r"(value) : "memory")
#define OPTIMIZER_HIDE_VAR(variable) __asm__("" : "+r"(variable))

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define container_of(ptr, type, member) \
	((type *)((char *)(ptr)-offsetof(type, member)))
#define BIT(n) (1UL << (n))
#define BIT_ULL(n) (1ULL << (n))
#define DIV_ROUND_UP(n, d) (((n) + (d)-1) / (d))
#define ALIGN(n, to) (DIV_ROUND_UP(n, to) * (to))
#define array_index_nospec(index, size) ((void)(size), (index))

static inline u64 least_of(u64 a, u64 b)
{
	return a < b ? a : b;
}

static inline u64 greatest_of(u64 a, u64 b)
{
	return a > b ? a : b;
}

/* With its top bit flipped, a signed number sorts as an unsigned one. */
#define SIGN_OF(type) ((u64)((type)-1 < 1) << 63)
#define CHOOSE(which, type, a, b)                       \
	((type)(which((u64)(type)(a) ^ SIGN_OF(type),   \
		      (u64)(type)(b) ^ SIGN_OF(type)) ^ \
		SIGN_OF(type)))
#define min_t(type, a, b) CHOOSE(least_of, type, a, b)
#define max_t(type, a, b) CHOOSE(greatest_of, type, a, b)
#define clamp_t(type, n, low, high) min_t(type, max_t(type, n, low), high)

static inline int fls64(u64 n)
{
	return n ? 64 - __builtin_clzll(n) : 0;
}

static inline u64 div_u64(u64 n, u32 d)
{
	return n / d;
}

static inline u64 mul_u64_u32_shr(u64 a, u32 b, unsigned int shift)
{
	return (__uint128_t)a * b >> shift;
}

static inline u64 div64_u64(u64 n, u64 d)
{
	return n / d;
}

#endif
