# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# `make help` lists the targets. The rules behind them are in Kbuild and in each rules.mk.

KDIR ?= /lib/modules/$(shell uname -r)/build
BUILD ?= build
CFLAGS ?= -O2 -g
OBJCOPY ?= objcopy
PKG_CONFIG ?= pkg-config
JOBS = -j$(shell nproc)

VERSION := $(shell sed -n 's/^.define LWSCALE_VERSION "\(.*\)"/\1/p' uapi/lwscale.h)

.PHONY: all module userspace demo measure test test-uml test-postgres test-full lint bench deb clean help
.DELETE_ON_ERROR:
.SECONDARY:

all: userspace ## the tool, and the module if this kernel has headers
	@if $(check_headers); then $(MAKE) module; fi

check_headers = userspace/packaging/check-headers '$(KDIR)' '$(origin KDIR)'

module: ## ./lwscale.ko, for the kernel in KDIR
	@$(check_headers)
	+@userspace/packaging/build-module '$(KDIR)' '$(BUILD)/module' --no-print-directory
	cp -p '$(BUILD)/module/lwscale.ko' .

userspace: $(BUILD)/bin/lwscale $(BUILD)/lib/liblwscale.so ## build/bin/lwscale and the library; needs no kernel headers

include userspace/rules.mk
include userspace/packaging/install.mk
# A source package has no tests.
-include selftests/rules.mk

deb: ## the Debian packages lwscale and lwscale-dkms, in build/deb
	@userspace/packaging/make-deb '$(BUILD)'

demo: ## install what is missing, then compare locks in a guest and on native
	@selftests/demo

measure: ## install what is missing, then time the module on real cores, in a guest that needs no root
	@selftests/measure

test: ## install what is missing, then run the tests, here and in guests
	@selftests/setup/packages build guest
	@$(MAKE) -s $(JOBS) WERROR=-Werror tests
	@selftests/run

test-uml: ## the tests in the uml guest, whose kernel takes minutes to build the first time
	@selftests/setup/packages build guest uml
	@$(MAKE) -s $(JOBS) WERROR=-Werror tests
	@selftests/run --kernel uml

test-postgres: ## the tests in a PostgreSQL server, which takes minutes to build the first time
	@selftests/setup/packages build postgres
	@$(MAKE) -s $(JOBS) WERROR=-Werror tests
	@selftests/run --postgres

test-full: ## also the full explorer, its mutants, sanitizers, the slow tests and all guests
	@selftests/setup/packages build guest debug arm64 uml ppc64le clang deb postgres bench
	@$(MAKE) -s $(JOBS) WERROR=-Werror tests
	@selftests/run --full

lint: ## style and static checks
	@selftests/setup/packages build guest lint
	@$(MAKE) -s $(JOBS) BUILD=$(BUILD)/lint WERROR=-Werror userspace
	@selftests/lint

bench: ## install what is missing, then check the speed targets; see selftests/bench/run --help
	@selftests/setup/packages build bench uml postgres
	@$(MAKE) -s $(JOBS) userspace
	@selftests/bench/run --build '$(BUILD)' $(BENCH)

clean: ## remove all build output
	rm -rf $(BUILD) lwscale.ko

help: ## this list
	@sed -n 's/^\([a-z-]*\):.*## /\1\t/p' Makefile userspace/packaging/install.mk | expand -t 15
