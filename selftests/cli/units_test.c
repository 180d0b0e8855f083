// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* How the command reads and writes numbers, names and parameters. */
#include <kselftest_harness.h>

#include "userspace/cli/catalog/catalog.h"
#include "userspace/cli/system/system.h"

TEST(good_quantities)
{
	static const struct {
		enum quantity quantity;
		const char *text;
		uint64_t value;
	} cases[] = {
		{ QUANTITY_COUNT, "010", 10 },
		{ QUANTITY_COUNT, "18446744073709551615", UINT64_MAX },
		{ QUANTITY_TIME, "0", 0 },
		{ QUANTITY_TIME, "0.0", 0 },
		{ QUANTITY_TIME, "200ns", 200 },
		{ QUANTITY_TIME, "1 us", 1000 },
		{ QUANTITY_TIME, "1.5µs", 1500 },
		{ QUANTITY_TIME, "2μs", 2000 },
		{ QUANTITY_TIME, ".25s", 250000000 },
		{ QUANTITY_TIME, "0.100000000000000000000000s", 100000000 },
		{ QUANTITY_TIME, "1.5min", 90 * NS_PER_SEC },
		{ QUANTITY_TIME, "1h", 3600 * NS_PER_SEC },
		{ QUANTITY_BYTES, "64", 64 },
		{ QUANTITY_BYTES, "8kB", 8192 },
		{ QUANTITY_BYTES, "0.5 MiB", 524288 },
		{ QUANTITY_BYTES, "8GB", 8ULL << 30 },
		{ QUANTITY_PERCENT, "1", 10000 },
		{ QUANTITY_PERCENT, "0.07%", 700 },
		{ QUANTITY_DECIMAL, "0.99", 990000 },
		{ QUANTITY_CHANCE, "0.001", 1000000 },
		{ QUANTITY_CHANCE, "0.1%", 1000000 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		uint64_t value = 12345;

		EXPECT_EQ(NULL, lws_quantity_parse(cases[i].quantity,
						   cases[i].text, &value));
		EXPECT_EQ(cases[i].value, value);
	}
}

TEST(bad_quantities)
{
	static const struct {
		enum quantity quantity;
		const char *text, *words;
	} cases[] = {
		{ QUANTITY_COUNT, "", "whole number" },
		{ QUANTITY_COUNT, ".", "whole number" },
		{ QUANTITY_COUNT, "1.5", "whole number" },
		{ QUANTITY_COUNT, "0x10", "whole number" },
		{ QUANTITY_COUNT, "1e3", "whole number" },
		{ QUANTITY_COUNT, "1 2", "whole number" },
		{ QUANTITY_COUNT, "-1", "negative" },
		{ QUANTITY_COUNT, "18446744073709551616", "too large" },
		{ QUANTITY_TIME, "5", "unit" },
		{ QUANTITY_TIME, "0.5", "unit" },
		{ QUANTITY_TIME, "0.0.0", "unit" },
		{ QUANTITY_TIME, "0x", "unit" },
		{ QUANTITY_TIME, "ms", "unit" },
		{ QUANTITY_TIME, "1m", "unit" },
		{ QUANTITY_TIME, "1s1", "unit" },
		{ QUANTITY_TIME, "1,5s", "unit" },
		{ QUANTITY_TIME, "0.5ns", "nanoseconds" },
		{ QUANTITY_TIME, "5124096h", "too large" },
		{ QUANTITY_TIME, "18446744073.709551616s", "too large" },
		{ QUANTITY_BYTES, "1ms", "size" },
		{ QUANTITY_PERCENT, "0.00001", "finer" },
		{ QUANTITY_DECIMAL, "nan", "number" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		const char *error;
		uint64_t value;

		error = lws_quantity_parse(cases[i].quantity, cases[i].text,
					   &value);
		ASSERT_NE(NULL, error);
		EXPECT_NE(NULL, strstr(error, cases[i].words));
	}
}

TEST(what_is_written_reads_back)
{
	srandom(1);
	for (int i = 0; i < 60000; i++) {
		enum quantity quantity = i % (QUANTITY_CHANCE + 1);
		uint64_t value = random() >> random() % 31, read = 0;

		while (random() % 3)
			value *= random() % 2 ? 1000 : 1024;
		ASSERT_EQ(NULL,
			  lws_quantity_parse(quantity,
					     quantity_format(quantity, value).s,
					     &read));
		ASSERT_EQ(value, read);
	}
}

TEST(rounding_keeps_three_digits)
{
	struct text texts[] = { round_rate(999.4),    round_rate(999.6),
				round_rate(12345678), round_rate(0.5),
				round_time(20),	      round_time(9996) };
	static const char *const expected[] = { "999",	"1.00k", "12.3M",
						"0.50", "20ns",	 "10.0us" };

	for (size_t i = 0; i < ARRAY_SIZE(texts); i++)
		EXPECT_STREQ(expected[i], texts[i].s);
}

TEST(rounding_takes_what_no_int_can_hold)
{
	struct text text = round_time(-1e10);

	EXPECT_STREQ("-10000000000ns", text.s);
}

TEST(text_is_cut_between_characters)
{
	static const size_t lengths[] = { 63, 61, 62, 63, 63 };

	for (int i = 0; i < ARRAY_SIZE(lengths); i++) {
		struct text text = text_printf("%*s\xe2\x82\xac", 60 + i, "");

		EXPECT_EQ(lengths[i], strlen(text.s));
	}
}

TEST(parameters_by_type)
{
	static const struct {
		enum lwscale_param_type type;
		const char *text, *key, *json;
	} cases[] = {
		{ LWSCALE_PARAM_COUNT, "16", "a_b", "16" },
		{ LWSCALE_PARAM_NS, "2us", "a_b_ns", "2000" },
		{ LWSCALE_PARAM_BYTES, "8kB", "a_b", "8192" },
		{ LWSCALE_PARAM_PERCENT, "1%", "a_b", "1" },
		{ LWSCALE_PARAM_PERCENT, "0.5%", "a_b", "0.5" },
		{ LWSCALE_PARAM_CHOICE, "on", "a_b", "\"on\"" },
		{ LWSCALE_PARAM_ZIPF, "1.25", "a_b", "1.25" },
		{ LWSCALE_PARAM_STALL, "25%:3us", "a_b",
		  "{\"probability\": 0.25, \"time_ns\": 3000}" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct lwscale_describe param = { .type = cases[i].type,
						  .max = NS_PER_SEC,
						  .name = "a-b",
						  .choices = "off|on" };
		uint64_t value;
		char *error = param_parse(NULL, &param, cases[i].text, &value);
		struct text text = param_format(NULL, &param, value);
		struct text key = param_key(&param);

		EXPECT_EQ(NULL, error);
		EXPECT_STREQ(cases[i].text, text.s);
		EXPECT_STREQ(cases[i].key, key.s);
		EXPECT_STREQ(cases[i].json,
			     json_dumps(param_json(NULL, &param, value),
					JSON_ENCODE_ANY));
	}
}

TEST(nearest_name)
{
	struct names names = names_split("tas, lw-tas ,lw-cas,lw-xadd", ',');

	EXPECT_EQ(1, names_find(&names, "lw-tas"));
	EXPECT_EQ(2, names_nearest(&names, "lw-csa"));
	EXPECT_EQ(2, names_nearest(&names, "LW_CAS"));
	EXPECT_EQ(3, names_nearest(&names, "xadd"));
	EXPECT_EQ(-1, names_nearest(&names, "semaphore"));
}

TEST(shell_quoting)
{
	EXPECT_STREQ("--lock=a,b", shell_quote("--lock=a,b"));
	EXPECT_STREQ("''", shell_quote(""));
	EXPECT_STREQ("'1 µs'", shell_quote("1 µs"));
	EXPECT_STREQ("'it'\\''s $x'", shell_quote("it's $x"));
	EXPECT_STREQ("$'a\\377\\012'", shell_quote("a\xff\n"));
}

TEST(preemption_comes_from_the_best_source)
{
	const char *config =
		"CONFIG_PREEMPT_BUILD=y\nCONFIG_PREEMPT_VOLUNTARY=y";
	const char *dynamic = "#1 SMP PREEMPT_DYNAMIC Debian";
	const char *cmdline = "ro preempt=full";

	EXPECT_STREQ("none", preemption_model("(none) full ", cmdline, config,
					      dynamic));
	EXPECT_STREQ("full", preemption_model(NULL, cmdline, config, dynamic));
	EXPECT_STREQ("voluntary",
		     preemption_model(NULL, "ro", config, dynamic));
	EXPECT_STREQ("voluntary",
		     preemption_model(NULL, cmdline, config, "#1 SMP"));
	EXPECT_STREQ("rt",
		     preemption_model(NULL, NULL, NULL, "#1 PREEMPT_RT x"));
	EXPECT_EQ(NULL, preemption_model(NULL, "ro", NULL, dynamic));
}

TEST_HARNESS_MAIN
