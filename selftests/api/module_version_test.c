// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * The tool with a module of another version. This file's kernel back end
 * displaces the library's at link time: it is native, pretending.
 */
#include <kselftest_harness.h>
#include <sys/mman.h>

#include "lib/command.h"
#include "userspace/cli/base/base.h"
#include "userspace/common/backend.h"
#include "userspace/lib/liblwscale.h"

#define SHORT " --workers 1 --duration 1ms --repeat 1 --format json"
#define OURS "and lwscale is " LWSCALE_VERSION
#define OLDER "the module is version 0.0.9 (ABI 0) " OURS
#define FUTURE 17 /* a type, flag or isolation that we do not know */

static struct {
	bool newer;
	unsigned int nr_counters; /* native's */
} mock;

static struct command tool;

static int native(void *file, unsigned int cmd, void *arg)
{
	return lwscale_native_backend.command(file, cmd, arg);
}

static int mock_info(void *file, struct lwscale_info *info)
{
	struct lwscale_describe counter = { .table = LWSCALE_TABLE_COUNTERS };
	int err = native(file, LWSCALE_IOC_INFO, info);

	while (!native(file, LWSCALE_IOC_DESCRIBE, &counter))
		mock.nr_counters = ++counter.index;
	snprintf(info->version, sizeof(info->version), "%s",
		 mock.newer ? "99.0.0" : "0.0.9");
	info->abi = mock.newer ? 99 : 0;
	if (mock.newer) {
		info->isolations |= 1U << FUTURE;
		info->default_isolation = FUTURE;
	}
	return err;
}

static int describe_newer(void *file, struct lwscale_describe *entry)
{
	unsigned int extra = entry->index - mock.nr_counters;
	int err;

	if (entry->table == LWSCALE_TABLE_COUNTERS && extra < 2) {
		snprintf(entry->name, sizeof(entry->name), "%s",
			 extra ? "new_type" : "new_sum");
		entry->type = extra ? FUTURE : LWSCALE_COUNTER_SUM;
		return 0;
	}
	err = native(file, LWSCALE_IOC_DESCRIBE, entry);
	entry->flags |= 1U << FUTURE;
	if (!strcmp(entry->name, "hold"))
		entry->type = FUTURE;
	return err;
}

static int results_newer(void *file, struct lwscale_results *args)
{
	struct lwscale_record *records = (void *)(uintptr_t)args->records;
	int err = native(file, LWSCALE_IOC_RESULTS, args);

	for (unsigned int i = 0; !err && i < 2; i++, args->count++)
		if (args->count < args->capacity)
			records[args->count] = (struct lwscale_record){
				.worker = args->worker,
				.lock_class = LWSCALE_ALL,
				.mode = LWSCALE_ALL,
				.counter = mock.nr_counters + i,
				.value = 42,
			};
	return err;
}

static int mock_command(void *file, unsigned int cmd, void *arg)
{
	if (cmd == LWSCALE_IOC_INFO)
		return mock_info(file, arg);
	if (cmd == LWSCALE_IOC_DESCRIBE)
		return describe_newer(file, arg);
	if (cmd == LWSCALE_IOC_RESULTS)
		return results_newer(file, arg);
	return native(file, cmd, arg);
}

static int mock_open(void **file)
{
	return lwscale_native_backend.open(file);
}

static void mock_close(void *file)
{
	lwscale_native_backend.close(file);
}

const struct lwscale_backend lwscale_kernel_backend = {
	.open = mock_open,
	.command = mock_command,
	.close = mock_close,
};

/* As command_run(), but in a copy of this program, which has the mock. */
static int call(const struct subcommand *subcommand, const char *line)
{
	struct names args = names_split(line, ' ');
	char *argv[32] = {};

	memcpy(argv, args.words, args.count * sizeof(*argv));
	tool.out_fd = memfd_create("out", 0);
	tool.err_fd = memfd_create("err", 0);
	fflush(NULL);
	tool.pid = fork();
	if (!tool.pid) {
		dup2(tool.out_fd, STDOUT_FILENO);
		dup2(tool.err_fd, STDERR_FILENO);
		exit(subcommand_main(subcommand, (int)args.count, argv));
	}
	names_free(&args);
	return command_finish(&tool);
}

static bool said(const char *words)
{
	if (strstr(tool.err, words))
		return true;
	fprintf(stderr, "# no \"%s\" in: %s\n", words, tool.err);
	return false;
}

TEST(an_older_module_is_to_be_reloaded)
{
	struct lwscale *lws;

	EXPECT_EQ(-EPROTO, lwscale_open("kernel", &lws));
	EXPECT_TRUE(strstr(lwscale_error(), OLDER));
	EXPECT_EQ(1, call(&run_subcommand, "run" SHORT));
	EXPECT_TRUE(said(OLDER) && said("sudo rmmod lwscale"));
	EXPECT_EQ(1, call(&stress_subcommand, "stress" SHORT));
	EXPECT_TRUE(said(OLDER));
	EXPECT_EQ(1, call(&study_subcommand, "study padding --dry-run"));
	EXPECT_TRUE(said(OLDER));
}

TEST(a_mistake_is_not_blamed_on_the_version)
{
	mock.newer = true;
	EXPECT_EQ(2, call(&run_subcommand, "run --lock lw-cass"));
	EXPECT_TRUE(said("did you mean 'lw-cas'"));
	EXPECT_FALSE(strstr(tool.err, "version"));
}

TEST(a_newer_module_runs)
{
	json_t *json;

	mock.newer = true;
	ASSERT_EQ(0, call(&run_subcommand, "run --hold 25" SHORT));
	EXPECT_STREQ("99.0.0", json_string_at(json_loads(tool.out, 0, NULL),
					      "environment.module_version"));
	json = json_at(json_loads(tool.out, 0, NULL), "results.0");
	EXPECT_STREQ("none", json_string_at(json, "isolation"));
	EXPECT_EQ(25, json_number_at(json, "params.hold"));
	EXPECT_EQ(42, json_number_at(json, "counters.new_sum"));
	EXPECT_FALSE(json_is_number(json_at(json, "counters.new_type")));

	EXPECT_EQ(0, call(&run_subcommand, "run" SHORT " --format table"));
	EXPECT_EQ(0, call(&run_subcommand, "run" SHORT " --format csv"));
	EXPECT_EQ(0, call(&run_subcommand, "run --help"));
	EXPECT_EQ(0, call(&list_subcommand, "list"));
	EXPECT_TRUE(strstr(tool.out, "new_type"));
}

TEST_HARNESS_MAIN
