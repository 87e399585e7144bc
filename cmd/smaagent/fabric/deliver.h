/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Sends a packet and sees it through: to a node's own agents and back, or to a program. */
#pragma once

#include "state.h"

/*
 * Sends @packet from the port of @sender. Returns true if it, or the answer to it, came back to
 * @sender: @packet is then what was received, and is in no inbox.
 */
bool fabric_send(struct fabric *fabric, struct slot *sender, struct packet *packet);

/* Sends a packet that a port's own SMA made. */
void fabric_send_from_sma(struct fabric *fabric, struct port *port, struct packet *packet);
