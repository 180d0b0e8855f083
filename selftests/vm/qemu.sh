# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#
# Sourced by selftests/vm/run: how to start a guest under QEMU.
#
# shellcheck disable=SC2034,SC2154 # the two share the options, kernel_dir and work

check_options() {
	: "${cpus:=2}" "${threads:=1}" "${numa:=1}" "${timeout:=600}" "${emulation:=multi}"
	[[ ! $results ]] || die_usage "--results is for --kernel uml; other guests keep their writes to themselves"
	((cpus % (numa * threads) == 0)) ||
		die_usage "--cpus must be a multiple of --numa times --threads, $((numa * threads))"
}

check_host() {
	if [[ $kernel == arm64 ]]; then
		emulator="qemu-system-aarch64"
		(require arm64 "$emulator") || exit 125
	else
		emulator="qemu-system-x86_64"
		(require guest "$emulator") || exit 125
	fi
}

add_files() {
	cp "$top/selftests/vm/init-qemu.sh" "$1/machine"
}

# Some virtual machines offer a /dev/kvm that opens and then hangs the guest.
has_kvm() {
	grep -qwE 'vmx|svm' /proc/cpuinfo && (: <>/dev/kvm) 2>/dev/null
}

# These three add to the caller's "options" and "cmdline".
add_topology() {
	local node share=$((memory / numa))

	options+=(-smp "$cpus,sockets=$numa,threads=$threads" -m $((share * numa)))
	((numa > 1)) || return 0
	for ((node = 0; node < numa; node++)); do
		options+=(-object "memory-backend-ram,id=ram$node,size=${share}M")
		options+=(-numa "node,memdev=ram$node,cpus=$((node * cpus / numa))-$(((node + 1) * cpus / numa - 1))")
	done
}

add_arm64_machine() {
	options+=(-M "virt,gic-version=3" -accel "tcg,thread=$emulation" -cpu cortex-a72)
	options+=(-virtfs "local,path=${kernel_dir//,/,,}/root,mount_tag=userland,$share_options")
	cmdline+=" console=ttyAMA0 mitigations=off cryptomgr.notests"
}

add_x86_machine() {
	cmdline+=" console=ttyS0 no_timer_check"
	# The default machine computes its PCI interrupt routes in an ACPI loop, which under the
	# memory checks runs until it times out. This one has a table.
	[[ $kernel != debug ]] || options+=(-M q35)
	if has_kvm; then
		options+=(-accel kvm -cpu host)
	else
		# This model implies a constant TSC, which saves calibrating each CPU in turn.
		options+=(-accel "tcg,thread=$emulation" -cpu "Nehalem,+rdtscp,model-id=QEMU emulated CPU")
		# The emulated TSC is the host's. The clock watchdog would mistake a stalled virtual
		# CPU for drift and fall back to the HPET, which is slow to read.
		cmdline+=" tsc=reliable mitigations=off cryptomgr.notests"
		# QEMU 7.2 can run a stale translation of code that another CPU is patching, which
		# ends in "Oops: int3". Booting patches a lot, so init starts the other CPUs later.
		cmdline+=" maxcpus=1 noreplace-smp"
	fi
}

# Becomes QEMU. Output goes to regular files through ports without ioeventfd, so every write has
# reached the host by the time it returns, and powering off loses nothing.
exec_guest() {
	local cmdline="loglevel=5 oops=panic panic=-1" options=() port
	local share_options=security_model=none,readonly=on,multidevs=remap

	if [[ $kernel == arm64 ]]; then add_arm64_machine; else add_x86_machine; fi
	add_topology
	options+=(-device "virtio-serial-pci,ioeventfd=off")
	for port in stdout stderr status; do
		options+=(-chardev "file,id=$port,path=$port,append=on")
		options+=(-device "virtserialport,chardev=$port,name=$port")
	done

	cd "$work" || exit
	exec setpriv --pdeathsig TERM timeout --foreground --kill-after 5 "$timeout" \
		"$emulator" -nodefaults -no-user-config -no-reboot -display none -nic none \
		-serial file:console "${options[@]}" \
		-virtfs "local,path=/,mount_tag=host,$share_options" \
		-kernel "$kernel_dir/image" -initrd initramfs.cpio -append "$cmdline ${append[*]}"
}

interrupt_guest() {
	exit 130
}

explain_failure() {
	cat "$work/monitor.log" >&2
	fail "QEMU failed with status $guest_status; check --cpus and --memory"
}
