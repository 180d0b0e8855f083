# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#
# Sourced after tap.sh, to check a command's status and output.

explain() {
	printf '%s\n' "$output"
}

# gives STATUS PATTERN COMMAND...: runs of spaces in the output count as one.
gives() {
	output=$("${@:3}" 2>&1 | tr -s ' ')
	# shellcheck disable=SC2053 # it is a pattern
	[[ $? == "$1" && $output == *$2* ]]
}
