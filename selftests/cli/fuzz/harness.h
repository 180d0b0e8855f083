/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What the libFuzzer targets share. selftests/cli/fuzz_test builds them. */
#ifndef LWSCALE_FUZZ_HARNESS_H
#define LWSCALE_FUZZ_HARNESS_H

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

/* Declares what the linker calls in place of @name, and the original. */
#define WRAP(name) typeof(name) __wrap_##name, __real_##name

#define REQUIRE(condition) ((condition) ? (void)0 : abort())

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Calls @function, and returns even if that dies. Its memory is then lost. */
void survive(void (*function)(void *context), void *context);

/* A stream that discards what it is given. */
FILE *sink(void);

#endif
