// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * The calling thread's NUMA policy, changed for the length of CREATE. The bare
 * system calls can put back exactly the policy that they found.
 */
#include <errno.h>
#include <glob.h>
#include <linux/mempolicy.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "userspace/lib/internal.h"

static int get_policy(struct lws_mempolicy *policy, unsigned long flags)
{
	if (syscall(SYS_get_mempolicy, &policy->mode, policy->nodes,
		    (unsigned long)LWS_MAX_NODES, NULL, flags))
		return -errno;
	return 0;
}

static int set_policy(const struct lws_mempolicy *policy)
{
	/* The kernel reads one bit fewer than it is told. */
	if (syscall(SYS_set_mempolicy, policy->mode, policy->nodes,
		    LWS_MAX_NODES + 1UL))
		return -errno;
	return 0;
}

static int bad_node(uint32_t node)
{
	return lws_fail(
		-EINVAL,
		"NUMA node %u has no memory that this process may use: choose another",
		node);
}

static bool has_only_node_0(void)
{
	glob_t others;
	int err = glob("/sys/devices/system/node/node[1-9]*", 0, NULL, &others);

	globfree(&others);
	return err == GLOB_NOMATCH;
}

int lws_mempolicy_enter(const struct lwscale_spec *spec,
			struct lws_mempolicy *saved)
{
	bool bind = spec->mem_policy == LWSCALE_MEM_BIND;
	struct lws_mempolicy policy = {};
	uint32_t node = spec->mem_node;
	int err;

	memset(saved, 0, sizeof(*saved));
	if (spec->mem_policy == LWSCALE_MEM_INHERIT)
		return 0;
	if (bind && node >= LWS_MAX_NODES)
		return bad_node(node);

	err = get_policy(saved, 0);
	/* Without policies, memory is still where it was asked to be. */
	if (err && has_only_node_0())
		return bind && node ? bad_node(node) : 0;
	if (err == -ENOSYS)
		return lws_fail(
			-EOPNOTSUPP,
			"this kernel cannot place memory on nodes; drop the memory policy, or for the uml guest start it under numactl");
	if (err)
		return lws_fail_errno(err, "read the memory policy");

	if (bind)
		policy.nodes[node / LWS_LONG_BITS] = 1UL
						     << node % LWS_LONG_BITS;
	else
		err = get_policy(&policy, MPOL_F_MEMS_ALLOWED);
	policy.mode = bind ? MPOL_BIND : MPOL_INTERLEAVE;
	if (!err)
		err = set_policy(&policy);
	if (err == -EINVAL && bind)
		return bad_node(node);
	return err ? lws_fail_errno(err, "set the memory policy") : 0;
}

void lws_mempolicy_leave(const struct lwscale_spec *spec,
			 const struct lws_mempolicy *saved)
{
	if (spec->mem_policy != LWSCALE_MEM_INHERIT)
		set_policy(saved);
}
