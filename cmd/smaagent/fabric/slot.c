// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The fabric's side of an attached process: its inbox, its doorbell, and its end. */
#include "slot.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "link.h"
#include "store.h"
#include "timers.h"

enum {
	INBOX_GROWTH = 64
};

static struct flock slot_byte(uint32_t index)
{
	return (struct flock){
		.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = index, .l_len = 1
	};
}

static void recount(struct fabric *fabric)
{
	struct header *header = fabric->header;
	uint32_t top = 0, taps = 0;

	for (uint32_t i = 0; i < header->slot_top; i++) {
		if (fabric->slots[i].kind != SLOT_FREE)
			top = i + 1;
		taps += fabric->slots[i].kind == SLOT_TAP;
	}
	header->slot_top = top;
	header->tap_count = taps;
}

static struct slot *lock_free_slot(struct fabric *fabric, int fd)
{
	for (uint32_t i = 0; i < FABRIC_SLOTS; i++) {
		struct flock byte = slot_byte(i);

		if (fabric->slots[i].kind == SLOT_FREE && !fcntl(fd, F_OFD_SETLK, &byte))
			return &fabric->slots[i];
	}
	return NULL;
}

int slot_claim(struct fabric *fabric, int fd, enum slot_kind kind, uint32_t port,
	       struct slot **result)
{
	struct slot *slot = lock_free_slot(fabric, fd);

	if (!slot) {
		slots_reap(fabric);
		slot = lock_free_slot(fabric, fd);
	}
	if (!slot)
		return -EUSERS;
	if (!fabric_inbox(fabric, slot_index(fabric, slot)))
		return -ENOMEM;
	*slot = (struct slot){ .port = port, .pid = getpid(), .inbox_backed = slot->inbox_backed };
	prctl(PR_GET_NAME, slot->comm);
	if (fabric->header->slot_top <= slot_index(fabric, slot))
		fabric->header->slot_top = slot_index(fabric, slot) + 1;
	store_barrier();
	slot->kind = kind;
	recount(fabric);
	*result = slot;
	return 0;
}

static void end_service(struct fabric *fabric, struct slot *slot, enum slot_kind kind)
{
	if (slot->capabilities)
		port_modify_capabilities(fabric, &fabric->ports[slot->port], 0, slot->capabilities);
	store_barrier();
	slot->capabilities = 0;
	slot->kind = kind;
	recount(fabric);
}

void slot_disconnect(struct fabric *fabric, struct slot *slot)
{
	end_service(fabric, slot, SLOT_DISCONNECTED);
	slot_wake(slot);
}

bool slot_reap(struct fabric *fabric, struct slot *slot)
{
	struct flock byte = slot_byte(slot_index(fabric, slot));

	if (slot->kind == SLOT_FREE || fcntl(fabric->fd, F_OFD_GETLK, &byte) ||
	    byte.l_type != F_UNLCK)
		return false;
	end_service(fabric, slot, SLOT_FREE);
	return true;
}

void slots_reap(struct fabric *fabric)
{
	for (uint32_t i = 0; i < fabric->header->slot_top; i++)
		slot_reap(fabric, &fabric->slots[i]);
}

void slots_repair(struct fabric *fabric)
{
	recount(fabric);
	for (uint32_t i = 0; i < fabric->header->slot_top; i++) {
		fabric->slots[i].sleeping = true;
		slot_wake(&fabric->slots[i]);
	}
}

static bool make_room(struct fabric *fabric, struct slot *slot)
{
	uint32_t at = slot->inbox_tail % INBOX_PACKETS;

	if (slot->inbox_tail - slot->inbox_head == INBOX_PACKETS)
		return false;
	if (at < slot->inbox_backed)
		return true;
	if (fabric_reserve_inbox(fabric, slot_index(fabric, slot), at + INBOX_GROWTH))
		return false;
	slot->inbox_backed = at + INBOX_GROWTH;
	return true;
}

void slot_push(struct fabric *fabric, struct slot *slot, const struct packet *packet)
{
	struct packet *inbox = fabric_inbox(fabric, slot_index(fabric, slot));

	if (!inbox || !make_room(fabric, slot)) {
		counter_add(fabric, &fabric->ports[slot->port],
			    class_is_smp(packet->mad.hdr.mgmt_class) ? COUNTER_VL15_DROPPED :
								       COUNTER_QP1_DROPPED,
			    1);
		return;
	}
	inbox[slot->inbox_tail % INBOX_PACKETS] = *packet;
	store_barrier();
	slot->inbox_tail++;
	slot_wake(slot);
}

bool slot_pop(struct fabric *fabric, struct slot *slot, struct packet *packet)
{
	if (slot->inbox_head == slot->inbox_tail)
		return false;
	*packet = fabric->inboxes[slot_index(fabric, slot)][slot->inbox_head++ % INBOX_PACKETS];
	/* Starting over keeps a quiet inbox on its first page. */
	if (slot->inbox_head == slot->inbox_tail)
		slot->inbox_head = slot->inbox_tail = 0;
	return true;
}

void slot_wake(struct slot *slot)
{
	if (!slot->sleeping)
		return;
	slot->sleeping = false;
	slot->doorbell++;
	syscall(SYS_futex, &slot->doorbell, FUTEX_WAKE, INT_MAX, NULL, NULL, 0);
}

void slot_sleep(struct fabric *fabric, struct slot *slot, uint64_t deadline_ns)
{
	struct timespec deadline = timespec_from_ns(deadline_ns);
	uint32_t doorbell = slot->doorbell;

	slot->sleeping = true;
	fabric_unlock(fabric);
	syscall(SYS_futex, &slot->doorbell, FUTEX_WAIT_BITSET, doorbell,
		deadline_ns == NEVER ? NULL : &deadline, NULL, FUTEX_BITSET_MATCH_ANY);
	fabric_lock(fabric);
}

struct slot *slots_find_wire(struct fabric *fabric, const struct port *port)
{
	for (uint32_t i = 0; i < fabric->header->slot_top; i++) {
		struct slot *slot = &fabric->slots[i];

		if (slot->kind == SLOT_WIRE && slot->port == port_index(fabric, port))
			return slot;
	}
	return NULL;
}

void slots_notify(struct fabric *fabric, const struct port *port)
{
	struct slot *slot = slots_find_wire(fabric, port);

	if (slot) {
		slot->port_changed = true;
		slot_wake(slot);
	}
}
