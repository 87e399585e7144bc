// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* A port's performance counters. */
#include "counters.h"

#include <string.h>

#include "state.h"
#include "timers.h"

enum {
	MAD_WORDS = 72
}; /* LRH to ICRC, in the 4-byte words that the data counters count */

static const char *const names[COUNTERS] = {
	[COUNTER_SYMBOL_ERRORS] = "SymbolErrorCounter",
	[COUNTER_LINK_RECOVERIES] = "LinkErrorRecoveryCounter",
	[COUNTER_LINK_DOWNED] = "LinkDownedCounter",
	[COUNTER_RCV_ERRORS] = "PortRcvErrors",
	[COUNTER_REMOTE_PHYSICAL_ERRORS] = "PortRcvRemotePhysicalErrors",
	[COUNTER_SWITCH_RELAY_ERRORS] = "PortRcvSwitchRelayErrors",
	[COUNTER_XMIT_DISCARDS] = "PortXmitDiscards",
	[COUNTER_XMIT_CONSTRAINT_ERRORS] = "PortXmitConstraintErrors",
	[COUNTER_RCV_CONSTRAINT_ERRORS] = "PortRcvConstraintErrors",
	[COUNTER_LINK_INTEGRITY_ERRORS] = "LocalLinkIntegrityErrors",
	[COUNTER_EXCESSIVE_OVERRUNS] = "ExcessiveBufferOverrunErrors",
	[COUNTER_VL15_DROPPED] = "VL15Dropped",
	[COUNTER_XMIT_WAIT] = "PortXmitWait",
	[COUNTER_QP1_DROPPED] = "QP1Dropped",
	[COUNTER_XMIT_DATA] = "PortXmitData",
	[COUNTER_RCV_DATA] = "PortRcvData",
	[COUNTER_XMIT_PACKETS] = "PortXmitPkts",
	[COUNTER_RCV_PACKETS] = "PortRcvPkts",
	[COUNTER_UNICAST_XMIT_PACKETS] = "PortUnicastXmitPkts",
	[COUNTER_UNICAST_RCV_PACKETS] = "PortUnicastRcvPkts",
	[COUNTER_MULTICAST_XMIT_PACKETS] = "PortMulticastXmitPkts",
	[COUNTER_MULTICAST_RCV_PACKETS] = "PortMulticastRcvPkts",
	[COUNTER_LOCAL_PHYSICAL_ERRORS] = "PortLocalPhysicalErrors",
	[COUNTER_MALFORMED_ERRORS] = "PortMalformedPktErrors",
	[COUNTER_BUFFER_OVERRUN_ERRORS] = "PortBufferOverrunErrors",
	[COUNTER_DLID_MAPPING_ERRORS] = "PortDLIDMappingErrors",
	[COUNTER_VL_MAPPING_ERRORS] = "PortVLMappingErrors",
	[COUNTER_LOOPING_ERRORS] = "PortLoopingErrors",
	[COUNTER_INACTIVE_DISCARDS] = "PortInactiveDiscards",
	[COUNTER_NEIGHBOR_MTU_DISCARDS] = "PortNeighborMTUDiscards",
	[COUNTER_LIFETIME_DISCARDS] = "PortSwLifetimeLimitDiscards",
	[COUNTER_HOQ_DISCARDS] = "PortSwHOQLifetimeLimitDiscards",
};

const char *counter_name(enum counter counter)
{
	return names[counter];
}

static void grow(uint64_t *value, uint64_t amount)
{
	*value = saturating_add(*value, amount);
}

static void read_at(const struct fabric *fabric, const struct port *port, uint64_t now,
		    uint64_t values[COUNTERS])
{
	static const struct port_counters untouched;
	const struct port_counters *counters =
		port->has_counters ? &fabric->counters[port_index(fabric, port)] : &untouched;
	uint64_t sent = port->mads_sent - counters->mads_sent;
	uint64_t received = port->mads_received - counters->mads_received;

	memmove(values, counters->base, sizeof(counters->base));
	grow(&values[COUNTER_XMIT_DATA], sent * MAD_WORDS);
	grow(&values[COUNTER_RCV_DATA], received * MAD_WORDS);
	grow(&values[COUNTER_XMIT_PACKETS], sent);
	grow(&values[COUNTER_RCV_PACKETS], received);
	grow(&values[COUNTER_UNICAST_XMIT_PACKETS], sent);
	grow(&values[COUNTER_UNICAST_RCV_PACKETS], received);

	for (size_t i = 0; counters->since_ns && i < COUNTERS; i++) {
		double amount = counters->per_second[i] * (double)(now - counters->since_ns) / 1e9;

		grow(&values[i], amount < 0x1p64 ? (uint64_t)amount : UINT64_MAX);
	}
}

static bool has_rates(const struct fabric *fabric, const struct port *port)
{
	return port->has_counters && fabric->counters[port_index(fabric, port)].since_ns;
}

void counters_read(const struct fabric *fabric, const struct port *port, uint64_t values[COUNTERS])
{
	read_at(fabric, port, has_rates(fabric, port) ? now_ns() : 0, values);
}

static struct port_counters *writable(struct fabric *fabric, struct port *port)
{
	port->has_counters = true;
	return &fabric->counters[port_index(fabric, port)];
}

/* Folds all growth so far into the bases. */
static struct port_counters *rebase(struct fabric *fabric, struct port *port)
{
	struct port_counters *counters = writable(fabric, port);
	uint64_t now = counters->since_ns ? now_ns() : 0;

	read_at(fabric, port, now, counters->base);
	counters->since_ns = now;
	counters->mads_sent = port->mads_sent;
	counters->mads_received = port->mads_received;
	return counters;
}

void counter_add(struct fabric *fabric, struct port *port, enum counter counter, uint64_t amount)
{
	grow(&writable(fabric, port)->base[counter], amount);
}

void counter_set(struct fabric *fabric, struct port *port, enum counter counter, uint64_t value)
{
	rebase(fabric, port)->base[counter] = value;
}

void counter_set_rate(struct fabric *fabric, struct port *port, enum counter counter,
		      double per_second)
{
	struct port_counters *counters = rebase(fabric, port);

	counters->per_second[counter] = per_second;
	if (!counters->since_ns)
		counters->since_ns = now_ns();
}

void counters_freeze(struct fabric *fabric, struct port *port)
{
	struct port_counters *counters;

	if (!has_rates(fabric, port))
		return;
	counters = rebase(fabric, port);
	counters->since_ns = 0;
	memset(counters->per_second, 0, sizeof(counters->per_second));
}
