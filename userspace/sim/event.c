// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Sleeping and waking, as steps. */
#include "host.h"

void host_event_init(struct host_event *event)
{
	event->count = 0;
}

int host_park(struct host_thread *thread, struct host_event *event, int ticket,
	      u64 deadline, bool interruptible)
{
	return stepper_sleep(&event->count, ticket, deadline, interruptible);
}

void host_unpark(struct host_thread *thread, struct host_event *event)
{
	stepper_wake(&event->count, thread);
}
