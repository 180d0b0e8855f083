# shellcheck shell=dash
# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#
# Sourced by the guest's init: how a guest under QEMU reaches its host.

load_drivers() {
	while read -r driver; do
		insmod "/drivers/$driver"
	done </drivers/order
}

mount_share() {
	mkdir -p "/$1"
	mount -t 9p -o ro,trans=virtio,version=9p2000.L,cache=loose,msize=512000 "$1" "/$1"
}

mount_host() {
	local lower=/host

	mount_share host
	# The host's programs cannot run here, so others cover them.
	if [ "$(uname -m)" = aarch64 ]; then
		mount_share userland
		lower=/userland:$lower
	fi
	mkdir /changes
	mount -t tmpfs tmpfs /changes
	mkdir /changes/upper /changes/work
	mount -t overlay -o lowerdir=$lower,upperdir=/changes/upper,workdir=/changes/work overlay /root
}

complete_root() {
	mount -t debugfs debugfs /root/sys/kernel/debug
	mount -t tracefs tracefs /root/sys/kernel/tracing
}

start_cpus() {
	local online

	for online in /root/sys/devices/system/cpu/cpu*/online; do
		[ ! -e "$online" ] || echo 1 >"$online"
	done
}

# Prints the device of the named virtio port. Ports appear some time after their driver loads.
port() {
	local name

	until name=$(grep -lsx "$1" /root/sys/class/virtio-ports/*/name); do
		sleep 0.02
	done
	name=${name%/name}
	echo "/dev/${name##*/}"
}

# The host ends such a guest at once.
pass_on_interrupt() {
	:
}
