/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The fabric's side of an attached process: its inbox, its doorbell, and its end. */
#pragma once

#include "state.h"

static inline uint32_t slot_index(const struct fabric *fabric, const struct slot *slot)
{
	return (uint32_t)(slot - fabric->slots);
}

static inline bool slot_is_attached(const struct slot *slot)
{
	return slot->kind != SLOT_FREE && slot->kind != SLOT_DISCONNECTED;
}

/* Takes a slot for as long as @fd, from fabric_open_file(), stays open. -EUSERS if none is free. */
int slot_claim(struct fabric *fabric, int fd, enum slot_kind kind, uint32_t port,
	       struct slot **result);

/* To its process, the device has then been removed. */
void slot_disconnect(struct fabric *fabric, struct slot *slot);

/* Releases the slot if its process has gone, and says whether it did. */
bool slot_reap(struct fabric *fabric, struct slot *slot);
void slots_reap(struct fabric *fabric);

/* Makes up for whatever a process that died with the lock left undone, and wakes everyone. */
void slots_repair(struct fabric *fabric);

/* A full inbox drops the packet, as a full receive queue does. */
void slot_push(struct fabric *fabric, struct slot *slot, const struct packet *packet);
bool slot_pop(struct fabric *fabric, struct slot *slot, struct packet *packet);

void slot_wake(struct slot *slot);

/* Drops the lock until slot_wake(), @deadline_ns or a signal. */
void slot_sleep(struct fabric *fabric, struct slot *slot, uint64_t deadline_ns);

struct slot *slots_find_wire(struct fabric *fabric, const struct port *port);

/* Tells the port's wire endpoint, if it has one, that something about the port has changed. */
void slots_notify(struct fabric *fabric, const struct port *port);
