# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause

parts := stats locks locks/* scenarios engine linux
sources := $(wildcard $(parts:%=$(src)/module/%/*.c))
sources := $(filter-out $(if $(CONFIG_UML),,%/uml.c),$(sources))

obj-m := lwscale.o
lwscale-y := $(sort $(sources:$(src)/%.c=%.o))
ccflags-y := -I$(src) -I$(src)/module -I$(src)/module/linux

# Distributions backport, so look for each feature and not for a version.
probe = $(shell grep -qs '$1' $2 && echo -D$3)
ccflags-y += $(call probe,__tracepoint_contention_begin,$(objtree)/Module.symvers,HAVE_CONTENTION_TRACEPOINTS)
ccflags-y += $(call probe,rcu_momentary_eqs,$(srctree)/include/linux/rcutree.h,HAVE_RCU_MOMENTARY_EQS)
ccflags-y += $(call probe,IRQ_COUNT_APIC_TIMER,$(srctree)/arch/x86/include/asm/hardirq.h,HAVE_IRQ_COUNT_ARRAY)
ccflags-y += $(call probe,int apic_timer_irqs,$(srctree)/arch/x86/include/asm/hardirq.h,HAVE_APIC_IRQ_COUNTS)
