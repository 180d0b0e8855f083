# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# `make help` lists the targets. The module's own rules are in Kbuild.

KDIR ?= /lib/modules/$(shell uname -r)/build
BUILD ?= build
CFLAGS ?= -O2 -g
OBJCOPY ?= objcopy
PKG_CONFIG ?= pkg-config
JOBS = -j$(shell nproc)

VERSION := $(shell sed -n 's/^.define LWSCALE_VERSION "\(.*\)"/\1/p' uapi/lwscale.h)
# It changes only if a program built for an earlier library would break.
SONAME = liblwscale.so.0

# Debian 11's, which are no newer than those of RHEL 9 and Ubuntu 22.04. Their inih states no version.
OLDEST_LIBRARIES = hwloc:2.4 jansson:2.13 smartcols:2.36 ck:0.6 inih
LIBRARIES = $(foreach library,$(OLDEST_LIBRARIES),$(firstword $(subst :, ,$(library))))
WARNINGS = -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes \
	-Wno-unused-parameter $(WERROR)
COMMON_FLAGS = -std=gnu11 -D_GNU_SOURCE -pthread -I. $(WARNINGS) \
	$(shell $(PKG_CONFIG) --cflags $(LIBRARIES) 2>/dev/null)
LDLIBS = $(shell $(PKG_CONFIG) --libs $(LIBRARIES)) -lm -pthread

# Portable code is kernel C, so it gets the kernel's dialect and a host_impl.h.
# Frame pointers are for perf record -g.
PORTABLE_FLAGS = -Imodule -Iuserspace/kernel_api -fno-strict-aliasing -fno-strict-overflow
NATIVE_FLAGS = $(PORTABLE_FLAGS) -Iuserspace/native -fno-omit-frame-pointer
SIM_FLAGS = $(PORTABLE_FLAGS) -Iuserspace/sim
LIBRARY_FLAGS = -fPIC -fno-semantic-interposition
POSTGRES_FLAGS = -isystem "$$(userspace/bench/postgres/config --includedir-server)" \
	-fno-strict-aliasing -fwrapv -Wno-missing-prototypes
TEST_FLAGS = -Iselftests -isystem $(shell selftests/setup/kernel-tools) \
	-Wno-missing-field-initializers -Wno-missing-prototypes -Wno-shadow -Wno-sign-compare

flags_for = $(COMMON_FLAGS) \
	$(if $(filter-out userspace/cli/% selftests/%,$1),$(LIBRARY_FLAGS)) \
	$(if $(filter module/% userspace/native/% userspace/kernel_api/% userspace/bench/calibrate.c selftests/host/portable/%,$1),$(NATIVE_FLAGS)) \
	$(if $(filter userspace/bench/postgres/%,$1),$(POSTGRES_FLAGS)) \
	$(if $(filter-out userspace/sim/machine/%,$(filter userspace/sim/% selftests/explorer/%,$1)),$(SIM_FLAGS)) \
	$(if $(filter selftests/%,$1),$(TEST_FLAGS))
objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard $1))
stepped = $(patsubst %.c,$(BUILD)/obj/stepped/%.o,$(wildcard $1))

PORTABLE = $(wildcard $(patsubst %,module/%/*.c,stats locks scenarios engine) userspace/kernel_api/*.c)
NATIVE = $(call objects,$(PORTABLE) userspace/native/*.c)
SIM = $(call stepped,$(filter-out %/totals.c,$(PORTABLE))) $(call objects,userspace/sim/*.c)
LIB = $(call objects,userspace/common/*.c userspace/sim/machine/*.c userspace/lib/*.c) $(addprefix $(BUILD)/obj/,native-backend.o sim-backend.o machines.o)
CLI = $(call objects,userspace/cli/*.c userspace/cli/*/*.c) $(BUILD)/obj/studies.o
STUDIES = $(sort $(wildcard userspace/studies/*.ini))
MACHINES = $(sort $(wildcard userspace/machines/*.ini))
TEST_HELPERS = $(call objects,selftests/lib/*.c)
TESTS = $(patsubst %.c,$(BUILD)/%,$(wildcard selftests/*_test.c selftests/*/*_test.c))
PORTABLE_TESTS = $(patsubst selftests/host/portable/%.c,$(BUILD)/selftests/host/%, \
	$(wildcard selftests/host/portable/*_test.c))
STEPPED = $(call stepped,module/locks/*.c) $(call objects,$(patsubst %,userspace/sim/%.c,coroutine stepper event))
EXPLORER = $(BUILD)/selftests/host/explorer_test
FORBID = $(BUILD)/selftests/uml/forbid
EXAMPLES = $(patsubst userspace/lib/%.c,$(BUILD)/%,$(wildcard userspace/lib/examples/*.c))

.PHONY: all module userspace tests demo measure test test-uml test-full lint bench deb clean help libraries postgres print-cflags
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

include userspace/packaging/install.mk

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

tests: userspace $(TESTS) $(PORTABLE_TESTS) $(EXPLORER) $(EXAMPLES) $(FORBID) $(BUILD)/bench/verdict

test-uml: ## the tests in the uml guest, whose kernel takes minutes to build the first time
	@selftests/setup/packages build guest uml
	@$(MAKE) -s $(JOBS) WERROR=-Werror tests
	@selftests/run --kernel uml

test-full: ## also the full explorer, seeded faults, sanitizers, fault tests and all guests
	@selftests/setup/packages build guest debug arm64 uml ppc64le clang deb bench
	@$(MAKE) -s $(JOBS) WERROR=-Werror tests
	@selftests/run --full

lint: ## style and static checks
	@selftests/setup/packages build guest lint
	@$(MAKE) -s $(JOBS) BUILD=$(BUILD)/lint WERROR=-Werror userspace
	@selftests/lint

bench: ## install what is missing, then check the speed targets; see userspace/bench/targets --help
	@selftests/setup/packages build bench uml
	@$(MAKE) -s $(JOBS) userspace $(BUILD)/bench/verdict $(BUILD)/bench/calibrate $(BUILD)/bench/lwlock_loop.so
	@userspace/bench/targets --build '$(BUILD)' $(BENCH)

clean: ## remove all build output
	rm -rf $(BUILD) lwscale.ko

help: ## this list
	@sed -n 's/^\([a-z-]*\):.*## /\1\t/p' Makefile userspace/packaging/install.mk | expand -t 12

libraries:
	@userspace/packaging/check-libraries '$(PKG_CONFIG)' $(OLDEST_LIBRARIES)

postgres:
	@userspace/bench/postgres/config --version >/dev/null

print-cflags:
	@echo $(call flags_for,$(FILE))

$(BUILD)/obj/%.o: %.c Makefile | libraries
	@mkdir -p $(@D)
	$(CC) $(call flags_for,$<) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/obj/stepped/%.o: %.c Makefile | libraries
	@mkdir -p $(@D)
	$(CC) $(COMMON_FLAGS) $(LIBRARY_FLAGS) $(SIM_FLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

# Data files become C strings. Their directory changes when one is removed.
$(BUILD)/obj/studies.c: TABLE = shipped_studies
$(BUILD)/obj/studies.c: $(STUDIES) userspace/studies
$(BUILD)/obj/machines.c: TABLE = lws_shipped_machines
$(BUILD)/obj/machines.c: $(MACHINES) userspace/machines
$(BUILD)/obj/studies.c $(BUILD)/obj/machines.c: Makefile
	@mkdir -p $(@D)
	@{ echo '#include "userspace/common/embedded.h"'; \
	echo 'const struct embedded_file $(TABLE)[] = {'; \
	for file in $(filter %.ini,$^); do \
		echo "{ \"$$(basename $$file .ini)\", \"\""; \
		od -An -v -to1 $$file | sed 's/ /\\/g; s/.*/"&"/'; \
		echo '},'; \
	done; \
	echo '{} };'; } >$@

$(BUILD)/obj/studies.o $(BUILD)/obj/machines.o: %.o: %.c userspace/common/embedded.h | libraries
	$(CC) $(COMMON_FLAGS) $(LIBRARY_FLAGS) $(CPPFLAGS) $(CFLAGS) -c -o $@ $<

# A back end is linked on its own and exports its table alone, so that several
# copies of the portable code can share one program.
$(BUILD)/obj/native-backend.o: $(NATIVE)
$(BUILD)/obj/sim-backend.o: $(SIM)
$(BUILD)/obj/%-backend.o:
	$(CC) -r -nostdlib -o $@ $^
	$(OBJCOPY) --keep-global-symbol=lwscale_$*_backend $@

$(BUILD)/lib/liblwscale.a: $(LIB)
$(BUILD)/obj/cli.a: $(filter-out %/main.o,$(CLI))
$(BUILD)/obj/test-helpers.a: $(TEST_HELPERS)
$(BUILD)/%.a:
	@mkdir -p $(@D)
	rm -f $@
	$(AR) qcs $@ $^

$(BUILD)/lib/liblwscale.so: $(LIB) userspace/lib/liblwscale.map
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -shared -o $@.$(VERSION) $(LIB) -Wl,-soname,$(SONAME) \
		-Wl,--version-script=userspace/lib/liblwscale.map -Wl,--as-needed $(LDLIBS)
	ln -sf $(@F).$(VERSION) $(@D)/$(SONAME)
	ln -sf $(SONAME) $@

define link
@mkdir -p $(@D)
$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LDLIBS)
endef

$(BUILD)/bin/lwscale: $(CLI) $(BUILD)/lib/liblwscale.a
	$(link)

$(BUILD)/bench/calibrate: $(BUILD)/obj/userspace/bench/calibrate.o
	$(link)

$(BUILD)/bench/verdict: $(BUILD)/obj/userspace/bench/verdict.o $(BUILD)/obj/cli.a $(BUILD)/lib/liblwscale.a
	$(link)

# Built every time, since PG_CONFIG may name another server than it did before.
$(BUILD)/bench/lwlock_loop.so: userspace/bench/postgres/lwlock_loop.c postgres
	@mkdir -p $(@D)
	$(CC) $(call flags_for,$<) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS) -shared -o $@ $<

$(FORBID): $(BUILD)/obj/selftests/uml/forbid.o
	$(link)

$(EXAMPLES): $(BUILD)/%: $(BUILD)/obj/userspace/lib/%.o $(BUILD)/lib/liblwscale.a
	$(link)

$(TESTS): $(BUILD)/%: $(BUILD)/obj/%.o $(BUILD)/obj/test-helpers.a \
		$(BUILD)/obj/cli.a $(BUILD)/lib/liblwscale.a
	$(link)

# These reach inside the portable code, as it is built for native.
$(PORTABLE_TESTS): $(BUILD)/selftests/host/%: \
		$(BUILD)/obj/selftests/host/portable/%.o $(NATIVE)
	$(link)

$(EXPLORER): $(call objects,selftests/explorer/*.c) $(STEPPED)
	$(link)

-include selftests/frozen/rules.mk
-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
