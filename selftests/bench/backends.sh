# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#
# Sourced by run: the sections that set two back ends against each other. Each round runs both, and
# they take turns to go first. The rounds then become the repeats of one result, in which a lock is
# named BACKEND:LOCK, so that `lwscale compare` pairs them and gives the ratios and verdicts.
#
# shellcheck disable=SC2154 # run sets its options' variables, and bench, lwscale, cpus and runner

# alternate ROUNDS FUNCTION A B ARGUMENT...: calls FUNCTION SIDE ROUND ARGUMENT..., which prints a result.
alternate() {
	local sides=("$3" "$4" "$3") round side

	for ((round = 1; round <= ${rounds:-$1}; round++)); do
		for side in "${sides[@]:round % 2:2}"; do
			"$2" "$side" "$round" "${@:5}"
		done
	done
}

# compare_rounds A B LOCKS THRESHOLD BOUNDS: of the results in SECTION.rounds. BOUNDS is a jq
# expression, which gives a comparison's least and greatest ratio.
compare_rounds() {
	local pairs command

	pairs=$(sed -E "s/[^,]+/$1:&=$2:&/g" <<<"$3")
	command=("$lwscale" compare "$section.json" --lock "$pairs" --threshold "$4" --mix-timings)
	jq -s '.[0] + {results: ([.[].results[] | .lock = "\(.backend):\(.lock)"] | group_by([.workers, .params, .lock]) |
		map(.[0] + {runs: map(.runs[]), disturbed: (map(.disturbed[]) | unique)}))}' "$section.rounds" >"$section.json"
	"${command[@]}"
	judge_medians < <("${command[@]}" --format json | jq "[.comparisons[] | ($5) as [\$low, \$high] |"'
		{ratio, expected: {$low, $high}, detail: ("\(.b.lock) over \(.a.lock) with \(.settings.workers) workers, " +
			"a hold of \(.settings.hold_ns) ns and \(.settings.writes)% writes is \(.ratio.median), expected \($low) to \($high // "any")")}]')
}

# sweep BACKEND ROUND OPTION...
sweep() {
	local command=("$lwscale" run --backend "$1" --seed "$2" --format json "${@:3}")

	[[ $1 != kernel ]] || command=("${runner[@]}" "${command[@]}")
	"${command[@]}" </dev/null || die "a run on $1 failed"
}

# A round is the median of three runs, or with "figure" set, that figure in place of the throughput.
sweep_of_three() {
	sweep "$@" --duration "${duration:-20ms}" --repeat 3 |
		jq -c ".results[] |= (.runs = [{ops: ${figure:-.ops_per_sec.median}, elapsed_ns: 1e9}])"
}

section_module() {
	local locks=tas,tas-spin,lw-tas-spin,lw-xadd,lw-cas,lw-handoff,lw-scale figure=''

	alternate 15 sweep_of_three kernel native --lock $locks --workers 1,2 >"$section.rounds"
	compare_rounds native kernel $locks 15 '[0.85, 1.15]'
	echo "Next, the OPS/S columns hold the median wait in nanoseconds."
	figure=.wait_ns.exclusive.p50
	# Without thinking, one worker keeps the lock, and a run has a handful of waits to take a median of.
	alternate 15 sweep_of_three kernel native --lock tas-spin --workers 2 --writes 100 --hold 1us --think 200ns \
		>"$section.rounds"
	compare_rounds native kernel tas-spin 50 '[1 / 1.5, 1.5]'
}

# Each round makes its machine anew, since a hypervisor may move the CPUs apart.
predict_or_measure() {
	if [[ $1 == sim ]]; then
		rm -f machine.ini
		"$lwscale" calibrate --cpus "$cpus" -o machine.ini
		sweep "$@" --machine machine.ini --duration "${sim_duration:-4ms}" --repeat 1
	else
		sweep_of_three "$@"
	fi
}

section_prediction() {
	local locks

	locks=$("$lwscale" list --format json 2>/dev/null |
		jq -r '[.locks[] | select(.flags | index("excludes") and (index("rival") | not)).name] | join(",")')
	alternate 15 predict_or_measure sim native --lock "$locks" --workers 2 --hold 0,200ns >"$section.rounds"
	compare_rounds native sim "$locks" 35 '[0.65, 1.35]'
}
