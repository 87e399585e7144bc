/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The performance management agent (IBA 16.1). */
#pragma once

#include "state.h"

static inline bool pma_takes(const struct umad_hdr *hdr)
{
	return hdr->mgmt_class == UMAD_CLASS_PERF_MGMT && hdr_is_get_or_set(hdr);
}

/* Turns a request that came in by @in into its response. */
void pma_handle(struct fabric *fabric, struct port *in, union packet_mad *mad);
