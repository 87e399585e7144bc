/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The file that carries a history from run to run, held by one run at a time. */
#pragma once

#include "codec.h"

struct state_file {
	const char *path;
	struct state_owner owner;
	int fd;	      /* locked; -1 when not held */
	bool created; /* and still empty */
};

/* All of these say why they fail. */

/* Waits for other runs until @deadline_ns on CLOCK_MONOTONIC, then fails with -EWOULDBLOCK. */
int state_file_lock(struct state_file *file, int64_t deadline_ns);
/* Fills the empty @history. A file that is damaged or someone else's must then not be saved. */
int state_file_load(const struct state_file *file, struct history *history);
int state_file_save(struct state_file *file, const struct history *history);
void state_file_unlock(struct state_file *file);

/* Whether @path is another name for the locked file. */
bool state_file_is(const struct state_file *file, const char *path);
