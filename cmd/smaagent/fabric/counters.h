/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* A port's performance counters: one 64-bit value each, whichever attribute shows it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct fabric;
struct port;

enum counter {
	COUNTER_SYMBOL_ERRORS,
	COUNTER_LINK_RECOVERIES,
	COUNTER_LINK_DOWNED,
	COUNTER_RCV_ERRORS,
	COUNTER_REMOTE_PHYSICAL_ERRORS,
	COUNTER_SWITCH_RELAY_ERRORS,
	COUNTER_XMIT_DISCARDS,
	COUNTER_XMIT_CONSTRAINT_ERRORS,
	COUNTER_RCV_CONSTRAINT_ERRORS,
	COUNTER_LINK_INTEGRITY_ERRORS,
	COUNTER_EXCESSIVE_OVERRUNS,
	COUNTER_VL15_DROPPED,
	COUNTER_XMIT_WAIT,
	COUNTER_QP1_DROPPED,
	COUNTER_XMIT_DATA,
	COUNTER_RCV_DATA,
	COUNTER_XMIT_PACKETS,
	COUNTER_RCV_PACKETS,
	COUNTER_UNICAST_XMIT_PACKETS,
	COUNTER_UNICAST_RCV_PACKETS,
	COUNTER_MULTICAST_XMIT_PACKETS,
	COUNTER_MULTICAST_RCV_PACKETS,
	COUNTER_LOCAL_PHYSICAL_ERRORS,
	COUNTER_MALFORMED_ERRORS,
	COUNTER_BUFFER_OVERRUN_ERRORS,
	COUNTER_DLID_MAPPING_ERRORS,
	COUNTER_VL_MAPPING_ERRORS,
	COUNTER_LOOPING_ERRORS,
	COUNTER_INACTIVE_DISCARDS,
	COUNTER_NEIGHBOR_MTU_DISCARDS,
	COUNTER_LIFETIME_DISCARDS,
	COUNTER_HOQ_DISCARDS,
	COUNTERS,
};

/* A counter reads its base, plus what MADs and its rate have added since the bases were taken. */
struct port_counters {
	uint64_t base[COUNTERS];
	double per_second[COUNTERS];
	uint64_t since_ns; /* 0 if no counter has a rate */
	uint64_t mads_sent;
	uint64_t mads_received;
};

static inline uint64_t saturating_add(uint64_t a, uint64_t b)
{
	return a + b < a ? UINT64_MAX : a + b;
}

/* As perfquery prints it. */
const char *counter_name(enum counter counter);

void counters_read(const struct fabric *fabric, const struct port *port, uint64_t values[COUNTERS]);
void counter_add(struct fabric *fabric, struct port *port, enum counter counter, uint64_t amount);
void counter_set(struct fabric *fabric, struct port *port, enum counter counter, uint64_t value);
void counter_set_rate(struct fabric *fabric, struct port *port, enum counter counter,
		      double per_second);

/* Stops all growth at a rate, and keeps the values. */
void counters_freeze(struct fabric *fabric, struct port *port);
