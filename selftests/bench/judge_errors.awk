# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#
# For score: reads the line, the kind of table, the label, and the measured and the simulated rate of
# each row. Prints the errors, and fails if they miss the targets.

# Keeps the errors of each group sorted.
function add_error(group, error,    i) {
	for (i = ++count[group]; i > 1 && errors[group, i - 1] > error; i--)
		errors[group, i] = errors[group, i - 1]
	errors[group, i] = error
}

function median(group) {
	return (errors[group, int((count[group] + 1) / 2)] + errors[group, int(count[group] / 2) + 1]) / 2
}

# With a most of 0 there is no target.
function judge(what, percent, most) {
	printf "%s%s: %.1f%%%s\n", (most && percent > most ? "MISSED: " : ""), what, percent,
	       (most ? ", target at most " most "%" : "")
	missed += most && percent > most
}

NR == 1 { print "  MEASURED  SIMULATED  RATIO  ROW" }

{
	printf "%10.0f %10.0f %6.2f  %s\n", $4, $5, $5 / $4, $3
	published = $2 == "partitions"
	error = 100 * ($5 > $4 ? $5 / $4 - 1 : 1 - $5 / $4)
	split($3, words, " ")
	if (!(words[1] in count))
		locks[++nr_locks] = words[1]
	add_error(words[1], error)
	add_error("", error)
	far_off += error > 50
}

END {
	judge("median error of " NR " rows", median(""), published ? 12 : 20)
	judge("greatest error", errors["", NR], published ? 60 : 0)
	judge("rows off by over half", 100 * far_off / NR, published ? 0 : 10)
	for (i = 1; i <= nr_locks; i++)
		judge("median error of " locks[i], median(locks[i]), published ? 0 : 30)
	exit missed > 0
}
