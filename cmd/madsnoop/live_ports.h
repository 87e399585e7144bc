/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* This machine's ports, from sysfs: those to capture on, and our own end of each MAD. */
#pragma once

#include "live_event.h"

/* Checks each DEV[:PORT], or with NULL that there is any port. Says what is wrong. */
int live_ports_choose(const char *const *interfaces, struct live_filter *filter);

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
