# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# make install and make uninstall. The module is DKMS's to install; see docs/install.md.

PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib
INSTALL ?= install

# Quoted, so that a destination may have spaces.
to_prefix = '$(DESTDIR)$(PREFIX)'
to_lib = '$(DESTDIR)$(LIBDIR)'
to_doc = $(to_prefix)/share/doc/lwscale

MANUALS = $(notdir $(wildcard docs/man/*.[1-8]))
# The pages and the sources that they link to. Each keeps its path in the tree, so that the links work.
DOCUMENTS = README.md CHANGELOG.md LICENSE $(wildcard docs/*.* docs/ABI/*) \
	$(addprefix module/,host_locks.h param.h stats/counters.h) userspace/sim/atomic.h \
	$(addprefix module/locks/,all.h list.h lw_cas_spin.c lw_cas_spin.h lw_split.c tas.c tas.h) \
	$(addprefix module/locks/base/,lock.h queue.h spin.h spin_in_queue.h wait.h) \
	$(wildcard uapi/*.h) userspace/traces/record userspace/lib/liblwscale.h userspace/lib/examples/shared_counter.c
OWN_FOLDERS = include/lwscale share/lwscale share/doc/lwscale

# $(call copy,FILES,FOLDER), under the prefix
copy = $(INSTALL) -m 644 -D -t $(to_prefix)/$2 $1
# $(call fill_in,TEMPLATE,FILE)
fill_in = sed -e 's|@VERSION@|$(VERSION)|g' -e 's|@PREFIX@|$(PREFIX)|' -e 's|@LIBDIR@|$(LIBDIR)|' $1 | \
	$(INSTALL) -m 644 -D /dev/stdin $2
manual_path = $(to_prefix)/share/man/man$(subst .,,$(suffix $1))/$1

check_prefix = @case '$(PREFIX):$(LIBDIR)' in /*:/*) ;; *) \
	echo "PREFIX and LIBDIR must be absolute paths, such as PREFIX=$$HOME/.local" >&2; exit 2 ;; esac
# Only root can, and a staged tree is not this machine's.
update_linker_cache = @[ -n '$(DESTDIR)' ] || [ "$$(id -u)" != 0 ] || PATH=$$PATH:/sbin ldconfig

.PHONY: install uninstall

install: userspace ## the tool, library and manual, under PREFIX (/usr/local) and DESTDIR
	$(check_prefix)
	$(INSTALL) -D -t $(to_prefix)/bin $(BUILD)/bin/lwscale
	$(INSTALL) -m 644 -D -t $(to_lib) $(BUILD)/lib/liblwscale.so.$(VERSION)
	ln -sf liblwscale.so.$(VERSION) $(to_lib)/$(SONAME)
	ln -sf $(SONAME) $(to_lib)/liblwscale.so
	$(call fill_in,userspace/packaging/lwscale.pc.in,$(to_lib)/pkgconfig/lwscale.pc)
	$(call copy,userspace/lib/liblwscale.h,include/lwscale)
	$(call copy,$(wildcard uapi/*.h),include/lwscale/uapi)
	$(call copy,$(STUDIES),share/lwscale/studies)
	$(call copy,$(MACHINES),share/lwscale/machines)
	$(call copy,$(TRACES) userspace/traces/partitions.sql,share/lwscale/traces)
	$(INSTALL) -D -t $(to_prefix)/share/lwscale/traces userspace/traces/record
	$(call copy,userspace/packaging/60-lwscale.rules,share/doc/lwscale)
	for file in $(DOCUMENTS); do $(INSTALL) -m 644 -D $$file $(to_doc)/$$file || exit; done
	$(INSTALL) -m 644 -D userspace/packaging/lwscale.bash \
		$(to_prefix)/share/bash-completion/completions/lwscale
	$(foreach page,$(MANUALS),$(call fill_in,docs/man/$(page),$(call manual_path,$(page))) &&) true
	$(foreach page,$(MANUALS),$(INSTALL) -m 644 -D $(call manual_path,$(page)) $(to_doc)/docs/man/$(page) &&) true
	$(update_linker_cache)

# It names each file, and so keeps any study that a user has put beside ours.
uninstall: ## remove what install put there
	$(check_prefix)
	rm -f $(addprefix $(to_lib)/,liblwscale.so $(SONAME) liblwscale.so.$(VERSION) pkgconfig/lwscale.pc)
	rm -f $(addprefix $(to_prefix)/,bin/lwscale share/bash-completion/completions/lwscale \
		include/lwscale/liblwscale.h $(addprefix include/lwscale/,$(wildcard uapi/*.h)) \
		$(patsubst userspace/%,share/lwscale/%,$(STUDIES) $(MACHINES) $(wildcard userspace/traces/*)))
	rm -f $(addprefix $(to_doc)/,60-lwscale.rules $(DOCUMENTS) $(addprefix docs/man/,$(MANUALS)))
	rm -f $(foreach page,$(MANUALS),$(call manual_path,$(page)))
	for folder in $(addprefix $(to_prefix)/,$(OWN_FOLDERS)); do \
		[ ! -d "$$folder" ] || find "$$folder" -type d -empty -delete; \
	done
	$(update_linker_cache)
