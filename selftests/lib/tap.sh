# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#
# Sourced by the test scripts to print TAP. A script ends with finish. The counts are variables, so
# a result must not be reported from a subshell or a pipeline.

tap_count=0
tap_failed=0
tap_planned=0

# plan COUNT: for a script that knows beforehand how many results it has.
plan() {
	echo "1..$1"
	tap_planned=1
}

ok() {
	echo "ok $((++tap_count)) $1"
}

not_ok() {
	echo "not ok $((++tap_count)) $1"
	tap_failed=1
}

# explain STATUS: says why a check failed. A script that knows more defines its own.
explain() {
	echo "status $1"
}

# check DESCRIPTION COMMAND...
check() {
	if "${@:2}"; then
		ok "$1"
	else
		explain $? | sed 's/^/# /'
		not_ok "$1"
	fi
}

# Fails if any result did. As the last command of a script, it gives the exit status.
finish() {
	((tap_planned)) || plan "$tap_count"
	((!tap_failed))
}
