# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#
# Sourced by selftests/vm/run: how to start the uml guest, which is an ordinary program.
#
# shellcheck disable=SC2034,SC2154 # the two share the options, kernel_dir and work

max_cpus=64
elsewhere="use a QEMU guest, or lwscale run --backend native"

list_own_cpus() {
	local range

	for range in $(LC_ALL=C taskset -cp $$ | sed 's/.*: //; s/,/ /g'); do
		seq "${range%-*}" "${range#*-}"
	done
}

check_options() {
	[[ ! $threads$numa ]] ||
		die_usage "the uml guest has this machine's cores and sockets; choose among them with taskset"
	[[ ! $emulation ]] || die_usage "--one-thread is for QEMU; the uml guest emulates no CPU"

	mapfile -t own_cpus < <(list_own_cpus)
	: "${cpus:=$((${#own_cpus[@]} < max_cpus ? ${#own_cpus[@]} : max_cpus))}" "${timeout:=0}"
	((cpus <= ${#own_cpus[@]})) ||
		die_usage "--cpus $cpus: each CPU of the uml guest needs one of this process's, which has" \
			"${#own_cpus[@]}; ask for fewer, or use a QEMU guest"
	((cpus <= max_cpus)) || die_usage "--cpus $cpus: User-mode Linux has at most $max_cpus"
	((memory >= 64)) || die_usage "--memory $memory: the uml guest needs at least 64 MiB"

	results=$(realpath -m -- "${results:-$top/build/results}")
	[[ $results != / ]] || die_usage "--results /: name a directory below it"
	if ! mkdir -p "$results" || [[ ! -w $results ]]; then
		die_usage "cannot write to $results; give --results another directory"
	fi
	environment+=("LWSCALE_RESULTS=$results" TMPDIR=/dev/shm)
}

# The guest's memory is a file, which it maps and runs. Prints why a directory cannot hold that.
find_memory_fault() {
	local free

	if [[ ! -d $1 || ! -w $1 ]]; then
		echo "is not a writable directory"
	elif [[ ,$(findmnt -no OPTIONS -T "$1" | tail -n 1), == *,noexec,* ]]; then
		echo "is mounted noexec"
	else
		free=$(df -BM --output=avail "$1" | tr -dc 0-9)
		((free >= memory)) || echo "has only $free MiB free"
	fi
}

choose_memory_dir() {
	local candidates=(/dev/shm /tmp) faults='' fault

	[[ ! ${TMPDIR:-} ]] || candidates=("$TMPDIR")
	for memory_dir in "${candidates[@]}"; do
		memory_dir=$(realpath -m -- "$memory_dir")
		fault=$(find_memory_fault "$memory_dir")
		[[ $fault ]] || return 0
		faults+="${faults:+, and }$memory_dir $fault"
	done
	fail "the uml guest keeps its $memory MiB of memory in a temporary file, but $faults;" \
		"set TMPDIR to a directory that has the room and allows programs, or lower --memory"
}

refuse_without_seccomp() {
	fail "the uml guest needs seccomp filters for more than one CPU, and this machine $1;" \
		"use Linux 5.9 or later, outside any sandbox that forbids them, or give --cpus 1"
}

# Before the kernel is built, which takes minutes.
check_host() {
	[[ $(uname -m) == x86_64 ]] ||
		fail "User-mode Linux runs only on x86-64, and this is $(uname -m); $elsewhere"
	((cpus == 1)) || grep -q '^Seccomp:' /proc/self/status || refuse_without_seccomp "has none"
	choose_memory_dir
}

add_files() {
	local host_cpus

	host_cpus=$("$top/selftests/vm/host-topology" "$1" "$cpus" "${own_cpus[@]}") ||
		fail "cannot read this machine's topology; mount /proc and /sys"
	cp "$top/selftests/vm/init-uml.sh" "$1/machine"
	install -D -m 644 "$kernel_dir/headers/.config" "$1/boot/config-$(<"$kernel_dir/release")"
	printf '%s\n' "host_cpus=$host_cpus" "results=$(quote "$results")" "work=$(quote "$work")" \
		>"$1/settings"
	mkfifo "$work/interrupt"
}

# Stands between the guest and SIGTERM, on which that would oops. The command gets SIGINT instead, and
# a moment in which to save what it has.
supervise() {
	trap 'echo >&4; timeout 5 tail -f -s 0.05 --pid $! /dev/null; exit' TERM
	"$@" &
	wait $!
}

# The guest leaves our session, so each process of this chain must die with its parent. Its own
# processes do. HOME is where it would make a directory of its own.
exec_guest() {
	local parameters tied=(setpriv --pdeathsig KILL)

	read -ra parameters <<<"${append[*]}"
	cd "$work" || exit
	exec env -i HOME=. TMPDIR="$memory_dir" PATH="$PATH" "${tied[@]}" setsid \
		timeout --foreground "$timeout" "${tied[@]}" bash -c "$(declare -f supervise); supervise \"\$@\"" bash \
		"${tied[@]}" "$kernel_dir/image" "ncpus=$cpus" "mem=${memory}M" seccomp=auto initrd=initramfs.cpio \
		con=null con0=null,fd:3 con1=fd:4,null loglevel=5 oops=panic "${parameters[@]}" \
		3>>console 4<>interrupt
}

# As at a terminal, the command gets SIGINT, and a moment in which to save what it has.
interrupt_guest() {
	echo 1<>"$work/interrupt"
	timeout --foreground 5 tail -f -s 0.05 --pid "$stdout_relay" /dev/null || true
	exit 130
}

explain_failure() {
	local log=$work/monitor.log

	if grep -q 'SMP is not supported with PTRACE' "$log"; then
		refuse_without_seccomp "refused one"
	elif grep -qE 'check_(ptrace|sysemu)|stop_ptraced_child' "$log"; then
		fail "the uml guest needs seccomp filters or ptrace, and this machine refused both;" \
			"leave the sandbox or container that forbids them, or $elsewhere"
	fi
	cat "$log" >&2
	show_console
	fail "the uml guest failed with status $guest_status; its messages are above"
}
