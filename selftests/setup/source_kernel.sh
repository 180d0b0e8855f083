# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#
# Sourced by selftests/setup/kernel: the kernels that are built from source.
#
# shellcheck disable=SC2154 # that script sets kernel, and common.sh sets top and cache

source_suite=trixie-backports
llvm=
uml_files=$top/selftests/setup/uml

list_newest_source() {
	apt-cache "${apt_options[@]}" pkgnames linux-source- | sort -V | tail -n 1 | grep .
}

fetch_source() {
	note "downloading the newest kernel source in $source_suite (once, about 170 MB)"
	if ! apt_use_suite "$source_suite" || ! apt_try_download list_newest_source; then
		die "the download failed; check the network, or point KSRC at a kernel source tree"
	fi
	unpack_packages .
	mv usr/src/linux-source-*.tar.xz out/linux.tar.xz
}

unpack_source() {
	cached kernel-source fetch_source >/dev/null
	tree=$PWD/source
	mkdir "$tree"
	xz -T0 -dc "$cache/kernel-source/linux.tar.xz" | tar -x -C "$tree" --strip-components=1
}

# Every file that kbuild writes goes to ./objects.
kbuild() {
	fresh_make -C "$tree" O="$PWD/objects" ARCH="$(kernel_arch "$kernel")" ${llvm:+"LLVM=$llvm"} "$@"
}

# configure MAKE-ARGS...: starts from one of kconfig's own configurations, and adds the guest's
# options. kconfig drops an option without a word if it is unknown or lacks something, and a check
# that is not there would pass every test.
configure() {
	local options=${inputs[0]} lost

	install -D -m 644 "$options" objects/options
	kbuild -s "$@" >/dev/null
	cat "$options" >>objects/.config
	kbuild -s olddefconfig 2>&1 | sed '/warning: override/d'
	lost=$(grep '^CONFIG_.*=[^n]' "$options" | grep -vxFf objects/.config) || return 0
	[[ $kernel != uml || $lost != *CONFIG_SMP=y* ]] ||
		die "User-mode Linux has only one CPU in $tree; point KSRC at a newer tree, or unset it"
	die "this kernel does not take ${lost//$'\n'/ }; adapt $options"
}

# Reads kbuild's output, and tells of every twentieth of the FILES that are expected.
show_progress() {
	local files=0 began=$SECONDS line

	while read -r line; do
		if [[ $line == CC\ * ]] && ((++files % ($1 / 20) == 0)); then
			note "compiled $files of about $1 files in $((SECONDS - began)) s"
		fi
	done
}

# compile FILES
compile() {
	kbuild vmlinux modules | show_progress "$1"
	cp objects/vmlinux out/image
	cp objects/include/config/kernel.release out/release
}

# keep_headers SOURCE-PATHS OBJECT-PATHS: keeps what an external module needs, so that neither tree
# has to stay.
# shellcheck disable=SC2086 # lists of paths
keep_headers() {
	mkdir out/headers
	tar -c -C "$tree" Makefile include scripts arch/x86/include $1 | tar -x -C out/headers
	tar -c -C objects .config Module.symvers include scripts arch/x86/include $2 |
		tar -x -C out/headers
}

# prepare CPU-MINUTES
prepare() {
	local cpus

	cpus=$(nproc)
	require "$kernel" flex bison bc perl
	note "building the $kernel kernel into $cache (once: $1 minutes of CPU time," \
		"so about $(($1 / cpus + 1)) on $cpus CPUs)"
	apt_download list_busybox
	unpack_packages root
	[[ $tree ]] || unpack_source
}

build_debug() {
	prepare 11
	configure tinyconfig
	compile 1160
	keep_headers arch/x86/Makefile tools/objtool/objtool
	pack_initramfs
}

build_clang() {
	local llvm=-19

	require clang {clang,ld.lld,llvm-objcopy}$llvm
	prepare 5
	configure tinyconfig
	compile 600
	keep_headers arch/x86/Makefile tools/objtool/objtool
}

build_uml() {
	prepare 9
	install -D -m 644 "$uml_files/barrier.h" objects/include/asm/barrier.h
	configure KCONFIG_ALLCONFIG=options allnoconfig
	compile 660
	keep_headers "arch/um arch/x86/Makefile.um arch/x86/um" arch/um/include

	install -D -m 644 "$uml_files/uml_pin.c" pin/uml_pin.c
	echo 'obj-m := uml_pin.o' >pin/Kbuild
	fresh_make -s -C out/headers ARCH=um M="$PWD/pin" modules
	install -D -m 644 pin/uml_pin.ko initramfs/drivers/uml_pin.ko
	pack_initramfs
}

# Prints what tells one build from another. A comment does not.
describe_build() {
	grep -hvE '^\s*(# |#$|/\*|\*|//|$)' "${inputs[@]}"
	[[ $tree ]] || return 0
	echo "$tree"
	cat "$tree/Makefile"
	[[ ! -e $tree/.git ]] || git -C "$tree" rev-parse HEAD
}

# cached_build INPUT...: the first is the configuration.
cached_build() {
	inputs=("$@")
	tree=${KSRC:+$(realpath -m "$KSRC")}
	[[ ! $tree || -f $tree/kernel/fork.c ]] ||
		die "$tree is not a full kernel source tree; point KSRC at one, or unset it"
	suits_kbuild "$tree" || die "kbuild cannot work under a path with a space or a colon; move $tree"
	cached "kernel-$kernel-$(describe_build | sha256sum | cut -c1-12)" "build_$kernel"
}
