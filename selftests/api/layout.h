/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Where each field of the interface is, for callers of any word size. */
#ifndef LWSCALE_SELFTESTS_LAYOUT_H
#define LWSCALE_SELFTESTS_LAYOUT_H

#include "uapi/lwscale.h"

#define SIZE(name, bytes) \
	_Static_assert(sizeof(struct lwscale_##name) == (bytes), #name)
#define AT(name, field, offset)                                            \
	_Static_assert(__builtin_offsetof(struct lwscale_##name, field) == \
			       (offset),                                   \
		       #field)

AT(info, version, 0);
AT(info, abi, 32);
AT(info, isolations, 36);
AT(info, default_isolation, 40);
AT(info, max_workers, 44);
AT(info, max_duration_ns, 48);
AT(info, max_memory, 56);
SIZE(info, 64);

AT(describe, table, 0);
AT(describe, index, 4);
AT(describe, scenario, 8);
AT(describe, flags, 12);
AT(describe, type, 16);
AT(describe, size, 20);
AT(describe, min, 24);
AT(describe, max, 32);
AT(describe, initial, 40);
AT(describe, name, 48);
AT(describe, help, 80);
AT(describe, choices, 240);
SIZE(describe, 400);

AT(band, weight, 0);
AT(band, ranks, 8);
AT(band, pad, 12);
SIZE(band, 16);

AT(setting, name, 0);
AT(setting, value, 32);
AT(setting, data, 40);
AT(setting, data_size, 48);
AT(setting, pad, 52);
SIZE(setting, 56);

AT(create, scenario, 0);
AT(create, lock, 32);
AT(create, flags, 64);
AT(create, isolation, 68);
AT(create, workers, 72);
AT(create, nr_settings, 76);
AT(create, setting_size, 80);
AT(create, pad, 84);
AT(create, settings, 88);
AT(create, cpus, 96);
AT(create, warmup_ns, 104);
AT(create, duration_ns, 112);
AT(create, window_ns, 120);
AT(create, seed, 128);
AT(create, memory, 136);
AT(create, error, 144);
SIZE(create, 400);

AT(work, worker, 0);
AT(work, phase, 4);
AT(work, flags, 8);
AT(work, pad, 12);
AT(work, error, 16);
SIZE(work, 272);

AT(stop, flags, 0);
AT(stop, pad, 4);
SIZE(stop, 8);

AT(record, worker, 0);
AT(record, lock_class, 4);
AT(record, mode, 6);
AT(record, counter, 8);
AT(record, pad, 12);
AT(record, value, 16);
AT(record, low, 24);
AT(record, high, 32);
SIZE(record, 40);

AT(results, worker, 0);
AT(results, record_size, 4);
AT(results, capacity, 8);
AT(results, count, 12);
AT(results, records, 16);
SIZE(results, 24);

AT(region, index, 0);
AT(region, stride, 4);
AT(region, address, 8);
AT(region, bytes, 16);
AT(region, name, 24);
SIZE(region, 56);

AT(destroy, flags, 0);
AT(destroy, pad, 4);
SIZE(destroy, 8);

AT(lock_create, lock, 0);
AT(lock_create, flags, 32);
AT(lock_create, max_holders, 36);
SIZE(lock_create, 40);

AT(attach, flags, 0);
AT(attach, pad, 4);
SIZE(attach, 8);

AT(acquire, mode, 0);
AT(acquire, flags, 4);
AT(acquire, deadline_ns, 8);
SIZE(acquire, 16);

AT(release, flags, 0);
AT(release, pad, 4);
AT(release, value, 8);
SIZE(release, 16);

AT(wait_var, flags, 0);
AT(wait_var, changed, 4);
AT(wait_var, deadline_ns, 8);
AT(wait_var, value, 16);
SIZE(wait_var, 24);

AT(update_var, flags, 0);
AT(update_var, pad, 4);
AT(update_var, value, 8);
SIZE(update_var, 16);

AT(lock_state, flags, 0);
AT(lock_state, max_holders, 4);
AT(lock_state, attached, 8);
AT(lock_state, shared, 12);
AT(lock_state, exclusive, 16);
AT(lock_state, sleeping, 20);
AT(lock_state, variable, 24);
SIZE(lock_state, 32);

#endif
