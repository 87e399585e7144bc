/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The OpenSM that --sm starts, with its configuration, log and cache in the fabric's folder. */
#pragma once

#include "cmd/smaagent/fabric/state.h"

struct opensm {
	pid_t pid;  /* 0 if it is not running */
	int status; /* with which it ended */
	char *log_path;
	FILE *log;
	off_t log_read;
	char last_error[256];
};

/* Writes the configuration: ours, then @options, "NAME VALUE" or "NAME=VALUE", up to a NULL. */
int opensm_configure(struct opensm *sm, const struct fabric *fabric, const char *const *options);

/* For the child: becomes OpenSM, or returns an exit status. */
int opensm_exec(const struct opensm *sm, const struct fabric *fabric, const char *preload);

/* Reads what is new in the log. Returns whether the subnet has come up. */
bool opensm_is_up(struct opensm *sm);

/* Says that OpenSM did @what, and quotes its last error. */
void opensm_complain(struct opensm *sm, const char *what);

void opensm_stop(struct opensm *sm);
