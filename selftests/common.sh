# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#
# Sourced by the build and test scripts: paths, messages and the download cache.

top=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd -P)
cache=${XDG_CACHE_HOME:-$HOME/.cache}/lwscale
program=$(realpath --relative-base="$top" "$0")

# The guests that tests and lint cover. The first is the default.
kernels=(6.1 6.12)
# With those that run only when they are named.
all_kernels=("${kernels[@]}" debug rt arm64 uml)

# Debian leaves depmod and insmod off an ordinary user's PATH.
PATH=$PATH:/usr/sbin:/sbin

note() {
	printf '%s: %s\n' "$program" "$*" >&2
}

die() {
	note "$@"
	exit 1
}

die_usage() {
	note "$@"
	exit 2
}

# Prints the comment that opens the calling script.
usage() {
	sed -n '4,/^$/s/^# \?//p' "$top/$program"
}

# require GROUP COMMAND...: stops unless these commands from that package group exist.
require() {
	local name

	for name in "${@:2}"; do
		command -v "$name" >/dev/null || die "$name is missing; run selftests/setup/packages $1"
	done
}

# list_tests BUILD PLACE: prints, from the top of the tree, those that selftests/places puts there.
list_tests() {
	local path pattern places

	for path in {"$1"/,}selftests/{api,locks,kernel,cli,sim,postgres,integration}/*_test; do
		[[ -f $path && -x $path ]] || continue
		while read -r pattern places; do
			# shellcheck disable=SC2053 # it is a pattern
			[[ ${path##*selftests/} == $pattern ]] && break
		done <"$top/selftests/places"
		[[ $places == "$2" || ($places != slow* && " $places " == *" $2 "*) ]] && echo "$path"
	done
}

check_kernel() {
	local known

	for known in "${all_kernels[@]}"; do
		[[ $1 == "$known" ]] && return
	done
	die_usage "unknown kernel '$1'; choose one of: ${all_kernels[*]}"
}

# Prints the ARCH that kbuild needs for a guest.
kernel_arch() {
	case $1 in
	arm64) echo arm64 ;;
	uml) echo um ;;
	*) echo x86 ;;
	esac
}

# Prints the group of selftests/setup/packages that boots a guest.
kernel_packages() {
	if [[ $1 == uml ]]; then echo uml; else echo guest; fi
}

suits_kbuild() {
	[[ $1 != *[[:space:]:]* ]]
}

# A make that ignores the flags and job server of any make that started us.
fresh_make() {
	env -u MAKEFLAGS -u MFLAGS -u MAKELEVEL make -j"$(nproc)" "$@"
}

# Builds targets of the top-level Makefile, one caller at a time.
build() {
	build_in build "$@"
}

# build_in DIRECTORY MAKE-ARGS...
build_in() {
	mkdir -p "$top/$1"
	{
		flock 9
		fresh_make -s -C "$top" BUILD="$1" "${@:2}" >&2 9>&-
	} 9>"$top/$1/.lock"
}

# Prints the directory, from the top, that holds the programs for a guest.
build_dir() {
	if [[ $1 == arm64 ]]; then echo build/arm64; else echo build; fi
}

# build_for KERNEL TARGET...: builds the targets for that guest's architecture.
build_for() {
	local root libraries

	if [[ $1 != arm64 ]]; then
		build "${@:2}"
		return
	fi
	root=$("$top/selftests/setup/kernel" arm64)/root || return
	libraries=$root/usr/lib/aarch64-linux-gnu/pkgconfig:$root/usr/share/pkgconfig
	PKG_CONFIG_SYSROOT_DIR=$root PKG_CONFIG_LIBDIR=$libraries PKG_CONFIG_PATH='' \
		build_in "$(build_dir arm64)" CC="aarch64-linux-gnu-gcc --sysroot=$root" \
		AR=aarch64-linux-gnu-ar OBJCOPY=aarch64-linux-gnu-objcopy "${@:2}"
}

# cached NAME FILL: prints the cache directory NAME. If it is missing, the function FILL makes it
# first: FILL runs in a scratch directory, and what it leaves in ./out appears whole or not at all.
cached() {
	local dir=$cache/$1 scratch=$cache/$1.partial fill=$2

	if [[ ! -d $dir ]]; then
		mkdir -p "$cache" || die "cannot create $cache; point XDG_CACHE_HOME at a writable directory"
		(
			flock 9
			[[ -d $dir ]] && exit
			trap 'rm -rf "$scratch"' EXIT
			rm -rf "$scratch"
			mkdir -p "$scratch/out"
			cd "$scratch" || exit
			"$fill" >&2
			mv "$scratch/out" "$dir"
		) 9>"$dir.lock"
	fi
	echo "$dir"
}

# shellcheck source=userspace/packaging/apt.sh
. "$top/userspace/packaging/apt.sh"

# apt_download LIST: downloads the packages that the function LIST prints into the current
# directory. If the system's package lists are missing or stale it fetches private ones, so it
# needs no privilege and changes nothing outside this directory.
apt_download() {
	command -v apt-get >/dev/null ||
		die "this downloads Debian 12 packages and there is no apt-get; run it in a Debian 12 container"
	apt_try_download "$1" 2>/dev/null && return

	apt_use_private_lists && apt_try_download "$1" && return
	die "the download failed; check the network, and that apt's sources include Debian 12's" \
		"bookworm and bookworm-security suites"
}

apt_try_download() {
	local list packages

	list=$("$1") || return
	mapfile -t packages <<<"$list"
	rm -f ./*.deb
	apt-get "${apt_options[@]}" -o "APT::Sandbox::User=$(id -un)" -qq download "${packages[@]}"
}

# Unpacks the packages in the current directory into another, and deletes them.
unpack_packages() {
	local package

	for package in *.deb; do
		dpkg -x "$package" "$1"
		rm "$package"
	done
}
