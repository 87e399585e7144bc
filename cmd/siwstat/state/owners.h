/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Finds the process behind a thread ID, reading /proc once for each. */
#pragma once

#include "libcommon/guid_map.h"
#include "snapshot.h"

/* All zeros is empty. */
struct owners {
	struct guid_map by_tid;
	struct owner *known;
	size_t count, room;
};

/* Of a thread that has gone, or that /proc hides, only the ID is known. */
struct owner owners_find(struct owners *owners, pid_t tid);
void owners_free(struct owners *owners);
