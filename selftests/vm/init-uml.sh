# shellcheck shell=dash
# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#
# Sourced by the guest's init: how the uml guest reaches its host.
#
# shellcheck disable=SC2154 # /settings sets host_cpus, results and work

# shellcheck source=/dev/null
. /settings

load_drivers() {
	insmod /drivers/uml_pin.ko "host_cpus=$host_cpus"
}

mount_host() {
	mkdir /host /ports
	mount -t hostfs -o ro hostfs /root
	mount -t hostfs hostfs /host
	mount --bind "/host$work" /ports
}

# The results come last, since they may be below something that the guest has covered.
complete_root() {
	local system=/root/sys/devices/system

	mount --bind $system/clocksource /system/clocksource
	mount --rbind /system $system
	mount --bind /cpuinfo /root/proc/cpuinfo
	[ ! -d /root/boot ] || mount --bind /boot /root/boot

	mkdir -p "/root$results"
	mount --bind "/host$results" "/root$results"
	umount /host
}

# They all run from the boot on.
start_cpus() {
	:
}

port() {
	echo "/ports/$1"
}

# The host writes a line to this terminal at Ctrl-C, so that a sweep can save what it has.
pass_on_interrupt() {
	# shellcheck disable=SC2046 # a list of numbers
	(read -r _ </dev/tty1 && kill -INT $(cat "$1/cgroup.procs") &) 2>/dev/null
}
