/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The subnet management agent (IBA 14.2.5, 14.3). */
#pragma once

#include "state.h"

/* SMInfo, traps and responses are the SM's. */
static inline bool sma_takes(const struct umad_hdr *hdr)
{
	return class_is_smp(hdr->mgmt_class) && !(hdr->method & UMAD_METHOD_RESP_MASK) &&
	       hdr->method != UMAD_METHOD_TRAP && hdr->attr_id != htobe16(UMAD_SM_ATTR_SM_INFO);
}

static inline void count_violation(__be16 *violations)
{
	if (*violations != UINT16_MAX)
		*violations = htobe16(be16toh(*violations) + 1);
}

/*
 * Handles an SMP that came in by @in. Returns true if it is now the response. If the SMP resets
 * a link, @retrain is set, for the caller to pass to link_reset() once the response has left.
 */
bool sma_handle(struct fabric *fabric, struct port *in, struct packet *packet,
		struct port **retrain);
