// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Moves a packet across the fabric, by directed route or by the switches' forwarding tables. */
#include "carry.h"

#include "faults.h"
#include "smi.h"

#define ALWAYS_INLINE inline __attribute__((always_inline))

enum {
	LID_HOPS_MAX = 255
};

static ALWAYS_INLINE void note(const struct fabric *fabric, struct journey *journey,
			       const struct port *out, const char *rule)
{
	struct trace *trace = journey->trace;

	if (__builtin_expect(trace != NULL, 0) && trace->count < TRACE_HOPS)
		trace->hops[trace->count++] = (struct trace_hop){
			.port = port_index(fabric, journey->port),
			.out = out ? port_index(fabric, out) : NONE,
			.rule = rule,
		};
}

__attribute__((cold)) static bool lose(struct fabric *fabric, struct journey *journey,
				       struct port *port, enum counter total, enum counter detail,
				       const char *why)
{
	note(fabric, journey, NULL, why);
	if (!journey->trace) {
		counter_add(fabric, port, total, 1);
		counter_add(fabric, port, detail, 1);
	}
	return false;
}

/* SMPs cross any link that is up. Other packets leave Active ports, and may enter Armed ones. */
static ALWAYS_INLINE bool cross(struct fabric *fabric, const struct umad_hdr *hdr,
				struct journey *journey, struct port *out, const char *rule)
{
	bool smp = class_is_smp(hdr->mgmt_class);
	struct port *in = port_peer(fabric, out);

	note(fabric, journey, out, rule);
	if (!in || out->info.state == PORT_DOWN)
		return lose(fabric, journey, out, COUNTER_XMIT_DISCARDS, COUNTER_INACTIVE_DISCARDS,
			    "the link is down");
	if (!smp && (out->info.state != PORT_ACTIVE || in->info.state < PORT_ARMED))
		return lose(fabric, journey, out, COUNTER_XMIT_DISCARDS, COUNTER_INACTIVE_DISCARDS,
			    "the link is not Active");
	if (!journey->trace) {
		out->mads_sent++;
		if (fabric->header->fault_count && faults_on_cable(fabric, in, hdr))
			return lose(fabric, journey, in, COUNTER_RCV_ERRORS,
				    COUNTER_LOCAL_PHYSICAL_ERRORS, NULL);
		in->mads_received++;
	}
	journey->port = in;
	return true;
}

static bool arrive(const struct fabric *fabric, struct journey *journey, const char *rule)
{
	note(fabric, journey, NULL, rule);
	return true;
}

static bool no_route(struct fabric *fabric, struct journey *journey, const char *why)
{
	return lose(fabric, journey, journey->port, COUNTER_SWITCH_RELAY_ERRORS,
		    COUNTER_DLID_MAPPING_ERRORS, why);
}

static bool carry_by_lid(struct fabric *fabric, const struct umad_hdr *hdr, struct journey *journey)
{
	uint16_t dlid = journey->dlid;

	if (port_has_lid(end_port(journey->port), dlid))
		return arrive(fabric, journey, "its own LID");
	if (!journey->port->on_switch && !cross(fabric, hdr, journey, journey->port, "sent by LID"))
		return false;

	for (unsigned int hop = 0; hop < LID_HOPS_MAX; hop++) {
		struct node *node = port_node(fabric, journey->port);
		uint8_t out = 0;

		if (journey->port->on_switch) {
			if (dlid > be16toh(node->switch_info.linear_top))
				return no_route(fabric, journey, "LID above LinearFDBTop");
			out = switch_egress(fabric, node, dlid);
		}
		if (out > journey->port->last_number)
			return no_route(fabric, journey, "not in the forwarding table");
		if (out == 0 && port_has_lid(end_port(journey->port), dlid))
			return arrive(fabric, journey, "its own LID");
		if (out == 0)
			return lose(fabric, journey, journey->port, COUNTER_RCV_ERRORS,
				    COUNTER_MALFORMED_ERRORS, "this port has another LID");
		if (!cross(fabric, hdr, journey, port_sibling(journey->port, out),
			   "forwarding table"))
			return false;
	}
	return lose(fabric, journey, journey->port, COUNTER_SWITCH_RELAY_ERRORS,
		    COUNTER_LOOPING_ERRORS, "the tables form a loop");
}

static bool carry_directed(struct fabric *fabric, union packet_mad *mad, struct journey *journey)
{
	bool by_path = false;

	if (smi_starts_by_lid(&mad->smp)) {
		if (!carry_by_lid(fabric, &mad->hdr, journey))
			return false;
	} else {
		journey->slid = journey->dlid = PERMISSIVE_LID;
		by_path = journey->smi_done && mad->smp.hop_cnt;
		if (by_path && !cross(fabric, &mad->hdr, journey, journey->port, "sent"))
			return false;
	}

	/* Each step moves the hop pointer one way, so this ends. */
	for (;;) {
		struct port *here = journey->port;
		struct smi_place at = { here->on_switch, by_path, here->number, here->last_number };
		struct smi_step step;

		journey->cable_hop_ptr = mad->smp.hop_ptr;
		step = smi_step(&mad->smp, at);
		by_path = step.action == SMI_OUT_PORT;
		if (by_path) {
			journey->slid = journey->dlid = PERMISSIVE_LID;
			if (!cross(fabric, &mad->hdr, journey, port_sibling(here, step.next),
				   step.rule))
				return false;
			continue;
		}
		note(fabric, journey, NULL, step.rule);
		if (step.action != SMI_BY_LID)
			return step.action == SMI_DELIVER;
		journey->slid = port_lid(end_port(here));
		journey->dlid = step.next;
		if (!carry_by_lid(fabric, &mad->hdr, journey))
			return false;
	}
}

bool carry(struct fabric *fabric, union packet_mad *mad, struct journey *journey)
{
	if (port_node(fabric, journey->port)->dead) {
		note(fabric, journey, NULL, "the node is dead");
		return false;
	}
	if (mad->hdr.mgmt_class == UMAD_CLASS_SUBN_DIRECTED_ROUTE)
		return carry_directed(fabric, mad, journey);
	return carry_by_lid(fabric, &mad->hdr, journey);
}
