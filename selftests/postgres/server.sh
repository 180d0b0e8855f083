# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#
# Sourced by the tests that drive a server themselves. It sets "scratch", and "server" to a copy of
# what `lwscale build-postgres` made, which the user nobody can run.

# shellcheck source=selftests/common.sh
. "$(dirname "$0")/../common.sh"
# shellcheck source=selftests/lib/tap.sh
. "$top/selftests/lib/tap.sh"
# shellcheck source=selftests/lib/gives.sh
. "$top/selftests/lib/gives.sh"

as_user=()
((EUID)) || as_user=(setpriv --reuid nobody --regid "$(id -g nobody)" --clear-groups)
postmaster=

eventually() {
	local try

	for ((try = 0; try < 600; try++)); do
		"$@" && return
		sleep 0.1
	done
	false
}

give_away() {
	((EUID)) || chown -R nobody: "$@"
}

sql() {
	psql --no-psqlrc --quiet --no-align --tuples-only --set ON_ERROR_STOP=1 "${@/#/--command=}"
}

# stop_server SIGNAL
stop_server() {
	[[ $postmaster ]] || return 0
	kill "-$1" "$postmaster" 2>/dev/null
	wait "$postmaster"
	postmaster=
}

is_up_or_dead() {
	pg_isready --quiet || ! kill -0 "$postmaster" 2>/dev/null
}

# start_server LOCK [SETTING...]: on a new cluster.
start_server() {
	stop_server QUIT
	rm -rf "$scratch/data" "$scratch/log"
	cp -a "$scratch/template" "$scratch/data"
	LWSCALE_LOCK=$1 "${as_user[@]}" "$server/bin/postgres" -D "$scratch/data" --listen_addresses= \
		--unix_socket_directories="$scratch" --fsync=off --restart_after_crash=off "${@:2}" &>>"$scratch/log" &
	postmaster=$!
	eventually is_up_or_dead && pg_isready --quiet
}

# relink SOURCES [MAKE-ARGUMENT...]: gives our copy of the server the layer of another tree.
relink() {
	rm -rf "$scratch/objects"
	fresh_make -s -C "$server/tree/src/backend" -f Makefile -f "$1/userspace/postgres/layer.mk" LWSCALE="$1" \
		OUT="$scratch/objects" "${@:2}" "$scratch/objects/postgres" &&
		install "$scratch/objects/postgres" "$server/bin"
}

scratch=$(mktemp -d) || exit
trap 'stop_server QUIT; rm -rf "$scratch"' EXIT
server=$scratch/server
built=${LWSCALE_TEST_SERVER:-$(lwscale build-postgres)} || exit
cp -R --preserve=mode "$built" "$server" && give_away "$scratch" && cd "$scratch" || exit
unset "${!PG@}"
export PATH=$server/bin:$PATH LD_LIBRARY_PATH=$server/lib PGHOST=$scratch PGUSER=postgres PGDATABASE=postgres
"${as_user[@]}" initdb --pgdata template --username postgres --auth trust --no-locale --encoding UTF8 \
	--no-sync >/dev/null || exit
