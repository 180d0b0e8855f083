/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* TAP for the clients, which depend on nothing outside this directory. */
#include <stdio.h>
#include <stdlib.h>

static int tests;

#define CHECK(condition)                                           \
	do {                                                       \
		if (!(condition)) {                                \
			printf("not ok %d line %d: %s\n", ++tests, \
			       __LINE__, #condition);              \
			exit(1);                                   \
		}                                                  \
	} while (0)

#define TEST(call)                                    \
	do {                                          \
		call;                                 \
		printf("ok %d %s\n", ++tests, #call); \
	} while (0)
