/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What liblwscale needs of a back end: /dev/lwscale's three system calls. */
#ifndef LWSCALE_COMMON_BACKEND_H
#define LWSCALE_COMMON_BACKEND_H

/* @open and @command return a negative errno on failure. */
struct lwscale_backend {
	int (*open)(void **file);
	/* @cmd is an LWSCALE_IOC_* number. Any thread may call, at any time. */
	int (*command)(void *file, unsigned int cmd, void *arg);
	/* No command may be in progress. */
	void (*close)(void *file);

	/* Only a back end that models its machine has these. Set that between runs. */
	struct machine_model *(*machine)(void *file);
	/* The last run's most contended lines; NULL past the last. */
	const struct lwscale_line *(*line)(void *file, unsigned int index);
};

extern const struct lwscale_backend lwscale_kernel_backend;
extern const struct lwscale_backend lwscale_native_backend;
extern const struct lwscale_backend lwscale_sim_backend;

#endif
