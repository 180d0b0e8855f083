// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "userspace/cli/postgres/postgres.h"
#include "userspace/common/error.h"
#include "userspace/lib/internal.h"

/* For the clients to connect, and for their last transactions. */
#define GRACE_S 60
#define TICK_MS 250
#define MAX_RECORDED_STEPS (16U << 20)

static bool is_micro(const struct server_run *run)
{
	return !run->script_name;
}

static const struct lwscale_describe *find_tunable(const struct server_run *run,
						   const char *name)
{
	const struct lwscale_describe *lock =
		lwscale_find_entry(run->catalog, LWSCALE_TABLE_LOCKS, 0,
				   run->spec->lock);

	return lwscale_find_entry(run->catalog, LWSCALE_TABLE_TUNABLES,
				  lock->index, name);
}

/* The value of LOCK_VARIABLE. The caller frees. */
static char *lock_words(const struct server_run *run)
{
	const struct lwscale_spec *spec = run->spec;
	struct names words = {};
	char *joined;

	names_add(&words, spec->lock);
	for (uint32_t i = 0; i < spec->nr_args; i++)
		if (find_tunable(run, spec->args[i].name))
			names_addf(&words, "%s=%" PRIu64, spec->args[i].name,
				   spec->args[i].value);
	joined = names_join(&words, " ");
	names_free(&words);
	return joined;
}

static void add_setting(struct server_control *control,
			const struct lwscale_arg *arg)
{
	struct lwscale_setting *setting =
		&control->settings[control->request.nr_settings++];

	snprintf(setting->name, sizeof(setting->name), "%s", arg->name);
	setting->value = arg->value;
	if (arg->value && !strcmp(arg->name, "zipf"))
		setting->data_size = lws_zipf_bands((double)arg->value / 1e6,
						    control->bands) *
				     sizeof(*control->bands);
}

static void fill_control(struct server_control *control,
			 const struct server_run *run)
{
	const struct lwscale_spec *spec = run->spec;

	control->request = (struct lwscale_create){
		.flags = LWSCALE_CREATE_CONTINUOUS |
			 (spec->flags & LWSCALE_RUN_VERIFY ?
				  LWSCALE_CREATE_VERIFY :
				  0),
		.workers = spec->workers,
		.setting_size = sizeof(*control->settings),
		.warmup_ns = spec->warmup_ns,
		.duration_ns = spec->duration_ns,
		.seed = spec->seed,
	};
	snprintf(control->request.scenario, sizeof(control->request.scenario),
		 "%s", spec->scenario);
	memcpy(control->cpus, spec->cpus, spec->workers * sizeof(*spec->cpus));
	for (uint32_t i = 0; is_micro(run) && i < spec->nr_args; i++)
		if (!find_tunable(run, spec->args[i].name))
			add_setting(control, &spec->args[i]);
	if (run->sample) {
		/* Half as many again, since a full buffer is thinned out by a quarter. */
		control->max_transactions =
			run->sample * 3 / 2 / spec->workers + 16;
		control->sparing = run->sparing;
		control->max_steps = MAX_RECORDED_STEPS / spec->workers;
	}
}

static int map_control(const struct cluster *cluster, const char *path,
		       struct server_control **control)
{
	int fd = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600),
	    err = 0;

	if (fd < 0)
		return lws_fail_errno(-errno, "make the server's control file");
	errno = posix_fallocate(fd, 0, sizeof(**control));
	if (errno || (cluster->user &&
		      fchown(fd, cluster->user->pw_uid, cluster->user->pw_gid)))
		err = -errno;
	else
		*control = mmap(NULL, sizeof(**control), PROT_READ | PROT_WRITE,
				MAP_SHARED, fd, 0);
	if (!err && *control == MAP_FAILED)
		err = -errno;
	close(fd);
	return err ? lws_fail_errno(err, "make the server's control file") : 0;
}

static uint32_t distinct_cpus(const struct lwscale_spec *spec)
{
	uint32_t count = 1;

	/* Workers take the CPUs in turn. */
	while (count < spec->workers && spec->cpus[count] != spec->cpus[0])
		count++;
	return count;
}

static struct names pgbench_command(const struct cluster *cluster,
				    const struct server_run *run)
{
	const struct lwscale_spec *spec = run->spec;
	struct names words = {};

	names_add(&words, "pgbench");
	names_addf(&words, "--client=%u", spec->workers);
	names_addf(&words, "--jobs=%u", distinct_cpus(spec));
	if (is_micro(run)) {
		names_add_all(&words, "--no-vacuum --transactions=1 --file=-");
		return words;
	}
	/* We end it sooner, by the signal that its own timer would send. */
	names_addf(&words, "--time=%" PRIu64,
		   (uint64_t)((spec->warmup_ns + spec->duration_ns) /
				      NS_PER_SEC +
			      2ULL * GRACE_S));
	names_addf(&words, "--random-seed=%" PRIu64, spec->seed);
	names_addf(&words, "--protocol=%s", run->protocol);
	latency_add_options(&words, cluster, run, distinct_cpus(spec));
	if (run->script)
		names_addf(&words, "--scale=%u", run->scale ?: 1);
	if (run->script)
		names_add_all(&words, "--no-vacuum --file=-");
	else if (!strcmp(run->script_name, "tpcb"))
		names_add(&words, "--builtin=tpcb-like");
	else
		names_add_all(&words, "--no-vacuum --builtin=select-only");
	return words;
}

/* Returns once pgbench has ended, or should have. */
static int watch_clients(struct cluster *cluster, const struct server_run *run,
			 const struct server_control *control,
			 struct process *pgbench)
{
	const struct lwscale_spec *spec = run->spec;
	uint64_t deadline = monotonic_ns() + GRACE_S * NS_PER_SEC;
	bool told = false;
	int wait_ms = 0;

	while (!process_wait(pgbench, wait_ms)) {
		uint64_t from = __atomic_load_n(&control->measure_from,
						__ATOMIC_RELAXED);
		uint64_t now = monotonic_ns(), end = from + spec->duration_ns;

		if (cluster->is_cancelled())
			return -ECANCELED;
		if (!from && now > deadline)
			return lws_fail(
				-ETIMEDOUT,
				"the clients did not connect within %d s",
				GRACE_S);
		if (from && now > end + GRACE_S * NS_PER_SEC)
			return lws_fail(
				-ETIMEDOUT,
				"the clients were still busy %d s after the end; either a transaction takes that long, or a lock is stuck",
				GRACE_S);
		if (from && now >= end && !told && !is_micro(run))
			told = !kill(pgbench->pid, SIGALRM);
		if (spec->tick)
			spec->tick(spec->context);
		wait_ms = from ? TICK_MS : 10;
		if (from && now < end && end - now < TICK_MS * NS_PER_MS)
			wait_ms = (int)((end - now) / NS_PER_MS) + 1;
	}
	return 0;
}

static uint64_t number_after(const char *text, const char *label)
{
	const char *found = strstr(text, label);

	return found ? strtoull(found + strlen(label), NULL, 10) : 0;
}

static int run_pgbench(struct cluster *cluster, const struct server_run *run,
		       const struct server_control *control,
		       const char *database, uint64_t *transactions)
{
	struct names words = pgbench_command(cluster, run);
	struct client client = {
		.what = run->script_name ?: "micro",
		.database = database,
		.words = (const char *const *)names_terminated(&words),
		.input = is_micro(run) ? "SELECT;" : run->script,
		.cpus = run->spec->cpus,
		.nr_cpus = run->spec->workers,
	};
	char *output = NULL;
	uint64_t failed;
	int err;

	err = client_start(cluster, &client) ?:
		      watch_clients(cluster, run, control, &client.process);
	if (err)
		process_end(&client.process, SIGKILL);
	else
		err = client_finish(cluster, &client, &output);
	names_free(&words);
	if (err)
		return err;
	*transactions =
		number_after(output,
			     "number of transactions actually processed:");
	failed = number_after(output, "number of failed transactions:");
	if (failed)
		notice("%s: %" PRIu64
		       " transactions met a deadlock or a serialization failure, and do not count",
		       client.what, failed);
	free(output);
	return 0;
}

/* The hooks enclose the server's whole life, since its CPU time is known only once it has ended. */
static int serve(struct cluster *cluster, struct server_run *run,
		 const char *path, const struct server_control *control,
		 const struct database *database)
{
	const struct lwscale_spec *spec = run->spec;
	char *lock = lock_words(run);
	const struct server_start start = { lock, path,
					    database->shared_buffers,
					    spec->cpus, spec->workers };
	uint64_t transactions = 0;
	int err = spec->measure_begin ? spec->measure_begin(spec->context) : 0;

	if (!err)
		err = cluster_start(cluster, &start);
	if (!err && !is_micro(run))
		err = database_prewarm(cluster, database);
	if (!err)
		err = run_pgbench(cluster, run, control, database->name.s,
				  &transactions);
	err = cluster_stop(cluster, err);
	if (!err && spec->measure_end)
		err = spec->measure_end(spec->context);
	free(lock);
	if (!err)
		err = reports_read(run, path, transactions);
	if (!is_micro(run))
		err = latency_read_logs(cluster, run, distinct_cpus(spec),
					control->measure_from, err);
	return err;
}

int server_run(struct cluster *cluster, struct server_run *run)
{
	struct server_control *control = NULL;
	struct database database;
	char *path;
	int err = database_find(cluster, run->scale, run->init_name, run->init,
				&database);

	if (err)
		return err;
	path = xasprintf("%s/control-%u", cluster->home, ++cluster->runs);
	err = map_control(cluster, path, &control);
	if (!err && control) {
		fill_control(control, run);
		err = serve(cluster, run, path, control, &database);
		munmap(control, sizeof(*control));
	}
	unlink(path);
	free(path);
	return err;
}
