/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Which of a sweep's ports and counters a report lists, and in what order. No I/O. */
#pragma once

#include "../source.h"
#include "map.h"

/* Each sorts @snapshot's ports and drops the ports and readings that are not to be listed. */
void view_all(struct snapshot *snapshot);
void view_errors(const struct map *map, struct snapshot *snapshot);
void view_busiest(const struct map *map, struct snapshot *snapshot, uint32_t count);

/* The share of the interval for which a port waited to send, from 0 to 1, or NaN if not known. */
double wait_share(const struct map *map, const struct sample *sample);
