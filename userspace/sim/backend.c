// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * The sim back end's one exported name.
 *
 * Callers bring a thread for each worker, as for any back end. Here those only
 * wait, and the last to come does all their WORK commands, as the model's tasks.
 * The one caller is liblwscale, whose structs are whole and valid.
 */
#include <pthread.h>
#include <stdlib.h>

#include "backend.h"
#include "signals.h"
#include "userspace/common/backend.h"

struct file {
	_Atomic bool stopping;
	struct session *session;
	struct machine_model machine;
	struct call **calls; /* by worker; NULL without a run */
	u32 nr_calls;
	struct lwscale_line hot[HOT_LINES];
	u32 nr_hot;
};

struct call {
	struct lwscale_work *request;
	bool answered;
	int result;
};

/* The stepper's state is global, so this covers every command of every file. */
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t answered = PTHREAD_COND_INITIALIZER;
static struct file *in_hand;
u32 machine_line_bytes;

static_assert(MACHINE_MAX_LINE <= PAD_BYTES);

static void take_in_hand(struct file *file)
{
	in_hand = file;
	machine_line_bytes = file->machine.line_bytes;
}

u32 file_cpus(void)
{
	return machine_cpus(&in_hand->machine.shape);
}

bool file_has_cpu(u32 cpu)
{
	return cpu < file_cpus() && !in_hand->machine.offline[cpu];
}

bool file_is_stopping(void)
{
	return in_hand->stopping;
}

static void answer_all(struct file *file)
{
	for (u32 i = 0; file->nr_calls; i++) {
		if (!file->calls[i])
			continue;
		file->calls[i]->answered = true;
		file->calls[i] = NULL;
		file->nr_calls--;
	}
	pthread_cond_broadcast(&answered);
}

static void work_as_task(struct stepped *stepped)
{
	struct call *call = in_hand->calls[model.current - model.tasks];

	call->result = session_command(in_hand->session, LWSCALE_IOC_WORK,
				       (uintptr_t)call->request);
	if (model.deadlocked) {
		call->result = -EDEADLK;
		snprintf(call->request->error, LWSCALE_ERROR_LEN,
			 "every worker is asleep: a lock has lost a wake-up");
	}
}

static int work(struct file *file, struct lwscale_work *request)
{
	struct call call = { .request = request, .result = -ECANCELED };

	if (!file->calls || request->worker >= model.nr_tasks ||
	    file->calls[request->worker])
		return -EINVAL;
	if (file->stopping)
		return -ECANCELED;
	file->calls[request->worker] = &call;
	if (++file->nr_calls == model.nr_tasks) {
		model_run(work_as_task);
		if (!call.result && request->phase == LWSCALE_PHASE_MEASURE)
			file->nr_hot = find_hot_lines(file->session, file->hot);
		answer_all(file);
	}
	while (!call.answered)
		pthread_cond_wait(&answered, &mutex);
	return call.result;
}

static void drop_model(struct file *file)
{
	if (file->calls)
		model_destroy();
	free(file->calls);
	file->calls = NULL;
}

/* The engine has accepted @request. */
static int make_model(struct file *file, struct lwscale_create *request)
{
	struct lwscale_destroy destroy = {};

	file->stopping = false;
	file->nr_hot = 0;
	if (!model_create(&file->machine, request->workers,
			  (const u32 *)(uintptr_t)request->cpus,
			  request->memory, request->seed)) {
		file->calls = calloc(request->workers, sizeof(struct call *));
		if (file->calls)
			return 0;
		model_destroy();
	}
	command_in_process(file->session, LWSCALE_IOC_DESTROY, &destroy);
	strcpy(request->error,
	       "out of memory for the model; make the run's data smaller");
	return -ENOMEM;
}

static int dispatch(struct file *file, unsigned int cmd, void *arg)
{
	struct lwscale_create *create = arg;
	int err;

	if (cmd == LWSCALE_IOC_WORK)
		return work(file, arg);
	if (cmd == LWSCALE_IOC_DESTROY && file->nr_calls)
		return -EBUSY;
	err = command_in_process(file->session, cmd, arg);
	if (err)
		return err;
	if (cmd == LWSCALE_IOC_CREATE &&
	    !(create->flags & LWSCALE_CREATE_CHECK_ONLY))
		return make_model(file, create);
	if (cmd == LWSCALE_IOC_STOP)
		answer_all(file);
	if (cmd == LWSCALE_IOC_DESTROY)
		drop_model(file);
	return 0;
}

static int sim_command(void *opened, unsigned int cmd, void *arg)
{
	struct file *file = opened;
	int err;

	/* The mutex comes free once the tasks have seen this. */
	if (cmd == LWSCALE_IOC_STOP)
		file->stopping = true;
	pthread_mutex_lock(&mutex);
	take_in_hand(file);
	err = dispatch(file, cmd, arg);
	pthread_mutex_unlock(&mutex);
	return err;
}

static int sim_open(void **opened)
{
	struct file *file = calloc(1, sizeof(*file));

	if (file)
		file->session = session_open();
	if (!file || !file->session) {
		free(file);
		return -ENOMEM;
	}
	*opened = file;
	return 0;
}

static void sim_close(void *opened)
{
	struct file *file = opened;

	pthread_mutex_lock(&mutex);
	take_in_hand(file);
	session_close(file->session);
	drop_model(file);
	pthread_mutex_unlock(&mutex);
	free(file);
}

static struct machine_model *sim_machine(void *opened)
{
	struct file *file = opened;

	return &file->machine;
}

static const struct lwscale_line *sim_line(void *opened, unsigned int index)
{
	struct file *file = opened;

	return index < file->nr_hot ? &file->hot[index] : NULL;
}

const struct lwscale_backend lwscale_sim_backend = {
	.open = sim_open,
	.command = sim_command,
	.close = sim_close,
	.machine = sim_machine,
	.line = sim_line,
};
