/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The clock, and a heap of deadlines. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <time.h>

#include "libcommon/util.h"

#define NEVER UINT64_MAX

static inline uint64_t now_ns(void)
{
	return clock_ns(CLOCK_MONOTONIC);
}

static inline struct timespec timespec_from_ns(uint64_t ns)
{
	return (struct timespec){ (time_t)(ns / NS_PER_S), (long)(ns % NS_PER_S) };
}

/* As poll() reads a timeout. */
static inline uint64_t deadline_after_ms(int timeout_ms)
{
	return timeout_ms < 0 ? NEVER : now_ns() + (uint64_t)timeout_ms * NS_PER_MS;
}

static inline uint64_t earlier(uint64_t a, uint64_t b)
{
	return a < b ? a : b;
}

/* The first member of whatever it times. */
struct timer {
	uint64_t due_ns;
	uint64_t order; /* equal deadlines come out as they went in */
	size_t position;
};

/* All zeros is empty. */
struct timers {
	struct timer **heap;
	size_t count;
	size_t room;
	uint64_t next_order;
};

int timers_add(struct timers *timers, struct timer *timer, uint64_t due_ns);
void timers_move(struct timers *timers, struct timer *timer, uint64_t due_ns);
void timers_remove(struct timers *timers, struct timer *timer);

/* Frees the heap, and each timer in it with free(). */
void timers_free(struct timers *timers);

static inline uint64_t timers_next_ns(const struct timers *timers)
{
	return timers->count ? timers->heap[0]->due_ns : NEVER;
}

/* The earliest timer if its time has come, else NULL. It stays in the heap. */
static inline struct timer *timers_expired(const struct timers *timers)
{
	return timers->count && timers_next_ns(timers) <= now_ns() ? timers->heap[0] : NULL;
}
