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

struct feed;

/* The source belongs to the feed until feed_stop(). */
struct feed *feed_start(struct source *source);
/* Gives the last batch back and waits for the next. None follows the end or an error. */
struct batch *feed_next(struct feed *feed);
void feed_stop(struct feed *feed);
