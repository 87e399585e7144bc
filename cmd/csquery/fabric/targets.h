/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Which ports the user asked for. No I/O. */
#pragma once

#include "../history.h"
#include "map.h"

#define ANY_PORT (-1)

struct target {
	const char *text; /* as typed */
	char *name;	  /* a name or glob; NULL for a LID or GUID */
	uint64_t number;  /* a LID up to TOPO_LID_MAX, and a GUID above that */
	int port;
	bool matched;
};

/* All zeros selects every linked port. */
struct targets {
	struct target *list;
	size_t count;
	bool switches; /* with neither, nodes of any type */
	bool cas;
};

/* Returns NULL, or what is wrong with @text. */
const char *target_parse(struct target *target, const char *text);
void targets_free(struct targets *selection);

/*
 * Marks the wanted ports of @map and the targets that matched, and returns whether all did. A port
 * with no link is wanted only if it is named by number, or @history has seen it active.
 */
bool targets_apply(struct targets *selection, struct map *map, const struct history *history);

/* Whether a port that is no longer found would have been selected. */
bool targets_cover(const struct targets *selection, const struct map *map,
		   const struct past_port *port);
