/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Our own end of each MAD, which the MAD layer does not tell. */
#pragma once

#include "event.h"

/* Zero it to start. */
struct live_port_cache {
	struct live_cached_port *ports;
	size_t count;
	size_t capacity;
};

/* Valid until the next call. A port that has vanished keeps what was last read. */
const struct live_port *live_port_of(struct live_port_cache *cache,
				     const struct live_record *record);
void live_port_cache_free(struct live_port_cache *cache);
