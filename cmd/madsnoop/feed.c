// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
// A ring of batches between two threads.
#include "feed.h"

#include <err.h>
#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "pairing.h"

#define BATCHES 8
#define IDLE_MS 50

struct feed {
	struct source *source;
	pthread_t thread;
	sem_t empty, full;
	atomic_bool stopping;
	uint64_t taken;
	struct batch batches[BATCHES];
};

static void take(sem_t *semaphore)
{
	while (sem_wait(semaphore))
		;
}

static void fill(struct batch *batch, struct source *source, struct pairing *pairing)
{
	for (batch->count = 0; batch->count < BATCH_MAX; batch->count++) {
		struct sighting *sighting = &batch->sightings[batch->count];

		batch_prefetch(batch, batch->count, true);
		batch->result = source_next(source, &sighting->event);
		if (batch->result <= 0)
			break;
		pairing_add(pairing, sighting);
	}
	batch->lost = source_lost(source);
	batch->evicted = pairing_evicted(pairing);
}

static void *produce(void *argument)
{
	struct feed *feed = argument;
	struct pairing *pairing = pairing_open();
	int result = 1;

	for (size_t made = 0; result > 0 || result == -EAGAIN; made++) {
		struct batch *batch = &feed->batches[made % BATCHES];

		take(&feed->empty);
		if (result == -EAGAIN && !feed->stopping)
			source_wait(feed->source, IDLE_MS);
		if (feed->stopping)
			break;
		fill(batch, feed->source, pairing);
		result = batch->result;
		sem_post(&feed->full);
	}
	pairing_close(pairing);
	return NULL;
}

struct feed *feed_start(struct source *source)
{
	struct feed *feed = xcalloc(1, sizeof(*feed));

	feed->source = source;
	sem_init(&feed->empty, 0, BATCHES);
	sem_init(&feed->full, 0, 0);
	errno = pthread_create(&feed->thread, NULL, produce, feed);
	if (errno)
		err(EXIT_FAILURE, "cannot start a thread");
	return feed;
}

struct batch *feed_next(struct feed *feed)
{
	if (feed->taken)
		sem_post(&feed->empty);
	take(&feed->full);
	return &feed->batches[feed->taken++ % BATCHES];
}

void feed_stop(struct feed *feed)
{
	feed->stopping = true;
	sem_post(&feed->empty);
	pthread_join(feed->thread, NULL);
	free(feed);
}
