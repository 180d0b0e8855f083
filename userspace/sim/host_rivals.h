/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Others' locks do not mark their accesses, so they cannot be stepped. */
#define HOST_RIVALS(X)
