# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# How the tests are built. It follows userspace/rules.mk, and uses its variables.

TEST_FLAGS = -Iselftests -isystem "$$(selftests/setup/kernel-tools)" \
	-Wno-missing-field-initializers -Wno-missing-prototypes -Wno-shadow -Wno-sign-compare

$(BUILD)/obj/selftests/%: FLAGS = $(TEST_FLAGS)
# The explorer builds the locks once more, with its own atomic.h.
EXPLORED_FLAGS = -Iselftests/locks/explorer $(SIM_FLAGS)
$(BUILD)/obj/explored/%: FLAGS = $(EXPLORED_FLAGS)
$(BUILD)/obj/selftests/locks/explorer/%: FLAGS = $(EXPLORED_FLAGS) $(TEST_FLAGS)
$(BUILD)/obj/selftests/locks/%: FLAGS = $(NATIVE_FLAGS) $(TEST_FLAGS)

# For clang-tidy alone: a server compiles these itself.
POSTGRES_FLAGS = -isystem "$$(selftests/setup/postgres-headers)"
$(BUILD)/obj/selftests/postgres/%: FLAGS = $(POSTGRES_FLAGS)
$(BUILD)/obj/userspace/postgres/%: FLAGS = -Iuserspace/postgres $(NATIVE_FLAGS) $(POSTGRES_FLAGS)

TEST_HELPERS = $(call objects,selftests/lib/*.c)
PORTABLE_TESTS = $(patsubst %.c,$(BUILD)/%,$(wildcard selftests/locks/*_test.c))
TESTS = $(filter-out $(PORTABLE_TESTS),$(patsubst %.c,$(BUILD)/%,$(wildcard selftests/*/*_test.c)))
EXPLORED = $(patsubst %.c,$(BUILD)/obj/explored/%.o,$(wildcard module/locks/*.c module/locks/*/*.c)) \
	$(call objects,$(patsubst %,userspace/sim/%.c,coroutine stepper event))
EXPLORER = $(BUILD)/selftests/locks/explorer_test
LITMUS = $(BUILD)/selftests/locks/litmus_test
FORBID = $(BUILD)/selftests/integration/forbid

.PHONY: tests kernel-tools

tests: userspace $(TESTS) $(PORTABLE_TESTS) $(EXPLORER) $(LITMUS) $(EXAMPLES) $(FORBID)

# Fetches the test harness once, before the compilers start side by side.
kernel-tools:
	@selftests/setup/kernel-tools >/dev/null

$(BUILD)/obj/selftests/%.o: selftests/%.c Makefile userspace/rules.mk selftests/rules.mk $(OPTIONS) | libraries kernel-tools
	$(compile)

$(BUILD)/obj/explored/%.o: %.c Makefile userspace/rules.mk selftests/rules.mk | libraries
	$(compile)

$(BUILD)/obj/test-helpers.a: $(TEST_HELPERS)

$(FORBID): $(BUILD)/obj/selftests/integration/forbid.o
	$(link)

$(TESTS): $(BUILD)/%: $(BUILD)/obj/%.o $(BUILD)/obj/test-helpers.a \
		$(BUILD)/obj/cli.a $(BUILD)/lib/liblwscale.a
	$(link)

# These reach inside the portable code, as it is built for native.
$(PORTABLE_TESTS): $(BUILD)/%: $(BUILD)/obj/%.o $(NATIVE)
	$(link)

$(EXPLORER): $(call objects,selftests/locks/explorer/*.c) $(EXPLORED)
	$(link)

$(LITMUS): $(call objects,selftests/locks/explorer/litmus/main.c selftests/locks/explorer/weak_memory.c \
		userspace/sim/coroutine.c userspace/sim/stepper.c)
	$(link)

include selftests/frozen/rules.mk
