/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The messages that wait for umad_recv(), and the descriptor that says so. */
#pragma once

#include "cmd/smaagent/fabric/packet.h"

struct message {
	struct packet packet;
	uint8_t *whole; /* a reassembled RMPP message, or NULL */
	uint32_t length;
	uint32_t agent;
	uint32_t status; /* 0 or ETIMEDOUT */
};

/*
 * The descriptor is readable whenever a message waits. Unless the program has asked for it, it
 * stays so until a read finds nothing, which keeps system calls out of a busy exchange.
 */
struct ready_queue {
	struct message *messages;
	uint32_t room; /* a power of two */
	uint32_t head;
	uint32_t tail;
	int fd;
	uint32_t unread; /* signals given or owed, and not yet taken back */
	bool readable;
	bool owes_signal;
	bool exact;
};

int ready_open(struct ready_queue *queue);
void ready_close(struct ready_queue *queue);
bool ready_grow(struct ready_queue *queue);
void ready_set_readable(struct ready_queue *queue, bool readable);

/*
 * A thread that is woken under the lock would only block on it. So whoever drops the lock takes
 * any signal that is owed, as a descriptor or -1, and then gives it.
 */
static inline int ready_take_signal(struct ready_queue *queue)
{
	if (!queue->owes_signal)
		return -1;
	queue->owes_signal = false;
	return queue->fd;
}

void ready_signal(int fd);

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
