// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* There is one version number, wherever one looks. */
#include <kselftest_harness.h>

#include "lib/command.h"
#include "lib/runs.h"

TEST(the_tool_sysfs_and_a_result_agree)
{
	struct command command;
	json_t *json;

	if (!have_device())
		SKIP(return, "needs /dev/lwscale");
	command_run(&command, "lwscale --version");
	EXPECT_STREQ("lwscale " LWSCALE_VERSION "\n", command.out);
	command_run(&command, "cat /sys/module/lwscale/version");
	EXPECT_STREQ(LWSCALE_VERSION "\n", command.out);

	ASSERT_EQ(0, command_run(&command, QUICK_RUN "--format json"));
	EXPECT_FALSE(strstr(command.err, "version"));
	json = json_loads(command.out, 0, NULL);
	EXPECT_STREQ(LWSCALE_VERSION,
		     json_string_at(json, "environment.version"));
	EXPECT_STREQ(LWSCALE_VERSION,
		     json_string_at(json, "environment.module_version"));
}

TEST(modinfo_agrees)
{
	struct command command;

	if (!getenv("LWSCALE_MODULE"))
		SKIP(return, "needs a guest, which knows the module's file");
	/* An arm64 guest cannot run the host's modinfo, so read what it does. */
	if (command_run(&command, "modinfo --version"))
		command_run(
			&command,
			"tr '\\0' '\\n' <\"$LWSCALE_MODULE\" | sed -n 's/^version=//p'");
	else
		command_run(&command, "modinfo -F version \"$LWSCALE_MODULE\"");
	EXPECT_STREQ(LWSCALE_VERSION "\n", command.out);
}

TEST_HARNESS_MAIN
