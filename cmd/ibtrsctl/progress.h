/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Waiting for the kernel, with a line of progress on a terminal when it takes long. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Writes a whole command in one call. Returns 0 or a negative errno value. */
int progress_write(const char *label, int fd, const char *command);
/* Polls until done(subject). Returns false if the time runs out first. */
bool progress_await(const char *label, int64_t timeout_ns, bool (*done)(void *subject),
		    void *subject);
