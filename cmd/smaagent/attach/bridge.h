/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The threads that join a virtual HCA to the wires of its ports. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "frames.h"

struct bridge_port {
	struct bridge *bridge;
	struct wire *wire;
	uint8_t number;
	pthread_t receiver;
	uint32_t capabilities; /* that the host has set */

	pthread_mutex_t reporting;
	uint32_t reregistrations;
};

/* The caller opens the device and the wires, and closes them; the rest starts as zero. */
struct bridge {
	int device;
	uint8_t port_count;
	struct bridge_port ports[VHCA_MAX_PORTS];

	pthread_t sender;
	uint8_t receiver_count;
	atomic_bool stopping;
	atomic_int error;
};

/* Adds the InfiniBand device, and fills in its name. A thread that fails later raises SIGTERM. */
int bridge_start(struct bridge *bridge, struct vhca_identity *identity);

/* Removes the device. Returns the first error a thread met: -ENODEV if the fabric stopped. */
int bridge_stop(struct bridge *bridge);
