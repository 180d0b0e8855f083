// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The shipped machines, and reading machine files. */
#include <kselftest_harness.h>
#include <sys/stat.h>

#include "lib/machines.h"
#include "userspace/cli/base/base.h"
#include "userspace/common/embedded.h"

#define BASED "[machine]\nbase = xeon-4s-64\n"

TEST(shipped_machines_have_their_shapes)
{
	static const char *const shapes[][2] = {
		{ "epyc-2s-192", "2x6x8x2 " },	{ "graviton3-64", "1x1x64x1 " },
		{ "power7-64", "2x1x8x4 " },	{ "xeon-2s-72", "2x1x18x2 " },
		{ "xeon-4s-144", "4x1x18x2 " }, { "xeon-4s-32", "4x1x8x1 " },
		{ "xeon-4s-64", "4x1x8x2 " },
	};

	for (size_t i = 0; i < ARRAY_SIZE(shapes); i++) {
		EXPECT_STREQ(shapes[i][0], lwscale_machine_name(i));
		EXPECT_STARTS(shapes[i][1], load(shapes[i][0]));
		EXPECT_STREQ(shapes[i][0], model.shape.name);
		EXPECT_EQ(!strcmp(shapes[i][0], "power7-64"), model.llsc);
	}
	EXPECT_EQ(NULL, lwscale_machine_name(ARRAY_SIZE(shapes)));
	EXPECT_EQ(NULL, lwscale_machine_name(-1));
}

TEST(each_shipped_figure_has_a_source)
{
	for (const struct embedded_file *file = lws_shipped_machines;
	     file->name; file++) {
		char *text = strdup(file->text), *rest = text, *line;

		while ((line = strsep(&rest, "\n"))) {
			const char *source = strchr(line, ';');

			if (strchr(";[", *line) || !strncmp(line, "title", 5) ||
			    !strncmp(line, "base", 4))
				continue;
			EXPECT_TRUE(source && strlen(source) > 4)
			TH_LOG("%s: %s", file->name, line);
		}
		free(text);
	}
}

TEST_F(files, each_key_has_its_field)
{
	ASSERT_STREQ(
		"2x3x5x7 1.5 2 3 4000",
		load_text(
			"m.ini",
			"[machine]\ntitle = A box\nsockets = 2\nclusters = 3\ncores = 5\nthreads = 7\n"
			"sibling = 1.5ns\ncluster = 2ns\nsocket = 3ns\nremote = 4us\nmemory = 5ns\n"
			"tenure = 6ns\noverlap = 7.5\nhit = .25ns\natomic = 9ns\npause = 10ns\n"
			"clock = 11ns\nllsc = yes\nsmt-speedup = 1.25\nslice = 2ms\nmin-slice = 0.5ms\n"
			"context-switch = 12us\nwake-call = 0\nwake-latency = 1e3ns\n"));
	EXPECT_STREQ("m.ini", model.shape.name);
	EXPECT_STREQ("A box", model.shape.help);
	EXPECT_EQ(64, model.line_bytes);
	EXPECT_TRUE(model.memory == 5 && model.tenure == 6);
	EXPECT_TRUE(model.overlap == 7.5 && model.hit == 0.25);
	EXPECT_TRUE(model.atomic == 9 && model.pause == 10);
	EXPECT_TRUE(model.clock == 11 && model.llsc);
	EXPECT_TRUE(model.smt_speedup == 1.25 && model.slice == 2e6);
	EXPECT_TRUE(model.min_slice == 5e5 && model.context_switch == 12000);
	EXPECT_TRUE(model.wake_call == 0 && model.wake_latency == 1000);
	/* That file is one of 0.1, which had none of these keys. */
	EXPECT_TRUE(model.occupancy == 0.85 && model.idle_exit == 0);
	EXPECT_EQ(NULL, memchr(model.offline, true, sizeof(model.offline)));

	EXPECT_STARTS(
		"4x",
		load_text(
			"m", BASED
			"occupancy = 1.5\nidle-exit = 2us\noffline = 1, 3 - 4"));
	EXPECT_TRUE(model.occupancy == 1.5 && model.idle_exit == 2000);
	EXPECT_EQ(0,
		  memcmp(model.offline, (bool[8]){ [1] = 1, [3] = 1, 1 }, 8));
}

TEST_F(files, a_line_has_64_bytes_unless_it_has_128)
{
	EXPECT_STARTS("4x", load_text("m", BASED));
	EXPECT_EQ(64, model.line_bytes);
	EXPECT_STARTS("4x", load_text("m", BASED "Line size = 128 bytes"));
	EXPECT_EQ(128, model.line_bytes);
	EXPECT_STARTS("2x", load_text("m", "[machine]\nbase = power7-64"));
	EXPECT_EQ(128, model.line_bytes);
	EXPECT_STARTS("m:3: 'line-size' takes 64 or 128 bytes, not '96'",
		      load_text("m", BASED "line-size = 96"));
	EXPECT_STARTS("m:3: 'line-size' takes 64 or 128 bytes, not '64kB'",
		      load_text("m", BASED "line-size = 64kB"));
}

TEST_F(files, a_base_is_overridden_wherever_it_stands)
{
	struct machine_model base;

	ASSERT_EQ(0, lws_machine_load("power7-64", NULL, &base));
	EXPECT_STARTS("2x1x3x4 ",
		      load_text("m", "[machine]\ncores=3\nbase=power7-64"));
	EXPECT_TRUE(model.llsc && model.slice == base.slice);
	EXPECT_STREQ("based on power7-64", model.shape.help);
}

TEST_F(files, a_matrix_is_found_beside_the_file)
{
	ASSERT_EQ(0, mkdir("in", 0700));
	load_text("in/a.csv", ",\n5,\n");
	EXPECT_STARTS("3x1x1x2 5 ",
		      load_text("in/m", "[machine]\nbase=a.csv\nsockets=3"));
	EXPECT_STREQ("m", model.shape.name);
	load_text("in/a.csv", ",\nx,\n");
	EXPECT_STARTS("in/m:2: in/a.csv:2: column 1 has 'x'", load("in/m"));
}

TEST_F(files, as_people_save_them)
{
	static const char wide[] = "\xff\xfe[\0m\0a\0c\0h\0i\0n\0e\0]\0\n\0"
				   "\x3d\xd8\0\xde=\0";
	static const char *const lines[] = {
		"  Wake_Call : 1.5 US # c\r\n",
		"wake-call = \"1,5us\" ; c\r",
		"wake-call=1.5\xc2\xa0\xc2\xb5s",
		"wake call = 1.5\xc2\xb5s\n\n",
	};

	for (size_t i = 0; i < ARRAY_SIZE(lines); i++) {
		EXPECT_STARTS(
			"4x",
			load_text(
				"m",
				"\xef\xbb\xbf[ Machine ] ; c\r\n#%0999d\nbase=XEON-4s-64\r%s",
				0, lines[i]));
		EXPECT_TRUE(model.wake_call == 1500);
	}
	load_text("m", BASED "title = Rack #2 \U0001f600 ; c");
	EXPECT_STREQ("Rack #2 \U0001f600", model.shape.help);
	load_text("m", BASED "title = \"a ; b\" ; c");
	EXPECT_STREQ("a ; b", model.shape.help);
	EXPECT_STARTS("m:3: this is not UTF-8; convert it with 'iconv",
		      load_text("m", BASED "wake call = 1.5\xb5s"));
	EXPECT_STARTS("m:1: this is not UTF-8",
		      load_bytes("m", wide, sizeof(wide) - 1));
}

TEST_F(files, mistakes_have_a_line)
{
	static const char *const cases[][2] = {
		{ "", "m:1: there is no [machine]" },
		{ "cores = 1", "m:1: 'cores' is in no section" },
		{ ",,\n1,,", "m:1: this is not a machine file; a matrix" },
		{ "[box]", "m:1: the only heading is [machine]" },
		{ "[machine", "m:1: expected a heading such as [machine]" },
		{ "\n[machine]\ntitle = a",
		  "m:2: add a line such as base = xeon-4s-64, or else set sockets, clusters" },
		{ "[machine]\nbase = m",
		  "m:2: 'm' cannot be a base, since it is neither a matrix" },
		{ "[machine]\nbase = no.csv",
		  "m:2: cannot read no.csv: No such" },
		{ BASED "[machine]",
		  "m:3: line 1 has a section of the same name" },
		{ BASED "words", "m:3: expected KEY = VALUE" },
		{ BASED "\033[2J", "m:3: this is not text" },
		{ BASED "core = 1",
		  "m:3: unknown key 'core'; use base, title" },
		{ BASED "Base = a", "m:3: 'base' was already set on line 2" },
		{ BASED "hit = ; c", "m:3: 'hit' needs a value" },
		{ BASED "hit = 1", "m:3: 'hit' takes a time in ns, us or ms" },
		{ BASED "hit = -1ns", "m:3: 'hit' takes a time" },
		{ BASED "hit = 1,000ns", "m:3: 'hit' takes a time" },
		{ BASED "hit = 0ns", "m:3: 'hit' must be from 0.01ns to 1ms" },
		{ BASED "atomic = 0", "m:3: 'atomic' must be from" },
		{ BASED "pause = 0", "m:3: 'pause' must be from" },
		{ BASED "clock = 0", "m:3: 'clock' must be from" },
		{ BASED "slice = 0", "m:3: 'slice' must be from" },
		{ BASED "remote = 1e999ns", "m:3: 'remote' must be from" },
		{ BASED "cores = 0",
		  "m:3: 'cores' takes a whole number from 1" },
		{ BASED "cores = 1.5", "m:3: 'cores' takes a whole number" },
		{ BASED "overlap = nan", "m:3: 'overlap' takes a number" },
		{ BASED "llsc = maybe", "m:3: 'llsc' takes yes or no" },
		{ "[machine]\nbase = xeon", "m:2: unknown machine 'xeon'" },
		{ "<?xml", "m: only the command reads hwloc's XML" },
		{ BASED "occupancy = 0", "m:3: 'occupancy' takes a number" },
		{ BASED "offline = 3-1", "m:3: 'offline' takes CPU numbers" },
		{ BASED "offline = 1 2", "m:3: 'offline' takes CPU numbers" },
		{ BASED "offline = -1", "m:3: 'offline' takes CPU numbers" },
		{ BASED "offline = 64",
		  "m:1: CPU 64 is offline, but the shape has only 64" },
		{ BASED "offline = 0-63", "m:1: all its CPUs are offline" },
		{ BASED "cores = 513",
		  "m:1: sockets x clusters x cores x threads is 4104 CPUs" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		EXPECT_STARTS(cases[i][1], load_text("m", "%s", cases[i][0]));
	EXPECT_STARTS("m:3: the title is too long",
		      load_text("m", BASED "title = %0160d", 0));
	EXPECT_STARTS("m has over 1 MiB",
		      load_text("m", BASED "%*s", 1 << 20, ""));
}

TEST_F(files, that_are_not_there)
{
	EXPECT_EQ(-ENOENT, lws_machine_load("xeon", NULL, &model));
	EXPECT_STARTS("unknown machine 'xeon'", lwscale_error());
	for (unsigned int i = 0; lwscale_machine_name(i); i++)
		EXPECT_NE(NULL,
			  strstr(lwscale_error(), lwscale_machine_name(i)));
	EXPECT_EQ(-ENOENT, lws_machine_load("no.ini", NULL, &model));
	EXPECT_STARTS("cannot read no.ini: No such", lwscale_error());
	EXPECT_EQ(-EISDIR, lws_machine_load(".", NULL, &model));
}

TEST_HARNESS_MAIN
