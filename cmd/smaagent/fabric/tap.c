// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The ring that taps read. */
#include "tap.h"

#include <string.h>

#include "slot.h"
#include "timers.h"

void tap_record(struct fabric *fabric, struct port *port, const struct packet *packet,
		enum tap_kind kind)
{
	struct header *header = fabric->header;
	struct tap_event *event = &fabric->tap[header->tap_head % TAP_EVENTS];

	event->packet = *packet;
	event->time_ns = clock_ns(CLOCK_REALTIME);
	event->own_lid = port_lid(port) | (packet->address.path_bits & port_lmc_mask(port));
	event->own_gid = port_gid(port);
	event->pkey = port_pkey(fabric, port, packet->address.pkey_index);
	event->kind = kind;
	event->sender_kind = SLOT_FREE;
	if (packet->sender_slot != NONE) {
		const struct slot *sender = &fabric->slots[packet->sender_slot];

		event->sender_kind = sender->kind;
		event->pid = sender->pid;
		memcpy(event->comm, sender->comm, sizeof(event->comm));
	}
	store_barrier();
	header->tap_head++;

	if (!header->taps_waiting)
		return;
	for (uint32_t i = 0; i < header->slot_top; i++)
		if (fabric->slots[i].kind == SLOT_TAP)
			slot_wake(&fabric->slots[i]);
	header->taps_waiting = false;
}

size_t tap_read(const struct fabric *fabric, struct tap_cursor *cursor, struct tap_event *events,
		size_t room)
{
	uint64_t head = fabric->header->tap_head;
	size_t count = 0;

	/* The oldest entry may be half overwritten by a writer that died. */
	if (head - cursor->next >= TAP_EVENTS) {
		cursor->lost += head - cursor->next - (TAP_EVENTS - 1);
		cursor->next = head - (TAP_EVENTS - 1);
	}
	while (count < room && cursor->next != head)
		events[count++] = fabric->tap[cursor->next++ % TAP_EVENTS];
	return count;
}
