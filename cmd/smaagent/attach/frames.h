/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The fabric's ports and packets in the terms of the vhca module, and back. */
#pragma once

#include "cmd/smaagent/fabric/wire.h"
#include "cmd/smaagent/vhca/abi.h"

struct vhca_identity describe_node(const struct wire_status *status);
struct vhca_port_state describe_port(const struct wire_status *status);

void frame_from_packet(struct vhca_frame *frame, uint8_t port, const struct packet *packet);
void packet_from_frame(struct packet *packet, const struct vhca_frame *frame);
