# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#
# Sourced by demo and measure, on the host and in their guests, to say what they are doing.

explain() {
	echo
	printf '# %s\n' "$@"
}

show() {
	echo "\$ $*"
	"$@"
}

show_totals() {
	explain "The module keeps totals for each lock since it was loaded."
	show lwscale stats
	explain "Each total is also a file in /sys."
	show cat /sys/kernel/lwscale/locks/lw-xadd/acquired_shared
}

# show_in_guest KERNEL FUNCTION ARGUMENT...: calls a function of the caller's in that guest.
# shellcheck disable=SC2154 # common.sh sets top
show_in_guest() {
	"$top/selftests/vm/run" --kernel "$1" -- \
		bash -ec "$(declare -f explain show show_totals "$2"); \"\$@\"" bash "${@:2}"
}
