/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * Runs jobs that may block for ever, and comes back on time. The workers are processes: a thread
 * stuck in a firmware call cannot be killed, and would keep this one from exiting.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/types.h>

#define CREW_MAX 256

struct job {
	uint64_t key; /* the same from run to run */
	/* -ETIME if it did not finish, -EBUSY if still stuck from before, -ECHILD if its worker
	 * died. */
	int error;
	const void *result; /* aligned for any type; lasts until the next run */
	size_t size;
};

struct work {
	/* Runs in a worker. Returns 0 or a negative errno value. */
	int (*do_job)(size_t index, FILE *result, void *ctx);
	void *ctx;
	int keep_fd; /* the one descriptor that a worker inherits; its standard streams are closed
		      */
};

struct worker {
	pid_t pid; /* 0 once reaped */
	int fd;	   /* -1 after the end of its output */
	uint64_t stuck_on;
	char *output;
	size_t size;
	size_t room;
};

/* All zeros to start with. */
struct crew {
	struct worker workers[CREW_MAX];
	size_t count;
};

/* One worker does all the jobs in order. More are hired only while it is held up. */
int crew_run(struct crew *crew, struct job *jobs, size_t count, const struct work *work,
	     int64_t allowed_ns);
void crew_free(struct crew *crew);
