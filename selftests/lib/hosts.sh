# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#
# Sourced by tests: the /proc and /sys of a made-up host, for LWSCALE_SYSROOT.

# cpu_mask CPU...: as /sys gives it, for up to 128 CPUs.
cpu_mask() {
	local words=(0 0 0 0) cpu

	for cpu; do
		((words[3 - cpu / 32] |= 1 << cpu % 32))
	done
	printf '%08x,%08x,%08x,%08x\n' "${words[@]}"
}

# make_host DIRECTORY SOCKETS CORES THREADS: each socket is a node. As on most x86 machines, every
# core's first thread is numbered before any second one.
make_host() {
	local system=$1/sys/devices/system cores=$(($2 * $3)) cpu dir socket siblings
	local -a in_socket=() in_core=()

	for ((cpu = 0; cpu < cores * $4; cpu++)); do
		in_socket[cpu % cores / $3]+=" $cpu"
		in_core[cpu % cores]+=" $cpu"
	done
	mkdir -p "$1/proc"
	# shellcheck disable=SC2086 # lists of numbers
	for ((cpu = 0; cpu < cores * $4; cpu++)); do
		dir=$system/cpu/cpu$cpu socket=$((cpu % cores / $3)) siblings=${in_core[cpu % cores]}
		mkdir -p "$dir"/{topology,cpufreq} "$system/node/node$socket"
		echo "$socket" >"$dir/topology/physical_package_id"
		echo "$((cpu % $3))" >"$dir/topology/core_id"
		tr ' ' , <<<"${siblings# }" >"$dir/topology/thread_siblings_list"
		cpu_mask $siblings | tee "$dir/topology/core_cpus" >"$dir/topology/thread_siblings"
		cpu_mask ${in_socket[socket]} | tee "$dir"/topology/{package_cpus,core_siblings} \
			>"$system/node/node$socket/cpumap"
		echo "Node $socket MemTotal: 1048576 kB" >"$system/node/node$socket/meminfo"
		echo powersave >"$dir/cpufreq/scaling_governor"
		printf 'processor\t: %d\nmodel name\t: Made-up CPU\napicid\t\t: %d\n\n' $cpu $cpu >>"$1/proc/cpuinfo"
	done
}
