// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Usage: forbid seccomp|ptrace COMMAND...
 *
 * Runs a command as a sandbox would that refuses it that system call.
 */
#include <err.h>
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

static void forbid(unsigned int call)
{
	struct sock_filter steps[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS,
			 offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};
	struct sock_fprog program = { sizeof(steps) / sizeof(*steps), steps };

	if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
	    prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program))
		err(1, "cannot install a filter");
}

int main(int argc, char **argv)
{
	if (argc < 3)
		errx(2, "usage: forbid seccomp|ptrace COMMAND...");
	forbid(strcmp(argv[1], "ptrace") ? SYS_seccomp : SYS_ptrace);
	execvp(argv[2], argv + 2);
	err(1, "%s", argv[2]);
}
