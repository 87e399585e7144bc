/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * The ring that taps read. It is overwritten when full, so no reader can hold the fabric up.
 *
 * Each MAD appears once, as its requester sees it: a request as it leaves, and a response as it
 * arrives. So a MAD lost in either direction leaves an unanswered request.
 */
#pragma once

#include "state.h"

/* @port is where the packet is now. */
void tap_record(struct fabric *fabric, struct port *port, const struct packet *packet,
		enum tap_kind kind);

static inline void tap_departure(struct fabric *fabric, struct port *port,
				 const struct packet *packet)
{
	if (fabric->header->tap_count && !hdr_is_response(&packet->mad.hdr))
		tap_record(fabric, port, packet, TAP_SENT);
}

static inline void tap_arrival(struct fabric *fabric, struct port *port,
			       const struct packet *packet)
{
	if (fabric->header->tap_count && hdr_is_response(&packet->mad.hdr))
		tap_record(fabric, port, packet, TAP_RECEIVED);
}

struct tap_cursor {
	uint64_t next;
	uint64_t lost;
};

/* Copies out up to @room events, and returns how many. */
size_t tap_read(const struct fabric *fabric, struct tap_cursor *cursor, struct tap_event *events,
		size_t room);
