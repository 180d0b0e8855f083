/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * The kernel's harness, with more patience. A time limit is there to end a
 * hang, and in the emulated debug guest starting one program can take 10 s.
 */
#ifndef LWSCALE_SELFTESTS_KSELFTEST_HARNESS_H
#define LWSCALE_SELFTESTS_KSELFTEST_HARNESS_H

#include_next <kselftest_harness.h>

#undef TEST_TIMEOUT_DEFAULT
#define TEST_TIMEOUT_DEFAULT 180

#endif
