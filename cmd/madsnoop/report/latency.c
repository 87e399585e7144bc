// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* A sparse log-linear histogram: most peers have only a few distinct response times. */
#include "latency.h"

#include <stdlib.h>
#include <sys/param.h>

#define STEP_BITS 5
#define STEPS (1U << STEP_BITS)
#define COUNT_BITS 52
#define COUNT_MASK ((1ULL << COUNT_BITS) - 1)
/* Ticks of 1/1024 microsecond, so that octaves end on whole microseconds. */
#define TICKS_PER_US 1024

static uint64_t bucket_of(int64_t ns)
{
	const uint64_t ticks = (uint64_t)ns * TICKS_PER_US / NS_PER_US;
	const unsigned int shift = (unsigned int)(63 - __builtin_clzll(ticks | STEPS)) - STEP_BITS;

	return shift * STEPS + (ticks >> shift);
}

static uint64_t middle_ticks(uint64_t bucket)
{
	const uint64_t shift = bucket < STEPS ? 0 : bucket / STEPS - 1;

	return (2 * (bucket - shift * STEPS) + 1) << shift >> 1;
}

static void add_to_bucket(struct latencies *latencies, uint64_t bucket, uint64_t count)
{
	uint32_t low = 0, high = latencies->used;

	while (low < high) {
		const uint32_t middle = (low + high) / 2;

		if (latencies->buckets[middle] >> COUNT_BITS < bucket)
			low = middle + 1;
		else
			high = middle;
	}
	if (low == latencies->used || latencies->buckets[low] >> COUNT_BITS != bucket) {
		if (latencies->used == latencies->capacity) {
			latencies->capacity = 2 * latencies->capacity + 3;
			latencies->buckets = xreallocarray(latencies->buckets, latencies->capacity,
							   sizeof(uint64_t));
		}
		memmove(&latencies->buckets[low + 1], &latencies->buckets[low],
			(latencies->used++ - low) * sizeof(uint64_t));
		latencies->buckets[low] = bucket << COUNT_BITS;
	}
	latencies->buckets[low] += count;
}

void latencies_merge(struct latencies *into, const struct latencies *from)
{
	if (!from->count)
		return;
	for (uint32_t i = 0; i < from->used; i++)
		add_to_bucket(into, from->buckets[i] >> COUNT_BITS, from->buckets[i] & COUNT_MASK);
	into->least_ns = into->count ? MIN(into->least_ns, from->least_ns) : from->least_ns;
	into->most_ns = MAX(into->most_ns, from->most_ns);
	into->count += from->count;
	into->total_ns += from->total_ns;
}

void latencies_add(struct latencies *latencies, int64_t ns)
{
	uint64_t bucket = bucket_of(ns) << COUNT_BITS | 1;

	latencies_merge(latencies, &(struct latencies){ &bucket, 1, 1, 1, ns, ns, (double)ns });
}

void latencies_free(struct latencies *latencies)
{
	free(latencies->buckets);
}

int64_t latencies_percentile(const struct latencies *latencies, unsigned int percent)
{
	const uint64_t rank = (latencies->count * percent + 99) / 100;
	uint64_t seen = 0;

	for (uint32_t i = 0; i < latencies->used && rank < latencies->count; i++) {
		seen += latencies->buckets[i] & COUNT_MASK;
		if (seen >= rank) {
			const int64_t ns =
				(int64_t)(middle_ticks(latencies->buckets[i] >> COUNT_BITS) *
					  NS_PER_US / TICKS_PER_US);

			return MAX(latencies->least_ns, MIN(ns, latencies->most_ns));
		}
	}
	return latencies->most_ns;
}

void latencies_by_octave(const struct latencies *latencies, uint64_t counts[OCTAVES])
{
	memset(counts, 0, OCTAVES * sizeof(*counts));
	for (uint32_t i = 0; i < latencies->used; i++) {
		const uint64_t us =
			middle_ticks(latencies->buckets[i] >> COUNT_BITS) / TICKS_PER_US;

		counts[us ? MIN(OCTAVES - 1, 64 - __builtin_clzll(us)) : 0] +=
			latencies->buckets[i] & COUNT_MASK;
	}
}
