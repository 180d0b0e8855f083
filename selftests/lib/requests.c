// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "device.h"
#include "objects.h"
#include "requests.h"
#include "runs.h"

/* A multiple of any page size, and more than an ioctl number can ask for. */
#define ROOM 65536UL
#define ARG_BYTES 512
#define RECORDS 64

/* Returns the last @bytes before a page without access. */
static void *map_fenced(size_t bytes)
{
	char *base = mmap(NULL, 2 * ROOM, PROT_READ | PROT_WRITE,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (base == MAP_FAILED || mprotect(base + ROOM, ROOM, PROT_NONE))
		abort();
	return base + ROOM - bytes;
}

void source_init(struct source *source, struct lwscale *lws, uint64_t seed,
		 const uint32_t cpus[2], uint32_t cpu)
{
	seed *= 0x9e3779b97f4a7c15;
	*source = (struct source){
		.lws = lws,
		.random = { seed >> 16, seed >> 32, seed >> 48 },
		.cpu = cpu,
		.cpus = { cpus[0], cpus[1] },
		.arg = map_fenced(ARG_BYTES),
		.records = map_fenced(RECORDS * sizeof(struct lwscale_record)),
	};
}

uint32_t source_below(struct source *source, uint32_t limit)
{
	return (uint64_t)nrand48(source->random) * limit >> 31;
}

bool source_one_in(struct source *source, uint32_t count)
{
	return !source_below(source, count);
}

static const struct lwscale_describe *any_entry(struct source *source,
						enum lwscale_table table)
{
	unsigned int count = 0;

	while (lwscale_get_entry(source->lws, table, 0, count))
		count++;
	return lwscale_get_entry(source->lws, table, 0,
				 source_below(source, count));
}

/* Never a valid time that is long: no signal cuts a hold short. */
static uint64_t any_value(struct source *source,
			  const struct lwscale_describe *param)
{
	uint64_t span = param->max - param->min;

	if (source_one_in(source, 40))
		return source_one_in(source, 2) ? param->max + 1 : UINT64_MAX;
	switch (param->type) {
	case LWSCALE_PARAM_NS:
		return param->min + source_below(source, 20 * US);
	case LWSCALE_PARAM_STALL:
		return LWSCALE_STALL(source_below(source, 1000000000),
				     source_below(source, 100 * US));
	case LWSCALE_PARAM_BYTES:
		return param->min + (64ULL << source_below(source, 14));
	case LWSCALE_PARAM_COUNT:
		if (source_one_in(source, 20))
			return param->max;
		if (span > 64)
			return param->min + (1U << source_below(source, 7)) -
			       source_below(source, 2);
		break;
	default:
		break;
	}
	return param->min + source_below(source, span + 1);
}

static void add_bands(struct source *source, struct lwscale_setting *setting)
{
	size_t count = sizeof(source->bands) / sizeof(*source->bands);

	for (size_t i = 0; i < count; i++)
		source->bands[i] = (struct lwscale_band){
			.weight = source_below(source, 1000),
			.ranks = 1U << source_below(source, 8 * i + 8),
		};
	setting->data = (uintptr_t)source->bands;
	setting->data_size = sizeof(source->bands);
}

static unsigned int make_settings(struct source *source, unsigned int scenario)
{
	struct lwscale_setting *setting = source->settings;
	const struct lwscale_describe *param;

	memset(source->settings, 0, sizeof(source->settings));
	for (unsigned int i = 0;
	     (param = lwscale_get_entry(source->lws, LWSCALE_TABLE_PARAMS,
					scenario, i));
	     i++) {
		/* The large defaults would take too much memory. */
		if (param->initial < 100 && !source_one_in(source, 5))
			continue;
		memcpy(setting->name, param->name, sizeof(setting->name));
		setting->value = any_value(source, param);
		if (param->type == LWSCALE_PARAM_ZIPF)
			add_bands(source, setting);
		setting++;
	}
	return setting - source->settings;
}

static void make_create(struct source *source, struct lwscale_create *request)
{
	const struct lwscale_describe *scenario =
		any_entry(source, LWSCALE_TABLE_SCENARIOS);

	*request = plain_run(1 + source_one_in(source, 4),
			     1 + source_below(source, 500 * US));
	memcpy(request->scenario, scenario->name, sizeof(request->scenario));
	memcpy(request->lock, any_entry(source, LWSCALE_TABLE_LOCKS)->name,
	       sizeof(request->lock));
	request->flags = source_one_in(source, 2) ? LWSCALE_CREATE_VERIFY : 0;
	request->isolation = source_below(source, LWSCALE_ISOLATION_IRQ + 1);
	if (request->isolation >= LWSCALE_ISOLATION_PREEMPT ||
	    source_one_in(source, 4))
		request->cpus = (uintptr_t)source->cpus;
	request->settings = (uintptr_t)source->settings;
	request->nr_settings = make_settings(source, scenario->index);
	request->warmup_ns = source_one_in(source, 5) ? 100 * US : 0;
	request->window_ns = source_one_in(source, 2) ? 100 * US : 0;
	request->seed = source_below(source, UINT32_MAX);
}

static uint64_t any_deadline(struct source *source)
{
	return source_one_in(source, 100) ?
		       0 :
		       from_now(source_below(source, 500 * US));
}

void request_make(struct source *source, unsigned int cmd)
{
	void *arg = memset(source->arg, 0, ARG_BYTES);
	uint32_t small = source_below(source, 4);

	switch (cmd) {
	case LWSCALE_IOC_DESCRIBE:
		*(struct lwscale_describe *)arg = (struct lwscale_describe){
			.table = source_below(source, 5),
			.index = source_below(source, 20),
			.scenario = source_one_in(source, 2) ? small : 0,
		};
		break;
	case LWSCALE_IOC_CREATE:
		make_create(source, arg);
		break;
	case LWSCALE_IOC_WORK:
		*(struct lwscale_work *)arg = (struct lwscale_work){
			.worker = source->cpu == source->cpus[1] && small,
			.phase = !source_one_in(source, 5),
		};
		break;
	case LWSCALE_IOC_RESULTS:
		*(struct lwscale_results *)arg = (struct lwscale_results){
			.worker = !small,
			.record_size = sizeof(struct lwscale_record),
			.capacity = source_below(source, RECORDS + 1),
			.records = (uintptr_t)source->records,
		};
		break;
	case LWSCALE_IOC_REGION:
		((struct lwscale_region *)arg)->index = source_below(source, 8);
		break;
	case LWSCALE_IOC_DESTROY:
		((struct lwscale_destroy *)arg)->flags =
			small ? 0 : LWSCALE_DESTROY_KEEP_TURN;
		break;
	case LWSCALE_IOC_LOCK_CREATE:
		memcpy(((struct lwscale_lock_create *)arg)->lock,
		       any_entry(source, LWSCALE_TABLE_LOCKS)->name,
		       LWSCALE_NAME_LEN);
		((struct lwscale_lock_create *)arg)->max_holders = 2 * small;
		break;
	case LWSCALE_IOC_ACQUIRE:
		*(struct lwscale_acquire *)arg = (struct lwscale_acquire){
			.mode = source_below(source, 2),
			.flags = small % 3,
			.deadline_ns = any_deadline(source),
		};
		break;
	case LWSCALE_IOC_RELEASE:
		((struct lwscale_release *)arg)->flags =
			small ? 0 : LWSCALE_RELEASE_CLEAR;
		break;
	case LWSCALE_IOC_WAIT_VAR:
		*(struct lwscale_wait_var *)arg = (struct lwscale_wait_var){
			.deadline_ns = any_deadline(source),
			.value = small,
		};
		break;
	case LWSCALE_IOC_UPDATE_VAR:
		((struct lwscale_update_var *)arg)->value = small;
		break;
	default:
		break;
	}
}

static void mutate_word(struct source *source, uint32_t *word)
{
	static const uint32_t edges[] = { 0,	     1,		 2,
					  4096,	     4097,	 0xffff,
					  INT32_MAX, 0x80000000, UINT32_MAX };

	if (source_one_in(source, 2))
		*word ^= 1U << source_below(source, 32);
	else
		*word = edges[source_below(source,
					   sizeof(edges) / sizeof(*edges))];
}

static void mutate_bytes(struct source *source, void *start, size_t bytes)
{
	uint32_t *words = start;

	mutate_word(source, &words[source_below(source, bytes / 4)]);
}

/* What a CREATE points to, apart from the values: see any_value(). */
static void mutate_pointees(struct source *source)
{
	struct lwscale_setting *setting =
		&source->settings[source_below(source, 3)];

	switch (source_below(source, 4)) {
	case 0:
		mutate_bytes(source, source->bands, sizeof(source->bands));
		break;
	case 1:
		memset(setting->name, 'x', 1 + source_below(source, 32));
		break;
	case 2:
		*setting = source->settings[0];
		break;
	default:
		mutate_bytes(source, &setting->data,
			     sizeof(*setting) -
				     offsetof(struct lwscale_setting, data));
	}
}

unsigned int request_mutate(struct source *source, unsigned int cmd)
{
	struct lwscale_results *results = source->arg;
	size_t size = _IOC_SIZE(cmd);

	if (source_one_in(source, 6))
		return SIZED(cmd, source_below(source, 2 * ARG_BYTES));
	if (source_one_in(source, 20))
		return cmd ^ (source_one_in(source, 2) ? 0x80 << _IOC_NRSHIFT :
							 1U << _IOC_DIRSHIFT);

	if (cmd == LWSCALE_IOC_CREATE && source_one_in(source, 3)) {
		mutate_pointees(source);
		return cmd;
	}
	/* The text at the end is only ever written. */
	if (cmd == LWSCALE_IOC_CREATE || cmd == LWSCALE_IOC_WORK)
		size -= LWSCALE_ERROR_LEN;
	else if (cmd == LWSCALE_IOC_DESCRIBE)
		size = offsetof(struct lwscale_describe, name);
	mutate_bytes(source, source->arg, size);

	/* The module would rightly write to any of our memory that we named. */
	if (cmd == LWSCALE_IOC_RESULTS &&
	    results->records != (uintptr_t)source->records)
		results->records = source_one_in(source, 2) ? 0 : UINT64_MAX;
	return cmd;
}
