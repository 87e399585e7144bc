/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Reads, pairs and filters events on a thread of its own, so that printing has a core to itself. */
#pragma once

#include "filter.h"
#include "sa_tables.h"
#include "source.h"

#define BATCH_MAX 1024

struct feed_options {
	struct filter filter;
	uint64_t count; /* of kept events to stop at; zero for no limit */
	bool show_keys;
	bool only_copies; /* nothing looks at more of a sighting than its event and kept */
	bool gives_all;	  /* or else only what the filter keeps and what names a node */
};

/* Since the start. */
struct feed_totals {
	uint64_t seen, kept, lost, evicted;
	int64_t latest_ns;
};

struct batch {
	int result; /* 1 if more is waiting, else as source_next(); an idle source sends batches too
		     */
	struct feed_totals totals;
	size_t count;
	struct sighting sightings[BATCH_MAX];
	struct sa_window windows[BATCH_MAX];
};

/* A batch was last touched by the other core, so ask for a sighting a little before its turn. */
static inline void batch_prefetch(const struct batch *batch, size_t index, bool to_write)
{
	const char *bytes = (const char *)&batch->sightings[(index + 6) % BATCH_MAX];

#pragma GCC unroll 16
	for (size_t at = 0; at < sizeof(struct sighting); at += 64) {
		if (to_write)
			__builtin_prefetch(bytes + at, 1);
		else
			__builtin_prefetch(bytes + at, 0);
	}
}

struct feed;

/* The source belongs to the feed until feed_stop(). */
struct feed *feed_start(struct source *source, const struct feed_options *options);
/* Gives the last batch back and waits for the next. None follows the end or an error. */
const struct batch *feed_next(struct feed *feed);
void feed_stop(struct feed *feed);
