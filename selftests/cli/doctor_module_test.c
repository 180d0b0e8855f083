// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* lwscale doctor, on a real kernel that has the module. */
#include <kselftest_harness.h>

#include "lib/command.h"
#include "uapi/lwscale.h"

TEST(finds_the_loaded_module)
{
	json_t *json = command_json("lwscale doctor --format json");

	ASSERT_NE(NULL, json);
	EXPECT_STREQ("module", json_string_at(json, "checks.0.check"));
	EXPECT_STREQ("ok", json_string_at(json, "checks.0.status"));
	EXPECT_STREQ("ok", json_string_at(json, "checks.1.status"));
	EXPECT_STREQ(LWSCALE_VERSION,
		     json_string_at(json, "environment.module_version"));
	EXPECT_TRUE(json_is_string(json_at(json, "environment.clocksource")));
}

TEST(is_blocked_without_root)
{
	struct command command;

	EXPECT_EQ(1, command_run(&command,
				 "setpriv --reuid 65534 lwscale doctor"));
	EXPECT_NE(NULL,
		  strstr(command.out, "no permission to open /dev/lwscale"));
}

TEST_HARNESS_MAIN
