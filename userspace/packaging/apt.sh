# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#
# Sourced to fetch from Debian with no privilege, and without changing the system's package lists.

apt_options=()

# Prints the packages that PACKAGE depends on and whose names match the pattern.
apt_depends() {
	LC_ALL=C apt-cache "${apt_options[@]}" depends "$1" 2>/dev/null |
		awk -v pattern="$2" '$1 == "Depends:" && $2 ~ pattern { print $2 }' | grep .
}

# apt_use_private_lists [OPTION...]: fetches package lists into the current directory, and makes the
# other apt_ functions use them, with these options.
# shellcheck disable=SC2120 # other scripts pass options
apt_use_private_lists() {
	mkdir -p apt/lists/partial
	apt_options=(-o "Dir::State::Lists=$PWD/apt/lists" -o "Dir::Cache=$PWD/apt" "$@")
	apt-get "${apt_options[@]}" -o "APT::Sandbox::User=$(id -un)" -qq update
}

# Prints the address of the Debian mirror that this machine uses.
apt_mirror() {
	# shellcheck disable=SC2016 # apt expands it
	apt-get "${apt_options[@]}" indextargets --format '$(REPO_URI)' 'Label: Debian' |
		sed -n 1p | grep .
}

# apt_use_suite SUITE [OPTION...]: like apt_use_private_lists, for another suite on the same mirror.
# With apt_type=deb-src, the lists are of its source packages.
apt_use_suite() {
	local keyring=/usr/share/keyrings/debian-archive-keyring.gpg mirror

	mirror=$(apt_mirror || { apt_use_private_lists >&2 && apt_mirror; }) || return
	echo "${apt_type:-deb} [signed-by=$keyring] $mirror $1 main" >sources.list
	apt_use_private_lists -o "Dir::Etc::SourceList=$PWD/sources.list" -o Dir::Etc::SourceParts=- "${@:2}"
}
