// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
// A ring of batches between two threads.
#include "feed.h"

#include <err.h>
#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "nodes.h"
#include "pairing.h"

#define BATCHES 4
// However few events pass, the other thread gets its turn after this many.
#define READS_MAX (16 * BATCH_MAX)
#define IDLE_MS 50

// Without it, a prefetch to write only shares the line, which is slow where cores share no cache.
#ifdef __x86_64__
#define WITH_PREFETCHW __attribute__((target("prfchw")))
#else
#define WITH_PREFETCHW
#endif

struct feed {
	struct source *source;
	const struct feed_options *options;
	pthread_t thread;
	sem_t empty, full;
	atomic_bool stopping;
	uint64_t taken;
	struct batch batches[BATCHES];
};

// What only the reading thread touches.
struct reader {
	struct source *source;
	struct feed_options options;
	struct pairing *pairing;
	struct sa_tables *tables;
	struct feed_totals totals;
	uint64_t last_origin;
};

static void take(sem_t *semaphore)
{
	while (sem_wait(semaphore))
		;
}

// Returns as source_next(). An event that nobody needs leaves its place to the next.
WITH_PREFETCHW static int read_event(struct reader *reader, struct batch *batch)
{
	const struct feed_options *options = &reader->options;
	struct sighting *sighting = &batch->sightings[batch->count];
	const int result = source_next(reader->source, &sighting->event);

	if (result <= 0)
		return result;
	if (!options->show_keys)
		mad_hide_keys(sighting->event.mad);
	if (!options->only_copies) {
		pairing_add(reader->pairing, sighting);
		sa_tables_add(reader->tables, sighting, &batch->windows[batch->count]);
	}
	sighting->kept = filter_keeps(&options->filter, sighting);
	reader->totals.seen++;
	reader->totals.kept += sighting->kept;
	reader->totals.latest_ns = sighting->event.time_ns;
	if (sighting->kept || options->gives_all ||
	    (!options->only_copies && tells_of_nodes(sighting, &reader->last_origin)))
		batch_prefetch(batch, batch->count++, true);
	return !options->count || reader->totals.kept < options->count;
}

WITH_PREFETCHW static int fill(struct reader *reader, struct batch *batch)
{
	int result = 1;

	batch->count = 0;
	for (int reads = 0; result > 0 && reads < READS_MAX && batch->count < BATCH_MAX; reads++)
		result = read_event(reader, batch);
	reader->totals.lost = source_lost(reader->source);
	reader->totals.evicted = pairing_evicted(reader->pairing);
	batch->totals = reader->totals;
	batch->result = result;
	return result;
}

WITH_PREFETCHW static void *produce(void *argument)
{
	struct feed *feed = argument;
	struct reader reader = { feed->source, *feed->options, pairing_open(), sa_tables_open() };
	int result = 1;

	for (size_t made = 0; result > 0 || result == -EAGAIN; made++) {
		take(&feed->empty);
		if (result == -EAGAIN && !feed->stopping)
			source_wait(feed->source, IDLE_MS);
		if (feed->stopping)
			break;
		result = fill(&reader, &feed->batches[made % BATCHES]);
		sem_post(&feed->full);
	}
	sa_tables_close(reader.tables);
	pairing_close(reader.pairing);
	return NULL;
}

struct feed *feed_start(struct source *source, const struct feed_options *options)
{
	struct feed *feed = xcalloc(1, sizeof(*feed));

	feed->source = source;
	feed->options = options;
	sem_init(&feed->empty, 0, BATCHES);
	sem_init(&feed->full, 0, 0);
	errno = pthread_create(&feed->thread, NULL, produce, feed);
	if (errno)
		err(EXIT_FAILURE, "cannot start a thread");
	return feed;
}

const struct batch *feed_next(struct feed *feed)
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
