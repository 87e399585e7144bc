// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The messages that wait for umad_recv(), and the descriptor that says so. */
#include "ready.h"

#include <errno.h>
#include <sys/eventfd.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
	FIRST_ROOM = 16,
	MOST_ROOM = 1 << 18
};

int ready_open(struct ready_queue *queue)
{
	*queue = (struct ready_queue){ .fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK) };
	return queue->fd < 0 ? -errno : 0;
}

void ready_close(struct ready_queue *queue)
{
	while (ready_peek(queue))
		ready_pop(queue);
	free(queue->messages);
	close(queue->fd);
}

bool ready_grow(struct ready_queue *queue)
{
	uint32_t room = queue->room ? 2 * queue->room : FIRST_ROOM;
	struct message *messages = room <= MOST_ROOM ? malloc(room * sizeof(*messages)) : NULL;

	if (!messages)
		return false;
	for (uint32_t i = queue->head; i != queue->tail; i++)
		messages[i & (room - 1)] = queue->messages[i & (queue->room - 1)];
	free(queue->messages);
	queue->messages = messages;
	queue->room = room;
	return true;
}

/* read() and write() would let the thread be cancelled half way. */
void ready_signal(int fd)
{
	uint64_t one = 1;

	if (fd >= 0)
		syscall(SYS_write, fd, &one, sizeof(one));
}

void ready_set_readable(struct ready_queue *queue, bool readable)
{
	uint64_t taken;

	if (readable && !queue->readable) {
		queue->unread++;
		queue->owes_signal = true;
		if (queue->exact)
			ready_signal(ready_take_signal(queue));
	} else if (!readable) {
		if (ready_take_signal(queue) >= 0)
			queue->unread--;
		if (queue->unread && syscall(SYS_read, queue->fd, &taken, sizeof(taken)) > 0)
			queue->unread -= taken;
	}
	queue->readable = readable;
}
