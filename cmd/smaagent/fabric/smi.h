/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The directed-route rules of the subnet management interface (IBA 14.2.2), as pure functions. */
#pragma once

#include "packet.h"

/* Where an SMP is. A router follows a channel adapter's rules. */
struct smi_place {
	bool is_switch;
	bool by_path; /* it has just crossed a cable of the directed route */
	uint8_t port; /* the one it came in by, or the sender's own */
	uint8_t port_count;
};

enum smi_action {
	SMI_DROP,
	SMI_OUT_PORT, /* send it out of port .next */
	SMI_BY_LID,   /* route it to LID .next */
	SMI_DELIVER,  /* give it to this node's SMA or SM */
};

struct smi_step {
	enum smi_action action;
	uint16_t next;
	const char *rule; /* "C14-9:2 ..." */
};

static inline bool smi_is_returning(const struct umad_smp *smp)
{
	return smp->status & htobe16(UMAD_SMP_DIRECTION);
}

/* Whether the SMP travels by LID to the start of its directed route, which skips the rules. */
static inline bool smi_starts_by_lid(const struct umad_smp *smp)
{
	return (smi_is_returning(smp) ? smp->dr_dlid : smp->dr_slid) != PERMISSIVE_LID;
}

/* What one node does with an SMP. Updates the hop pointer and the return path. */
struct smi_step smi_step(struct umad_smp *smp, struct smi_place at);
