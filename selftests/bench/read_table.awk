# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#
# For score: turns the table ENVIRON["table"] into a line for each row. Its fields, between tabs, are
# the row's line, the kind of table, a label that starts with the lock, the measured rate, and then
# the arguments of `lwscale run`.

BEGIN {
	# The published tables' names for our locks.
	split("old=lw-tas-spin atomic=lw-xadd incdec_refcount=lw-xadd cas_rw_lock=lw-cas swap_mutex=tas " \
	      "ticket_spinlock=ticket queued_spinlock=mcs", pairs, " ")
	for (i in pairs) {
		split(pairs[i], pair, "=")
		locks[pair[1]] = pair[2]
	}
	option["clients"] = option["threads"] = "workers"
	option["test"] = "lock"
	option["host"] = "machine"
	# How each was run.
	fixed["partitions"] = "pgbench --machine xeon-4s-64 --shared-buffers 8GB --pin spinlock " \
	                      "--content-lock separate --clock-hand spinlock --lock-padding 32"
	fixed["lockhammer"] = "--placement compact --isolation preempt"
	RS = "\r\n|\r|\n"
	directory = ENVIRON["table"]
	if (!sub(/\/[^\/]*$/, "", directory))
		directory = "."
}

function fail(message) {
	print ENVIRON["table"] ":" NR ": " message >"/dev/stderr"
	failed = 1
	exit 2
}

function split_cells(cells,    count, i) {
	count = split($0, cells, separator)
	for (i = 1; i <= count; i++)
		gsub(/^[ "]+|[ "]+$/, "", cells[i])
	while (count && cells[count] == "")
		count--
	return count
}

function is_rate(name) {
	return name ~ /^(ops_per_sec|tps)(_[0-9]+)?$/
}

function read_header(    i, has) {
	separator = /;/ ? ";" : /\t/ ? "\t" : ","
	$0 = tolower($0)
	columns = split_cells(names)
	for (i = 1; i <= columns; i++)
		has[is_rate(names[i]) ? "rate" : names[i]]
	if (!("rate" in has) || columns < 2)
		columns = 0
	kind = "test" in has ? "lockhammer" : "clients" in has && "partitions" in has && !("scenario" in has) ? "partitions" : "other"
}

# A machine file beside the table, or one of ours for a published host, or else a shipped machine.
function machine(name,    paths, i, line) {
	split(directory "/" name "\t" directory "/" name ".ini\t" ENVIRON["MACHINES"] "/" name ".ini", paths, "\t")
	for (i = 1; i <= 3; i++)
		if ((getline line <paths[i]) > 0 && !close(paths[i]))
			return paths[i]
	return name
}

function add_rate(text,    i) {
	if (separator == ";")
		sub(/,/, ".", text)
	if (text !~ /^[0-9]+(\.[0-9]*)?([eE]\+?[0-9]+)?$/ || text + 0 == 0)
		fail("'" text "' is not a rate, such as 171015")
	for (i = ++nr_rates; i > 1 && rates[i - 1] > text + 0; i--)
		rates[i] = rates[i - 1]
	rates[i] = text + 0
}

function add_setting(name, value) {
	if (name in option)
		name = option[name]
	if (sub(/_ns$/, "", name))
		value = value "ns"
	gsub(/_/, "-", name)
	if (name != "machine" && name != "trace")
		value = tolower(value)
	if (name == "workers")
		workers = value + 0
	if (name == "lock")
		lock = value = value in locks ? locks[value] : value
	else
		label = label " " name "=" value
	if (name == "machine")
		value = machine(value)
	arguments = arguments "\t" (name == "scenario" ? value : "--" name "=" value)
}

NR == 1 { sub(/^\357\273\277/, "") }
/^[ ",;\t]*$/ || /^[ "]*#/ { next }
!columns { read_header(); next }

{
	if (split_cells(cells) > columns)
		fail("this row has more cells than the header's " columns)
	arguments = fixed[kind]
	gsub(/ /, "\t", arguments)
	label = ""
	lock = "lw-cas"
	nr_rates = 0
	for (i = 1; i <= columns; i++) {
		if (cells[i] == "")
			continue
		if (is_rate(names[i]))
			add_rate(cells[i])
		else
			add_setting(names[i], cells[i])
	}
	if (!nr_rates)
		fail("this row has no measured rate")
	# With fewer threads, lockhammer's locks are hardly contended.
	if (kind == "lockhammer" && workers < 16)
		next
	sub(/^\t/, "", arguments)
	printf "%d\t%s\t%s%s\t%.17g\t%s\n", NR, kind, lock, label,
	       (rates[int((nr_rates + 1) / 2)] + rates[int(nr_rates / 2) + 1]) / 2, arguments
	rows++
}

END {
	if (!failed && !rows)
		fail(columns ? "there are no rows to score" : "there is no header with a column ops_per_sec or tps")
	exit 2 * failed
}
