/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The subcommands, one a file. */
#ifndef LWSCALE_CLI_COMMANDS_H
#define LWSCALE_CLI_COMMANDS_H

#include "userspace/cli/util.h"

/* @argv[0] is the subcommand's name. */
enum status run_command(int argc, char **argv);
enum status stress_command(int argc, char **argv);
enum status study_command(int argc, char **argv);
enum status compare_command(int argc, char **argv);
enum status report_command(int argc, char **argv);
enum status doctor_command(int argc, char **argv);
enum status list_command(int argc, char **argv);
enum status stats_command(int argc, char **argv);

#endif
