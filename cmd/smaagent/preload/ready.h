/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The messages that wait for umad_recv(), and the descriptor that says so. */
#pragma once

#include "cmd/smaagent/fabric/state.h"

struct message {
	struct packet packet;
	uint8_t *whole; /* a reassembled RMPP message, or NULL */
	uint32_t length;
	uint32_t agent;
	uint32_t status;  /* 0 or ETIMEDOUT */
	uint32_t retries; /* that a send which timed out was allowed */
};

/*
 * The descriptor is readable whenever a message waits. Unless the program has asked for it, it
 * stays so until a read gives up, which keeps system calls out of a busy exchange.
 */
struct ready_queue {
	struct message *messages;
	uint32_t room; /* a power of two */
	uint32_t head;
	uint32_t tail;
	int fd;
	bool readable;
	bool exact;

	uint32_t bell; /* a futex, on which threads in umad_recv() sleep */
	bool has_sleeper;
	bool owes_ring;
};

int ready_open(struct ready_queue *queue);
void ready_close(struct ready_queue *queue);
bool ready_grow(struct ready_queue *queue);
void ready_set_readable(struct ready_queue *queue, bool readable);

/* A thread that is woken under the lock would only block on it, so ready_unlock() does that. */
static inline void ready_wake(struct ready_queue *queue)
{
	if (!queue->has_sleeper)
		return;
	queue->has_sleeper = false;
	queue->owes_ring = true;
	queue->bell++;
}

void ready_unlock(struct ready_queue *queue, struct fabric *fabric);

/*
 * Drops the lock and sleeps until ready_wake(), @until_ns or a signal (-EINTR). The thread may be
 * cancelled here.
 */
int ready_sleep(struct ready_queue *queue, struct fabric *fabric, uint64_t until_ns);

/* Room for one more message, which ready_push() then adds. NULL if the queue is full. */
static inline struct message *ready_reserve(struct ready_queue *queue)
{
	if (queue->tail - queue->head == queue->room && !ready_grow(queue))
		return NULL;
	return &queue->messages[queue->tail & (queue->room - 1)];
}

static inline void ready_push(struct ready_queue *queue)
{
	queue->tail++;
	ready_wake(queue);
	if (!queue->readable)
		ready_set_readable(queue, true);
}

static inline struct message *ready_peek(const struct ready_queue *queue)
{
	return queue->head == queue->tail ? NULL :
					    &queue->messages[queue->head & (queue->room - 1)];
}

static inline void ready_pop(struct ready_queue *queue)
{
	uint8_t *whole = queue->messages[queue->head++ & (queue->room - 1)].whole;

	if (whole)
		free(whole);
	if (queue->exact && queue->head == queue->tail)
		ready_set_readable(queue, false);
}
