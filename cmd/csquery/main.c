// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
// csquery: RDMA counters and counter sets, of this host or the whole fabric.

#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <unistd.h>

#include "check/check.h"
#include "commands.h"

/* From the folder of this program, so that an installed tree can be moved. */
#define VERBS_PROGRAM "../lib/rdmakit/csquery-verbs"

/* Loading libibverbs, and libnl for it, would add a fifth to the cost of every other command. */
static int run_with_verbs(int argc, const char **argv)
{
	char *self = realpath("/proc/self/exe", NULL), *path;
	const char **words;

	if (!self) {
		complain_errno(-errno, "cannot tell where csquery is installed");
		return EXIT_FAILURE;
	}
	path = xasprintf("%s/" VERBS_PROGRAM, dirname(self));
	words = xcalloc((size_t)argc + 2, sizeof(*words));
	words[0] = program_invocation_name;
	memcpy(words + 1, argv, (size_t)argc * sizeof(*words));
	execv(path, (char **)words);
	complain("cannot run %s: %s; install rdmakit again", path, strerror(errno));
	free(words);
	free(path);
	free(self);
	return EXIT_FAILURE;
}

static const struct command commands[] = {
	{ "list", "this host's counters: [DEV[:PORT]] [COUNTER...]", list_command },
	{ "ports", "each port's state, link layer, rate and identity", ports_command },
	{ "describe", "what each counter is and what it means when it rises", run_with_verbs },
	{ "check", "a monitoring plugin: errors, flaps, ports down or slowed", check_command,
	  CHECK_UNKNOWN },
	{ "fabric", "every port of the InfiniBand fabric: [check] [TARGET...]", fabric_command },
	{ "set", "counter sets bound to queue pairs, and optional counters", set_command },
	{ "flow", "count the packets and bytes of one flow with verbs counters", run_with_verbs },
	{ 0 },
};

static const struct tool csquery = {
	.about = "Show RDMA counters and counter sets, of this host or the whole fabric.",
	.commands = commands,
	.default_command = "list",
	.examples =
		"  csquery                           traffic, and errors that are not zero\n"
		"  csquery --watch 1 mlx5_0:1        rates and link use\n"
		"  csquery --json --state FILE       every counter's growth since the last run\n"
		"  csquery --prometheus --write /var/lib/prometheus/node-exporter/rdma.prom\n",
};

int main(int argc, const char **argv)
{
	return cli_dispatch(&csquery, argc, argv);
}
