// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "userspace/cli/sweep/internal.h"

/* A debugger or the freezer interrupts a run without any SIGCONT. */
#define MAX_UNEXPLAINED_INTERRUPTS 10
/* Or a long sweep on a busy machine would keep nothing for half of its time. */
#define MAX_REDONE_BEYOND_KEPT 10

/* Shared with the signal handler. */
static struct lwscale *_Atomic running;
static atomic_bool interrupted, continued;

static void on_signal(int number)
{
	struct lwscale *lws = running;

	if (number == SIGCONT)
		continued = true;
	else
		interrupted = true;
	if (lws)
		lwscale_stop(lws);
}

static void catch_signals(void)
{
	struct sigaction action = {
		.sa_handler = on_signal,
		.sa_flags = SA_RESTART,
	};
	struct sigaction hangup;

	sigaction(SIGINT, &action, NULL);
	sigaction(SIGTERM, &action, NULL);
	sigaction(SIGCONT, &action, NULL);
	/* Respect nohup. */
	if (!sigaction(SIGHUP, NULL, &hangup) && hangup.sa_handler != SIG_IGN)
		sigaction(SIGHUP, &action, NULL);
}

bool measure_disturbed(void)
{
	return interrupted || continued;
}

static void outcome_free(struct outcome *outcome)
{
	lwscale_result_free(outcome->result);
	free(outcome->records);
	names_free(&outcome->classes);
	free(outcome->error);
	*outcome = (struct outcome){};
}

static bool out_of_time(const struct campaign *campaign)
{
	if (!campaign->deadline_ns || monotonic_ns() < campaign->deadline_ns)
		return false;
	notice("out of time after %zu of %zu runs", campaign->progress.done,
	       campaign->progress.runs);
	return true;
}

/* Time spent suspended would pass for a slow lock, so such a run is redone. */
static int run_undisturbed(struct sweep *sweep, const struct point *point,
			   const struct lwscale_spec *spec,
			   struct campaign *campaign, const char *label,
			   struct outcome *outcome)
{
	unsigned int unexplained = 0;

	while (!interrupted) {
		int err;

		continued = false;
		progress_begin_run(&campaign->progress, label);
		err = sweep->backend->run(sweep, point, spec, outcome);
		if (!continued && err != -EINTR && err != -ECANCELED)
			return err;

		outcome_free(outcome);
		/* A signal between two runs cancels the second. */
		if (!continued && err == -ECANCELED)
			continue;
		if (!continued && ++unexplained > MAX_UNEXPLAINED_INTERRUPTS)
			return err;
		if (!interrupted)
			notice("the process was suspended during a run; redoing that repeat");
	}
	return -ECANCELED;
}

static void add_record(struct sweep *sweep, const struct outcome *outcome,
		       struct tally *run, uint64_t *worker_ops,
		       struct lwscale_record record)
{
	const struct lwscale_describe *counter =
		sweep_entry(sweep, LWSCALE_TABLE_COUNTERS, record.counter);

	if (record.lock_class < outcome->classes.count)
		record.lock_class = sweep_add_class(
			sweep, outcome->classes.words[record.lock_class]);
	tally_add(run, counter, &record);
	if (!strcmp(counter->name, "ops"))
		worker_ops[record.worker] += record.value;
}

/*
 * At most as often as the point has repeats, so a machine that stays busy costs
 * twice the time. An outside perf would have counted both tries. And a disturbed
 * run is just where a rare race shows, so one with violations is kept.
 */
static bool should_redo(const struct sweep *sweep, const struct point *point,
			const struct lwscale_spec *spec,
			const struct tally *run)
{
	if (tally_number(run, "violations", LWSCALE_ALL, LWSCALE_ALL) > 0)
		return false;
	return point->redone < sweep->repeats &&
	       point->redone < point->nr_repeats + MAX_REDONE_BEYOND_KEPT &&
	       !sweep->control.open && !sweep->backend->outlasts_duration &&
	       !strcmp(sweep->backend->timing(), "measured") &&
	       noise_may_pass(sweep, spec, &(struct repeat){ .tally = *run });
}

/* Returns false if the run is to be done again instead. */
static bool add_repeat(struct sweep *sweep, struct point *point,
		       const struct lwscale_spec *spec,
		       const struct outcome *outcome,
		       const struct observer *observer,
		       const struct campaign *campaign)
{
	uint64_t *worker_ops = xcalloc(spec->workers, sizeof(uint64_t));
	const struct lwscale_record *record;
	struct tally run = {};

	for (size_t i = 0; outcome->result &&
			   (record = lwscale_result_record(outcome->result, i));
	     i++)
		add_record(sweep, outcome, &run, worker_ops, *record);
	for (size_t i = 0; i < outcome->nr_records; i++)
		add_record(sweep, outcome, &run, worker_ops,
			   outcome->records[i]);
	observer_tally(observer, &run);
	if (should_redo(sweep, point, spec, &run)) {
		point->redone++;
		tally_free(&run);
		free(worker_ops);
		return false;
	}
	point_add_repeat(point, spec->seed, worker_ops, &run);
	point->repeats[point->nr_repeats - 1].lines = lines_collect(sweep->lws);
	if (campaign->finished)
		campaign->finished(campaign->context, sweep, point, &run);
	tally_free(&run);
	return true;
}

static bool measure_point(struct sweep *sweep, struct point *point,
			  struct campaign *campaign)
{
	struct progress *progress = &campaign->progress;
	char *label = point_label(sweep, point);
	struct outcome outcome = {};
	struct observer observer;
	struct point_spec run;
	int err;

	point_spec(sweep, point, &run);
	run.spec.seed = sweep_seed(sweep, point->nr_repeats);
	/* Even for the last run, which may have to be redone. */
	run.spec.flags |= LWSCALE_RUN_KEEP_TURN;
	observer_init(&observer, sweep, &run.spec, progress);

	err = run_undisturbed(sweep, point, &run.spec, campaign, label,
			      &outcome);
	if (!err) {
		if (add_repeat(sweep, point, &run.spec, &outcome, &observer,
			       campaign)) {
			observer_report(&observer,
					&point->repeats[point->nr_repeats - 1],
					label);
			progress_end_run(progress);
		}
	} else if (interrupted) {
		notice("interrupted after %zu of %zu runs", progress->done,
		       progress->runs);
	} else if (observer.error) {
		notice("%s", observer.error);
	} else if (err == -EBUSY) {
		notice("the module is busy with another run; wait for that to end");
	} else if (sweep->nr_points == 1) {
		notice("%s", outcome.error ?: lwscale_error());
	} else {
		notice("%s (at %s)", outcome.error ?: lwscale_error(), label);
	}
	outcome_free(&outcome);
	observer_free(&observer);
	free(run.cpus);
	free(label);
	return !err;
}

/* Until @point has @repeats that it can keep. */
static bool measure_up_to(struct sweep *sweep, struct point *point,
			  unsigned int repeats, struct campaign *campaign)
{
	for (;;) {
		campaign->progress.runs += simulation_lengthen(sweep, point);
		if (point->nr_repeats >= repeats)
			return true;
		if (out_of_time(campaign) ||
		    !measure_point(sweep, point, campaign))
			return false;
	}
}

static bool measure_after_saturation(struct sweep *sweep, struct point *point,
				     unsigned int repeats,
				     struct campaign *campaign)
{
	if (point->saturation &&
	    !measure_up_to(sweep, point->saturation, sweep->repeats, campaign))
		return false;
	return measure_up_to(sweep, point, repeats, campaign);
}

bool measure_rest(struct sweep *sweep, struct campaign *campaign)
{
	/* A model does not drift, and an interruption should leave whole points. */
	unsigned int first = sweep->auto_duration ? sweep->repeats - 1 : 0;
	bool going = true;

	running = sweep->lws;
	catch_signals();

	for (unsigned int repeat = first; going && repeat < sweep->repeats;
	     repeat++)
		for (size_t position = 0; going && position < sweep->nr_points;
		     position++)
			going = measure_after_saturation(
				sweep,
				sweep_point_at(sweep, repeat - first, position),
				repeat + 1, campaign);

	running = NULL;
	status_line("");
	return going;
}

bool measure_sweeps(struct sweep *sweeps, size_t count)
{
	struct campaign campaign = {};
	bool going = true;
	size_t runs = 0;

	for (size_t i = 0; i < count; i++)
		runs += sweep_runs_left(&sweeps[i]);
	progress_init(&campaign.progress, runs, sweep_run_seconds(sweeps));
	for (size_t i = 0; going && i < count; i++) {
		going = measure_rest(&sweeps[i], &campaign);
		lwscale_end_turn(sweeps[i].lws);
	}
	return going;
}
