/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Something that two threads use in turn, so that what they do with it stays in order. */
#pragma once

#include <semaphore.h>

#define WORKERS 2

struct turns {
	sem_t of[WORKERS];
};

/* Worker 0 goes first. */
static inline void turns_start(struct turns *turns)
{
	for (unsigned int worker = 0; worker < WORKERS; worker++)
		sem_init(&turns->of[worker], 0, worker == 0);
}

static inline void turn_take(struct turns *turns, unsigned int worker)
{
	while (sem_wait(&turns->of[worker]))
		;
}

static inline void turn_pass(struct turns *turns, unsigned int worker)
{
	sem_post(&turns->of[(worker + 1) % WORKERS]);
}
