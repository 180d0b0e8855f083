# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# Links a server with our layer, and changes nothing in its build tree. It follows the server's own
# makefile, for its flags and its list of objects:
#
#   make -C TREE/src/backend -f Makefile -f layer.mk LWSCALE=SOURCES OUT=DIRECTORY DIRECTORY/postgres

layer_sources = $(wildcard $(patsubst %,$(LWSCALE)/%/*.c,module/stats module/locks module/locks/* \
	module/scenarios module/engine userspace/postgres)) \
	$(addprefix $(LWSCALE)/userspace/,kernel_api/memory.c kernel_api/signals.c native/stamp.c native/thread.c)
layer_objects = $(layer_sources:$(LWSCALE)/%.c=$(OUT)/%.o)
layer_flags = -std=gnu11 -Wno-declaration-after-statement -Wno-pointer-arith -fno-strict-overflow \
	-DHOST_PAGE_SHARING=MAP_SHARED \
	$(addprefix -I$(LWSCALE)/,. module userspace/postgres userspace/native userspace/kernel_api)

# What we define in place of the server's lwlock.o.
entry_points = CreateLWLocks InitLWLockAccess ForEachLWLockHeldByMe $(addprefix LWLock,Acquire AcquireOrWait \
	AnyHeldByMe ConditionalAcquire Disown HeldByMe HeldByMeInMode Initialize Release ReleaseAll \
	ReleaseClearVar ReleaseDisowned UpdateVar WaitForVar)
# Where a client's transaction ends.
wrapped = EndCommand ReadyForQuery

$(layer_objects): $(OUT)/%.o: $(LWSCALE)/%.c
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(layer_flags) $(CPPFLAGS) -c -o $@ $<

# Our other names must not meet the server's, or an extension's.
$(OUT)/layer.o: $(layer_objects)
	$(CC) -r -nostdlib -Wl,--wrap=host_park -o $@ $^
	objcopy $(addprefix --keep-global-symbol=,$(entry_points) $(wrapped:%=__wrap_%) lwscale_stock_sleep \
		lwscale_spin_hook) $@

$(OUT)/stock.o:
	$(CC) $(CFLAGS) $(CPPFLAGS) -c -o $@ storage/lmgr/lwlock.c
	objcopy $(foreach name,$(entry_points),--redefine-sym $(name)=stock_$(name)) \
		--redefine-sym PGSemaphoreLock=lwscale_stock_sleep $@

$(OUT)/postgres: $(OUT)/layer.o $(OUT)/stock.o
	$(CC) $(CFLAGS) $^ $(filter-out %/lmgr/lwlock.o,$(call expand_subsys,$(OBJS))) \
		$(wrapped:%=-Wl,--wrap=%) $(LDFLAGS) $(LIBS) -o $@
