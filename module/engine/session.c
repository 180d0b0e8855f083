// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * The commands that make, drive and free a session's run.
 *
 * The mutex covers every command but the inside of WORK. There, @working keeps
 * the run alive and its results unread.
 */
#include "engine/command.h"
#include "engine/describe.h"
#include "engine/run.h"
#include "engine/session.h"

struct session {
	struct host_mutex mutex;
	struct run *run; /* mutex */
	u32 working; /* mutex: threads inside run_work() */
	bool is_owner; /* mutex */
};

/* Two runs at once would measure each other. */
static atomic_t device_owned;

static bool become_owner(struct session *session)
{
	if (!session->is_owner)
		session->is_owner = !atomic_xchg(&device_owned, 1);
	return session->is_owner;
}

static void stop_owning(struct session *session)
{
	if (session->is_owner)
		atomic_set(&device_owned, 0);
	session->is_owner = false;
}

static int do_info(void *session, void *arg)
{
	describe_backend(arg);
	return 0;
}

static int do_describe(void *session, void *arg)
{
	return describe_entry(arg);
}

static int install_run(struct session *session, struct run *run)
{
	bool was_owner = session->is_owner;
	int err;

	if (session->run)
		return setup_refuse(&run->setup, -EBUSY,
				    "this file has a run; destroy it first");
	if (!become_owner(session))
		return setup_refuse(
			&run->setup, -EBUSY,
			"another run is in progress; wait for it to end");
	err = run_build(run);
	if (!err)
		session->run = run;
	else if (!was_owner)
		stop_owning(session);
	return err;
}

/* For the errors that arise too far down to bring a message. */
static const char *plain_cause(int err)
{
	switch (err) {
	case -ENOMEM:
		return "out of memory; make the run's data smaller, or raise the cgroup's limit";
	case -EINTR:
		return "a signal interrupted the set-up";
	case -EFAULT:
		return "the request has a bad pointer";
	case -E2BIG:
		return "the request needs a newer module";
	default:
		return "";
	}
}

static int do_create(void *owner, void *arg)
{
	struct lwscale_create *request = arg;
	struct session *session = owner;
	struct run *run = host_alloc(sizeof(*run));
	bool installed = false;
	int err = -ENOMEM;

	request->memory = 0;
	if (run)
		err = run_read_request(run, request) ?: run_check_limits(run);
	if (!err)
		request->memory = run_memory(run);
	if (!err && !(request->flags & LWSCALE_CREATE_CHECK_ONLY)) {
		host_mutex_lock(&session->mutex);
		err = install_run(session, run);
		host_mutex_unlock(&session->mutex);
		installed = !err;
	}

	/* An installed run is no longer ours: another thread may destroy it. */
	snprintf(request->error, sizeof(request->error), "%s",
		 err && run && run->setup.error[0] ? run->setup.error :
						     plain_cause(err));
	if (run && !installed)
		run_free(run);
	return err;
}

static int refuse_work(struct lwscale_work *request, int err, const char *cause)
{
	snprintf(request->error, sizeof(request->error), "%s", cause);
	return err;
}

static int take_slot(struct run *run, struct lwscale_work *request)
{
	struct worker_slot *slot;
	u32 next_phase;
	int err;

	if (request->flags || request->pad)
		return refuse_work(request, -EINVAL,
				   "unknown flags, or nonzero padding");
	if (!run)
		return refuse_work(request, -ENOENT,
				   "there is no run; create one first");
	if (request->worker >= run->setup.workers)
		return refuse_work(request, -EINVAL, "there is no such worker");
	/* The file may have changed hands since CREATE. */
	err = run->privileged ? check_privilege(request->error) : 0;
	if (err)
		return err;

	request->worker =
		array_index_nospec(request->worker, run->setup.workers);
	slot = &run->slots[request->worker];
	if (slot->taken)
		return refuse_work(request, -EBUSY,
				   "another thread is this worker");
	next_phase = slot->phases_begun;
	if (!next_phase &&
	    (run->continuous || !run->phases[LWSCALE_PHASE_WARMUP].length_ns))
		next_phase = LWSCALE_PHASE_MEASURE;
	err = run_failure(run, request->error);
	if (err)
		return err;
	if (request->phase != next_phase || next_phase == NR_PHASES)
		return refuse_work(request, -EINVAL,
				   "that is not this worker's next phase");
	slot->phases_begun = next_phase + 1;
	slot->taken = true;
	return 0;
}

static int do_work(void *owner, void *arg)
{
	struct lwscale_work *request = arg;
	struct session *session = owner;
	struct run *run;
	int err;

	request->error[0] = '\0';
	host_mutex_lock(&session->mutex);
	run = session->run;
	err = take_slot(run, request);
	session->working += !err;
	host_mutex_unlock(&session->mutex);
	if (err)
		return err;

	if (run_work(run, request->worker, request->phase))
		err = run_failure(run, request->error);

	host_mutex_lock(&session->mutex);
	run->slots[request->worker].taken = false;
	session->working--;
	host_mutex_unlock(&session->mutex);
	return err;
}

static int do_stop(void *owner, void *arg)
{
	struct lwscale_stop *request = arg;
	struct session *session = owner;
	int err = 0;

	if (request->flags || request->pad)
		return -EINVAL;
	host_mutex_lock(&session->mutex);
	if (session->run)
		run_fail(session->run, -ECANCELED, 0);
	else
		err = -ENOENT;
	host_mutex_unlock(&session->mutex);
	return err;
}

static int do_results(void *owner, void *arg)
{
	struct session *session = owner;
	int err;

	host_mutex_lock(&session->mutex);
	if (!session->run)
		err = -ENOENT;
	else if (session->working)
		err = -EBUSY;
	else
		err = run_results(session->run, arg);
	host_mutex_unlock(&session->mutex);
	return err;
}

static int do_region(void *owner, void *arg)
{
	struct session *session = owner;
	int err;

	host_mutex_lock(&session->mutex);
	err = session->run ? run_describe_region(session->run, arg) : -ENOENT;
	host_mutex_unlock(&session->mutex);
	return err;
}

static void drop_run(struct session *session, bool stay_owner)
{
	if (session->run)
		run_free(session->run);
	session->run = NULL;
	if (!stay_owner)
		stop_owning(session);
}

static int do_destroy(void *owner, void *arg)
{
	struct lwscale_destroy *request = arg;
	struct session *session = owner;
	int err = 0;

	if (request->flags & ~LWSCALE_DESTROY_KEEP_TURN || request->pad)
		return -EINVAL;
	host_mutex_lock(&session->mutex);
	if (!session->is_owner)
		err = -ENOENT;
	else if (session->working)
		err = -EBUSY;
	else
		drop_run(session, request->flags & LWSCALE_DESTROY_KEEP_TURN);
	host_mutex_unlock(&session->mutex);
	return err;
}

static const struct command commands[] = {
	COMMAND(LWSCALE_IOC_INFO, 64, do_info),
	COMMAND(LWSCALE_IOC_DESCRIBE, 400, do_describe),
	COMMAND(LWSCALE_IOC_CREATE, 400, do_create),
	COMMAND(LWSCALE_IOC_WORK, 272, do_work),
	COMMAND(LWSCALE_IOC_STOP, 8, do_stop),
	COMMAND(LWSCALE_IOC_RESULTS, 24, do_results),
	COMMAND(LWSCALE_IOC_DESTROY, 8, do_destroy),
	COMMAND(LWSCALE_IOC_REGION, 56, do_region),
};

struct session *session_open(void)
{
	struct session *session = host_alloc(sizeof(*session));

	if (session)
		host_mutex_init(&session->mutex);
	return session;
}

int session_command(struct session *session, unsigned int cmd, u64 user_arg)
{
	return command_run(commands, ARRAY_SIZE(commands), session, cmd,
			   user_arg);
}

void session_close(struct session *session)
{
	drop_run(session, false);
	host_free(session);
}
