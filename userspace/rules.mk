# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# How the library and the command are built.

# It changes only if a program built for an earlier library would break.
SONAME = liblwscale.so.0

# Debian 11's, which are no newer than those of RHEL 9 and Ubuntu 22.04. Their inih states no version.
OLDEST_LIBRARIES = hwloc:2.4 jansson:2.13 smartcols:2.36 ck:0.6 inih
LIBRARIES = $(foreach library,$(OLDEST_LIBRARIES),$(firstword $(subst :, ,$(library))))
WARNINGS = -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes \
	-Wno-unused-parameter $(WERROR)
# The rival nsync is built in if it is installed, unless make is given NSYNC= to leave it out.
NSYNC := $(shell $(CC) -E -include nsync_mu.h - </dev/null >/dev/null 2>&1 && \
	$(CC) -print-file-name=libnsync.so | grep -q / && echo yes)
# Its symbols are weak, and a linker may drop a library for those.
NSYNC_LIBS = -Wl,--push-state,--no-as-needed -lnsync -Wl,--pop-state
COMMON_FLAGS = $(if $(NSYNC),-DHAVE_NSYNC) -std=gnu11 -D_GNU_SOURCE -pthread -I. $(WARNINGS) \
	$(shell $(PKG_CONFIG) --cflags $(LIBRARIES) 2>/dev/null)
LDLIBS = $(shell $(PKG_CONFIG) --libs $(LIBRARIES)) $(if $(NSYNC),$(NSYNC_LIBS)) -lm -pthread

# Portable code is kernel C, so it gets the kernel's dialect and a host_impl.h.
# Frame pointers are for perf record -g.
LIBRARY_FLAGS = -fPIC -fno-semantic-interposition
PORTABLE_FLAGS = -Imodule -Iuserspace/kernel_api -fno-strict-aliasing -fno-strict-overflow
NATIVE_FLAGS = $(PORTABLE_FLAGS) -Iuserspace/native -fno-omit-frame-pointer
SIM_FLAGS = $(PORTABLE_FLAGS) -Iuserspace/sim

# An object gets the flags of the longest pattern that it matches.
$(BUILD)/obj/%: FLAGS = $(LIBRARY_FLAGS)
$(BUILD)/obj/module/%: FLAGS = $(LIBRARY_FLAGS) $(NATIVE_FLAGS)
$(BUILD)/obj/stepped/%: FLAGS = $(LIBRARY_FLAGS) $(SIM_FLAGS)
$(BUILD)/obj/userspace/cli/%: FLAGS =
$(BUILD)/obj/userspace/cli/calibrate/%: FLAGS = $(NATIVE_FLAGS)
$(BUILD)/obj/userspace/kernel_api/%: FLAGS = $(LIBRARY_FLAGS) $(NATIVE_FLAGS)
$(BUILD)/obj/userspace/native/%: FLAGS = $(LIBRARY_FLAGS) $(NATIVE_FLAGS)
$(BUILD)/obj/userspace/sim/%: FLAGS = $(LIBRARY_FLAGS) $(SIM_FLAGS)
$(BUILD)/obj/userspace/sim/machine/%: FLAGS = $(LIBRARY_FLAGS)

objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard $1))
stepped = $(patsubst %.c,$(BUILD)/obj/stepped/%.o,$(wildcard $1))

PORTABLE = $(wildcard $(patsubst %,module/%/*.c,stats locks locks/* scenarios engine) userspace/kernel_api/*.c)
NATIVE = $(call objects,$(PORTABLE) userspace/native/*.c)
SIM = $(call stepped,$(filter-out %/totals.c,$(PORTABLE))) $(call objects,userspace/sim/*.c)
LIB = $(call objects,userspace/common/*.c userspace/sim/machine/*.c userspace/lib/*.c) $(addprefix $(BUILD)/obj/,native-backend.o sim-backend.o machines.o)
CLI = $(call objects,userspace/cli/*.c userspace/cli/*/*.c) $(patsubst %,$(BUILD)/obj/%.o,studies traces layer)
STUDIES = $(sort $(wildcard userspace/studies/*.ini))
MACHINES = $(sort $(wildcard userspace/machines/*.ini))
TRACES = $(sort $(wildcard userspace/traces/*.trace))
# What build-postgres compiles into a server.
LAYER = $(sort $(wildcard $(patsubst %,%/*.[ch],uapi module module/stats module/locks module/locks/* module/scenarios \
	module/engine userspace/kernel_api userspace/native userspace/postgres)) \
	userspace/postgres/build userspace/postgres/layer.mk userspace/packaging/apt.sh)
EXAMPLES = $(patsubst userspace/lib/%.c,$(BUILD)/%,$(wildcard userspace/lib/examples/*.c))

.PHONY: libraries print-cflags

libraries:
	@userspace/packaging/check-libraries '$(PKG_CONFIG)' $(OLDEST_LIBRARIES)

# The flags of the source FILE, for clang-tidy.
print-cflags: $(BUILD)/obj/$(FILE:.c=.flags)
$(BUILD)/obj/%.flags:
	@echo $(COMMON_FLAGS) $(FLAGS)

define compile
@mkdir -p $(@D)
$(CC) $(COMMON_FLAGS) $(FLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<
endef

# So that installing nsync, or removing it, rebuilds what knows the list of locks.
OPTIONS = $(BUILD)/obj/nsync-$(or $(NSYNC),no)
$(OPTIONS):
	@mkdir -p $(@D) && rm -f $(@D)/nsync-* && touch $@

$(BUILD)/obj/%.o: %.c Makefile userspace/rules.mk $(OPTIONS) | libraries
	$(compile)

$(BUILD)/obj/stepped/%.o: %.c Makefile userspace/rules.mk | libraries
	$(compile)

# Data files become C strings. Their directory changes when one is removed.
$(BUILD)/obj/studies.c: TABLE = shipped_studies
$(BUILD)/obj/studies.c: $(STUDIES) userspace/studies
$(BUILD)/obj/machines.c: TABLE = lws_shipped_machines
$(BUILD)/obj/machines.c: $(MACHINES) userspace/machines
$(BUILD)/obj/traces.c: TABLE = shipped_traces
$(BUILD)/obj/traces.c: $(TRACES) userspace/traces
$(BUILD)/obj/layer.c: TABLE = layer_sources
$(BUILD)/obj/layer.c: $(BUILD)/obj/layer.tar
EMBEDDED = $(addprefix $(BUILD)/obj/,studies machines traces layer)
$(EMBEDDED:=.c): userspace/rules.mk
	@mkdir -p $(@D)
	@{ echo '#include "userspace/common/embedded.h"'; \
	echo 'const struct embedded_file $(TABLE)[] = {'; \
	for file in $(filter %.ini %.trace %.tar,$^); do \
		echo "{ \"$$(basename $${file%.*})\", \"\""; \
		od -An -v -to1 $$file | sed 's/ /\\/g; s/.*/"&"/'; \
		echo ", $$(wc -c <$$file) },"; \
	done; \
	echo '{} };'; } >$@

# The same sources give the same bytes, by which the tool knows a server that it built.
$(BUILD)/obj/layer.tar: $(LAYER) module/locks userspace/rules.mk
	@mkdir -p $(@D)
	@tar -c -f $@ --format=gnu --mtime=@0 --owner=0 --group=0 --numeric-owner --mode=755 $(LAYER)

$(EMBEDDED:=.o): %.o: %.c userspace/common/embedded.h | libraries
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

$(EXAMPLES): $(BUILD)/%: $(BUILD)/obj/userspace/lib/%.o $(BUILD)/lib/liblwscale.a
	$(link)

-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
