/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Reads and pairs events on a thread of its own, so that printing them has a core to itself. */
#pragma once

#include "sighting.h"
#include "source.h"

#define BATCH_MAX 512

struct batch {
	/* Why it ends: 1 if it is full, else as source_next(). An idle source still sends batches.
	 */
	int result;
	uint64_t lost, evicted; /* since the start */
	size_t count;
	struct sighting sightings[BATCH_MAX];
};

/* A batch was last touched by the other core, so ask for a sighting a little before its turn. */
static inline void batch_prefetch(const struct batch *batch, size_t index, bool to_write)
{
	const char *bytes = (const char *)&batch->sightings[(index + 4) % BATCH_MAX];

	for (size_t at = 0; at < sizeof(struct sighting); at += 64) {
		if (to_write)
			__builtin_prefetch(bytes + at, 1);
		else
			__builtin_prefetch(bytes + at, 0);
	}
}

struct feed;

/* The source belongs to the feed until feed_stop(). */
struct feed *feed_start(struct source *source);
/* Gives the last batch back and waits for the next. None follows the end or an error. */
struct batch *feed_next(struct feed *feed);
void feed_stop(struct feed *feed);
