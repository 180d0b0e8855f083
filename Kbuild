# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause

parts := stats locks scenarios engine linux
sources := $(wildcard $(parts:%=$(src)/module/%/*.c))

obj-m := lwscale.o
lwscale-y := $(sort $(sources:$(src)/%.c=%.o))
ccflags-y := -I$(src) -I$(src)/module -I$(src)/module/linux
