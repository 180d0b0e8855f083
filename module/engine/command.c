// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "engine/command.h"

static unsigned int without_size(unsigned int cmd)
{
	return cmd & ~(_IOC_SIZEMASK << _IOC_SIZESHIFT);
}

static int carry_out(const struct command *command, void *owner, u64 user_arg,
		     size_t user_size)
{
	size_t size = _IOC_SIZE(command->cmd);
	bool in = _IOC_DIR(command->cmd) & _IOC_WRITE;
	bool out = _IOC_DIR(command->cmd) & _IOC_READ;
	u64 arg[MAX_ARGUMENT_BYTES / sizeof(u64)];
	int err, result;

	if (user_size < command->first_size)
		return -EINVAL;
	memset(arg, 0, size);
	err = in ? host_copy_in(arg, size, user_arg, user_size) : 0;
	/* Find out now, not after acting, that we cannot answer. */
	if (!err && in && out)
		err = host_copy_out(user_arg, user_size, arg, size);
	if (err)
		return err;

	result = command->handle(owner, arg);
	err = out ? host_copy_out(user_arg, user_size, arg, size) : 0;
	return err ?: result;
}

int command_run(const struct command *table, u32 count, void *owner,
		unsigned int cmd, u64 user_arg)
{
	u32 i;

	for (i = 0; i < count; i++)
		if (without_size(table[i].cmd) == without_size(cmd))
			return carry_out(&table[i], owner, user_arg,
					 _IOC_SIZE(cmd));
	return -ENOTTY;
}
