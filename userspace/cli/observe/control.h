/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Switching an outside perf on and off, through its --control protocol. */
#ifndef LWSCALE_CLI_OBSERVE_CONTROL_H
#define LWSCALE_CLI_OBSERVE_CONTROL_H

#include <stdbool.h>

struct control {
	bool open;
	int command_fd;
	int ack_fd; /* or -1 */
	int timeout_ms;
};

/* @text is "fifo:CTL[,ACK]" or "fd:CTL[,ACK]". Dies if that cannot be used. */
void control_open(struct control *control, const char *text);
void control_close(struct control *control);

/*
 * Sends "enable" or "disable" if @control is open, and waits for the answer.
 * Returns NULL, or a message for the caller to free.
 */
char *control_send(struct control *control, const char *command);

#endif
