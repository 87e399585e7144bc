// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Sends a packet and sees it through: to a node's own agents and back, or to a program. */
#include "deliver.h"

#include "agents.h"
#include "carry.h"
#include "faults.h"
#include "link.h"
#include "pma.h"
#include "slot.h"
#include "sma.h"
#include "tap.h"
#include "timers.h"
#include "traps.h"

struct flight {
	struct slot *sender; /* NULL for an SMA */
	struct packet *packet;
	struct journey journey;
	uint16_t pkey;
	struct port *retrain; /* a link to reset, once the reply has crossed it */
};

enum landing {
	LANDED_ELSEWHERE,
	LANDED_AT_SENDER,
	TURNED_AROUND, /* the packet is now the reply */
};

/* Keys match if their partitions do, unless both are limited members (IBA 10.9.3). */
static bool admit_pkey(struct fabric *fabric, struct port *port, uint16_t pkey, uint16_t *index)
{
	uint16_t partition = pkey & ~PKEY_FULL_MEMBER;

	for (uint16_t i = 0; partition && i < PORT_PKEYS; i++) {
		uint16_t own = port_pkey(fabric, port, i);

		if ((own & ~PKEY_FULL_MEMBER) == partition && ((own | pkey) & PKEY_FULL_MEMBER)) {
			*index = i;
			return true;
		}
	}
	count_violation(&port->info.p_key_violations);
	counter_add(fabric, port, COUNTER_RCV_CONSTRAINT_ERRORS, 1);
	return false;
}

/* The checks of the receiving port and of its MAD layer. */
static bool admit(struct fabric *fabric, struct flight *flight, struct port *port)
{
	struct packet_address *address = &flight->packet->address;
	const struct umad_hdr *hdr = &flight->packet->mad.hdr;
	bool smp = class_is_smp(hdr->mgmt_class);

	if (hdr->base_version != UMAD_BASE_VERSION || address->peer_qp != (smp ? 0 : 1))
		return false;
	address->pkey_index = 0;
	address->peer_lid = flight->journey.slid;
	address->path_bits = flight->journey.dlid & port_lmc_mask(port);
	return smp || admit_pkey(fabric, port, flight->pkey, &address->pkey_index);
}

/* A MAD layer drops these. The one behind a wire is left to do so itself. */
static bool is_senseless_cm(const struct umad_hdr *hdr)
{
	return hdr->mgmt_class == UMAD_CLASS_CM && hdr->method != UMAD_METHOD_SEND &&
	       hdr->attr_id != htobe16(UMAD_ATTR_CLASS_PORT_INFO);
}

static enum landing hand_to_program(struct fabric *fabric, struct flight *flight, struct slot *slot)
{
	struct packet *packet = flight->packet;

	if (slot->kind == SLOT_WIRE && packet->mad.hdr.mgmt_class == UMAD_CLASS_SUBN_DIRECTED_ROUTE)
		packet->mad.smp.hop_ptr = flight->journey.cable_hop_ptr;
	if (!packet->due_ns)
		tap_arrival(fabric, &fabric->ports[slot->port], packet);
	if (slot == flight->sender)
		return LANDED_AT_SENDER;
	slot_push(fabric, slot, packet);
	return LANDED_ELSEWHERE;
}

static enum landing land(struct fabric *fabric, struct flight *flight)
{
	struct port *in = flight->journey.port, *port = end_port(in);
	struct packet *packet = flight->packet;
	struct umad_hdr *hdr = &packet->mad.hdr;
	enum fault_verdict verdict;
	struct slot *slot;

	if (!admit(fabric, flight, port))
		return LANDED_ELSEWHERE;
	verdict = faults_at_node(fabric, in, packet);
	if (verdict != FAULT_PASSED)
		return verdict == FAULT_ANSWERED ? TURNED_AROUND : LANDED_ELSEWHERE;

	if (sma_takes(hdr)) {
		if (hdr_is_response(hdr))
			tap_arrival(fabric, port, packet);
		return sma_handle(fabric, in, packet, &flight->retrain) ? TURNED_AROUND :
									  LANDED_ELSEWHERE;
	}
	if (pma_takes(hdr)) {
		pma_handle(fabric, in, &packet->mad);
		return TURNED_AROUND;
	}
	slot = agents_find_slot(fabric, port, &packet->mad);
	if (is_senseless_cm(hdr) && !(slot && slot->kind == SLOT_WIRE))
		return LANDED_ELSEWHERE;
	if (slot)
		return hand_to_program(fabric, flight, slot);
	if (!hdr_is_get_or_set(hdr) || hdr_is_response(hdr))
		return LANDED_ELSEWHERE;
	hdr_make_response(hdr, UMAD_STATUS_ATTR_NOT_SUPPORTED);
	return TURNED_AROUND;
}

/* Addresses the packet as its receiver will see it, and carries it there. */
static bool take_off(struct fabric *fabric, struct flight *flight, struct port *from,
		     const struct slot *slot)
{
	struct packet *packet = flight->packet;
	struct packet_address *address = &packet->address;
	struct port *port = end_port(from);

	packet->sender_port = port_index(fabric, port);
	packet->sender_slot = slot ? slot_index(fabric, slot) : NONE;
	tap_departure(fabric, port, packet);
	flight->pkey = port_pkey(fabric, port, address->pkey_index);
	flight->journey = (struct journey){
		.port = from,
		.slid = port_lid(port) | (address->path_bits & port_lmc_mask(port)),
		.dlid = address->peer_lid,
		.smi_done = slot && slot->kind == SLOT_WIRE,
	};
	if (address->has_grh)
		address->peer_gid = port_gid(port);
	return carry(fabric, &packet->mad, &flight->journey);
}

static bool fly(struct fabric *fabric, struct port *from, struct slot *sender,
		struct packet *packet)
{
	struct flight flight = { .sender = sender, .packet = packet };
	enum landing landing = TURNED_AROUND;

	packet->due_ns = 0;
	/* A reply is never answered, so there are two legs at most. */
	while (landing == TURNED_AROUND && take_off(fabric, &flight, from, sender)) {
		landing = land(fabric, &flight);
		from = flight.journey.port;
		sender = NULL;
	}
	if (flight.retrain)
		link_reset(fabric, flight.retrain);
	return landing == LANDED_AT_SENDER;
}

bool fabric_send(struct fabric *fabric, struct slot *sender, struct packet *packet)
{
	bool came_back = fly(fabric, &fabric->ports[sender->port], sender, packet);

	if (fabric->header->traps_raised)
		traps_send(fabric);
	return came_back;
}

void fabric_send_from_sma(struct fabric *fabric, struct port *port, struct packet *packet)
{
	fly(fabric, port, NULL, packet);
}
