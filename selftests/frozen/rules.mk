# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# Each release's clients see its own headers and none of today's. See docs/architecture.md.

FROZEN = $(patsubst selftests/frozen/%/,%,$(dir $(wildcard selftests/frozen/*/ioctl_client.c)))
FROZEN_CC = $(CC) -std=gnu11 -Wall $(WERROR) -I$(<D) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS)

tests: $(FROZEN:%=$(BUILD)/selftests/api/frozen_%_ioctl_test) \
	$(FROZEN:%=$(BUILD)/selftests/api/frozen_%_library_test)

$(BUILD)/selftests/api/frozen_%_ioctl_test: selftests/frozen/%/ioctl_client.c \
		$(BUILD)/obj/selftests/frozen/device.o $(BUILD)/lib/liblwscale.a
	@mkdir -p $(@D)
	$(FROZEN_CC) -o $@ $^ $(LDLIBS)

$(BUILD)/selftests/api/frozen_%_library_test: selftests/frozen/%/library_client.c \
		$(BUILD)/lib/liblwscale.so
	@mkdir -p $(@D)
	$(FROZEN_CC) -o $@ $^ -Wl,-rpath,'$$ORIGIN/../../lib' $(LDLIBS)
