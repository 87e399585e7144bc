/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Loss, failure, latency and queue limits, as `smaagent ctl` sets them. */
#pragma once

#include "state.h"

enum fault_verdict {
	FAULT_PASSED,
	FAULT_DROPPED,
	FAULT_ANSWERED, /* the packet is now an error response */
};

/* Replaces any rule of the same kind, target and attribute; a share of 0 just removes it. */
int faults_set(struct fabric *fabric, const struct fault *fault);
void faults_remove(struct fabric *fabric, uint32_t index);

/* The node that a rule is about, or NULL for all. */
static inline const struct node *fault_node(const struct fabric *fabric, const struct fault *fault)
{
	if (fault->kind == FAULT_DROP_ON_CABLE)
		return port_node(fabric, &fabric->ports[fault->target]);
	return fault->target == NONE ? NULL : &fabric->nodes[fault->target];
}

/* Restarts every rule's random sequence. */
void faults_seed(struct fabric *fabric, uint64_t seed);

/* Whether a packet is lost on the cable that ends at @in. */
bool faults_on_cable(struct fabric *fabric, const struct port *in, const struct umad_hdr *hdr);

/* What the node does to a packet addressed to it. Any delay goes into packet->due_ns. */
enum fault_verdict faults_apply(struct fabric *fabric, struct port *in, struct packet *packet);

static inline enum fault_verdict faults_at_node(struct fabric *fabric, struct port *in,
						struct packet *packet)
{
	const struct node *node = port_node(fabric, in);

	if (!fabric->header->fault_count && !node->latency_ns && !node->queue_depth)
		return FAULT_PASSED;
	return faults_apply(fabric, in, packet);
}
