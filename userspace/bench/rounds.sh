# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#
# Sourced by targets. A section states points and their targets, and then plays rounds. A round runs
# once each lock that a target names, point by point, and each round starts with the next lock.
# The lock "postgres" is the server's own.
#
# shellcheck disable=SC2154 # targets sets bench, build, cpus, timing and what the options override

points=()
targets=()
declare -A point_locks point_options point_duration

# on BACKEND DURATION [OPTION...]: how the points that follow are run.
on() {
	duration=${given_duration:-$2}
	[[ $1 == sim ]] && duration=${given_sim_duration:-$2}
	options="--backend $1 ${*:3}"
}

# at OPTION...: the point that the targets which follow are about.
at() {
	point=$*
	[[ -v point_locks[$point] ]] || points+=("$point")
	point_locks[$point]+=''
	point_options[$point]=$options
	point_duration[$point]=$duration
}

enter() {
	local name

	for name; do
		[[ "${point_locks[$point]} " == *" $name "* ]] || point_locks[$point]+=" $name"
	done
}

# add_target LOCK MEMBER [LEAST [MOST]]: see judge. A bound that is empty does not apply.
add_target() {
	enter "$1"
	targets+=("{\"point\": \"$point\", \"lock\": \"$1\", $2, \"least\": ${3:-null}, \"most\": ${4:-null}}")
}

# want_ratio LOCK OTHER,... [LEAST [MOST]]
want_ratio() {
	add_target "$1" "\"against\": [\"${2//,/\", \"}\"]" "${@:3}"
	# shellcheck disable=SC2086 # a list of names
	enter ${2//,/ }
}

# want_figure LOCK FIGURE LEAST [MOST]
want_figure() {
	add_target "$1" "\"figure\": \"$2\"" "${@:3}"
}

# want_no_dip LOCK POINT POINT LEAST
want_no_dip() {
	add_target "$1" "\"neighbours\": [\"$2\", \"$3\"]" "$4"
}

# In a session of its own, it outlives whatever kills this process group, and then cleans up.
start_postgres() {
	coproc postgres { exec setsid "$bench/postgres/session" "$build/bench/lwlock_loop.so"; }
	session=$!
	echo "SELECT 'PostgreSQL ' || current_setting('server_version');" >&"${postgres[1]}"
	read -r version <&"${postgres[0]}" || exit
	echo "postgres is the LWLock of $version"
}

stop_postgres() {
	[[ ${session:-} ]] || return 0
	trap '' HUP INT TERM
	kill "$session" 2>/dev/null || true
	wait "$session" || true
}

# run_postgres POINT ROUND: prints as much of a result of lwscale's as the samples need.
run_postgres() {
	local workers writes run

	read -r _ workers _ writes <<<"$1"
	[[ -v postgres[1] ]] || die "the PostgreSQL session has ended"
	echo "SELECT lwlock_loop(('{$cpus}'::int[])[1:$workers], $writes, ${point_duration[$1]%ms}, $2);" \
		>&"${postgres[1]}"
	read -r run <&"${postgres[0]}" || exit
	echo "{\"results\": [{\"lock\": \"postgres\", \"timing\": \"$timing\", \"runs\": [$run]}]}"
}

# run_once POINT ROUND LOCK
run_once() {
	echo "{\"point\": \"$1\", \"round\": $2, \"output\":"
	if [[ $3 == postgres ]]; then
		run_postgres "$1" "$2"
	else
		# shellcheck disable=SC2086 # lists of options
		"$build/bin/lwscale" run $1 ${point_options[$1]} ${point_duration[$1]:+--duration ${point_duration[$1]}} \
			--lock "$3" --seed "$2" --repeat 1 --format json </dev/null || die "$3 failed at $1"
	fi
	echo "}"
}

# A writer that never had to wait has no waits, and then its acquisitions stand for them.
to_samples() {
	jq -c '{point, round} + (.output.results[0] | {
		lock, timing, min_share,
		marked: (.disturbed | length > 0),
		rate: (.runs[0] | .ops / .elapsed_ns * 1e9),
		writer_wait_us: (.wait_ns.exclusive.p999 // .acquire_ns.exclusive.p999 | if . then . / 1000 else . end)
	})' "$1"
}

# play ROUNDS: measures and judges what has been stated, and leaves the figures in bench/SECTION.json.
play() {
	local file=$build/bench/$section.json round locks i

	[[ ${session:-} || "${point_locks[*]} " != *" postgres "* ]] || start_postgres
	for ((round = 1; round <= ${given_rounds:-$1}; round++)); do
		for point in "${points[@]}"; do
			read -ra locks <<<"${point_locks[$point]}"
			for i in "${!locks[@]}"; do
				run_once "$point" "$round" "${locks[(i + round - 1) % ${#locks[@]}]}"
			done
		done
	done >"$file.raw"
	printf '%s\n' "${targets[@]}" >"$file"
	to_samples "$file.raw" >>"$file"
	rm "$file.raw"
	"$bench/judge" "$file" || missed+=("$section")
	points=() targets=() point_locks=()
}
