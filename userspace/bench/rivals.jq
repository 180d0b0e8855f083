# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#
# From a result with every lock under preempt and cooperative, to the rows of a table: each lock, and
# its ratio to each of the kernel's.

include "statistics";

def rates: [.runs[] | .ops / .elapsed_ns * 1e9];
def slept: any(.disturbed[]; . == "sleep");
def fixed: (. * 100 | round) as $n | "\($n / 100 | floor).\($n % 100 + 100 | tostring | .[1:])";

def ratio($own; $rival):
	if $own == null then "-"
	elif ($own | slept) or ($rival | slept) then "slept"
	else ([($own | rates), ($rival | rates)] | transpose | map(.[0] / .[1]) | median | fixed) +
		if $own.disturbed + $rival.disturbed == [] then "" else "?" end
	end;

def in_order: reduce .[] as $name ([]; if index([$name]) then . else . + [$name] end);

(.results | map(.lock) | in_order) as $locks |
($locks | map(select(startswith("k-")))) as $rivals |
["LOCK", "WORKERS", "WRITES", "M/S"] + ($rivals | map("/" + .)),
(.results | group_by([.workers, .params.writes])[] | INDEX("\(.lock) \(.isolation)") as $points |
	.[0] as $any | ($locks - $rivals)[] as $lock |
	[$lock, $any.workers, "\($any.params.writes)%", ($points["\($lock) preempt"] | rates | median / 1e6 | fixed)] +
	[$rivals[] | ($points["\(.) preempt"] // $points["\(.) cooperative"]) as $rival |
		ratio($points["\($lock) \($rival.isolation)"]; $rival)]) |
@tsv
