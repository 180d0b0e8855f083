// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The input is the arguments of "lwscale run", one a line. */
#include <string.h>

#include "harness.h"
#include "userspace/cli/sweep/internal.h"

WRAP(observe_plan);

/* The plan is whole by now, and what follows would open files and run it. */
void __wrap_observe_plan(struct sweep *sweep, const struct options *options)
{
	REQUIRE(sweep->nr_points && sweep->nr_points <= MAX_POINTS);
	free(point_label(sweep, &sweep->points[sweep->nr_points - 1]));
	sweep_free(sweep);
	exit(STATUS_DONE);
}

static void check_round_trip(enum quantity quantity, const char *text)
{
	uint64_t value, again;
	struct text printed;

	if (lws_quantity_parse(quantity, text, &value))
		return;
	printed = quantity_format(quantity, value);
	REQUIRE(!lws_quantity_parse(quantity, printed.s, &again));
	REQUIRE(again == value);
}

static void run(void *context)
{
	const struct names *words = context;

	subcommand_main(&run_subcommand, (int)words->count, words->words);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = must(strndup((const char *)data, size)), *rest = text;
	struct names words = {};

	names_add(&words, "run");
	while (rest && *rest) {
		const char *word = strsep(&rest, "\n");

		names_add(&words, word);
		for (int i = QUANTITY_COUNT; i <= QUANTITY_CHANCE; i++)
			check_round_trip(i, word);
	}
	survive(run, &words);
	names_free(&words);
	free(text);
	return 0;
}
