# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# The benchmark's one program. It needs no test harness.

$(BUILD)/obj/selftests/bench/%: FLAGS = $(NATIVE_FLAGS)

$(BUILD)/obj/selftests/bench/calibrate.o: selftests/bench/calibrate.c | libraries
	$(compile)

$(BUILD)/bench/calibrate: $(BUILD)/obj/selftests/bench/calibrate.o
	$(link)
