/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Finds the fabric's nodes and cables with directed-route SMPs. */
#pragma once

#include "map.h"
#include "pipeline.h"

/* Fills an empty @map. What did not answer is noted in it; only the local node must. */
int discover(struct transport *transport, struct map *map, bool for_saving);
