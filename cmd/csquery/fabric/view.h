/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Which of a sweep's ports and counters a report lists, and in what order. No I/O. */
#pragma once

#include "cmd/csquery/source.h"
#include "map.h"

/* Each sorts @snapshot's ports and drops the ports and readings that are not to be listed. */
void view_all(struct snapshot *snapshot);
void view_errors(const struct map *map, struct snapshot *snapshot);

/* By name, with digits as numbers, then by GUID and port. */
int port_order(const struct port *a, const struct port *b);
