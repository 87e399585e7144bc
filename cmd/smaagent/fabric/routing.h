/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What stands in for an SM under --routed: LIDs, Active ports and shortest paths. */
#pragma once

#include "state.h"

/* Keeps the LIDs that are usable, and hands out the rest. -ENOSPC if there are too few. */
int routing_take_over(struct fabric *fabric);

/* Finds the routes afresh, if the fabric manages itself and a link has changed. */
int routing_update(struct fabric *fabric);
