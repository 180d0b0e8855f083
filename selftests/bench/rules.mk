# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# The benchmark's two programs.

POSTGRES_FLAGS = -isystem "$$(selftests/bench/postgres/config --includedir-server)" \
	-fno-strict-aliasing -fwrapv -Wno-missing-prototypes

$(BUILD)/obj/selftests/bench/%: FLAGS = $(NATIVE_FLAGS)
$(BUILD)/obj/selftests/bench/postgres/%: FLAGS = $(LIBRARY_FLAGS) $(POSTGRES_FLAGS)

.PHONY: postgres

postgres:
	@selftests/bench/postgres/config --version >/dev/null

# It needs no test harness.
$(BUILD)/obj/selftests/bench/calibrate.o: selftests/bench/calibrate.c | libraries
	$(compile)

$(BUILD)/bench/calibrate: $(BUILD)/obj/selftests/bench/calibrate.o
	$(link)

# Built every time, since PG_CONFIG may name another server than it did before.
$(BUILD)/bench/lwlock_loop.so: selftests/bench/postgres/lwlock_loop.c postgres
	@mkdir -p $(@D)
	$(CC) $(COMMON_FLAGS) $(LIBRARY_FLAGS) $(POSTGRES_FLAGS) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS) -shared -o $@ $<
