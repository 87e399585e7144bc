// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
// Ranks ports by their errors or their traffic.
#include "view.h"

#include <math.h>
#include <stdlib.h>

#include "smp.h"
#include "sweep.h"

#define DEVICE_FIRST_QUANTUM 0xd2f0
#define DEVICE_LAST_QUANTUM 0xd2ff

/* Every busy port waits a little. */
#define NOTABLE_WAIT 0.01

#define BIT(counter) (1U << (counter))

/* Errors of the cable itself, as against packets that were dropped for some other reason. */
static const uint32_t cable_errors = BIT(PMA_SYMBOL_ERROR) | BIT(PMA_LINK_ERROR_RECOVERY) |
				     BIT(PMA_LINK_DOWNED) | BIT(PMA_RCV_ERRORS) |
				     BIT(PMA_LOCAL_LINK_INTEGRITY_ERRORS) |
				     BIT(PMA_EXCESSIVE_BUFFER_OVERRUN_ERRORS);

/* The first key that differs decides; greater comes first. */
enum rank_key {
	NEW_CABLE_ERRORS,
	NEW_OTHER_ERRORS,
	CABLE_ERRORS,
	DEGRADED,
	OTHER_ERRORS,
	LOAD,
	RANK_KEYS,
};

struct rank {
	double keys[RANK_KEYS];
	struct port port;
};

struct ranking {
	struct rank *ranks;
	size_t count, room;
};

/* A tick is a multiple of the time for one byte on a lane, but on a Quantum on the whole port. */
double wait_share(const struct map *map, const struct sample *sample)
{
	const struct change *change = reading_change(sample->snapshot, sample->reading);
	const struct topo_port *port = sample->port->detail;
	const struct topo_node *node = &map->topo.nodes[port->node];
	double bytes_per_tick = map->nodes[port->node].tick;

	if (sample->reading->counter != PMA_XMIT_WAIT || !change || change->seconds <= 0 ||
	    sample->reading->status == STATUS_SATURATED)
		return NAN;
	if (!change->delta)
		return 0;
	if (!bytes_per_tick || !sample->port->bytes_per_second)
		return NAN;
	if (node->vendor_id != VENDOR_MELLANOX || node->device_id < DEVICE_FIRST_QUANTUM ||
	    node->device_id > DEVICE_LAST_QUANTUM)
		bytes_per_tick *= port->width;
	return fmin(1, (double)change->delta * bytes_per_tick /
			       (double)sample->port->bytes_per_second / change->seconds);
}

static int by_name(const struct port *a, const struct port *b)
{
	int order = a->id == b->id ? 0 : strverscmp(a->name, b->name);

	if (order)
		return order;
	if (a->id != b->id)
		return a->id < b->id ? -1 : 1;
	return (int)a->number - (int)b->number;
}

static int compare_ports(const void *a, const void *b)
{
	return by_name(a, b);
}

static int compare_ranks(const void *a, const void *b)
{
	const struct rank *x = a, *y = b;

	for (size_t key = 0; key < RANK_KEYS; key++)
		if (x->keys[key] != y->keys[key])
			return x->keys[key] > y->keys[key] ? -1 : 1;
	return by_name(&x->port, &y->port);
}

void view_all(struct snapshot *snapshot)
{
	if (snapshot->port_count)
		qsort(snapshot->ports, snapshot->port_count, sizeof(*snapshot->ports),
		      compare_ports);
}

static void keep_readings(struct snapshot *snapshot, struct port *port, uint32_t counters)
{
	uint32_t kept = port->first;

	for (uint32_t i = port->first; i < port->first + port->count; i++) {
		if (!(counters & BIT(snapshot->readings[i].counter)))
			continue;
		snapshot->readings[kept] = snapshot->readings[i];
		if (snapshot->changes)
			snapshot->changes[kept] = snapshot->changes[i];
		kept++;
	}
	port->count = (uint16_t)(kept - port->first);
}

static void add_rank(struct ranking *ranking, const struct rank *rank)
{
	ranking->ranks = grow_array(ranking->ranks, ranking->count, &ranking->room, sizeof(*rank));
	ranking->ranks[ranking->count++] = *rank;
}

static void sort_ranking(struct ranking *ranking)
{
	if (ranking->count)
		qsort(ranking->ranks, ranking->count, sizeof(*ranking->ranks), compare_ranks);
}

/* Fills the keys, and returns the counters that the port is to be listed with. */
static uint32_t weigh_errors(const struct map *map, const struct snapshot *snapshot,
			     const struct port *port, double *keys)
{
	const struct reading *reading = port_readings(snapshot, port);
	uint32_t counters = 0;

	for (uint16_t i = 0; i < port->count; i++, reading++) {
		bool of_cable = cable_errors & BIT(reading->counter);
		const struct change *change;

		if (!reading->raw || !counter_can_warn(reading_counter(snapshot, reading)))
			continue;
		if (reading->counter == PMA_XMIT_WAIT) {
			double share = wait_share(map, &(struct sample){ snapshot, port, reading });

			keys[LOAD] = share >= NOTABLE_WAIT ? share : 0;
			counters |= keys[LOAD] ? BIT(PMA_XMIT_WAIT) : 0;
			continue;
		}
		counters |= BIT(reading->counter);
		keys[of_cable ? CABLE_ERRORS : OTHER_ERRORS] += (double)reading->raw;
		change = reading_change(snapshot, reading);
		if (change)
			keys[of_cable ? NEW_CABLE_ERRORS : NEW_OTHER_ERRORS] +=
				(double)change->delta;
	}
	keys[DEGRADED] = map_is_degraded(map, swept_port(map, port));
	/* A record is of a counter, so a slow link with no errors is listed with one at zero. */
	return !counters && keys[DEGRADED] ? BIT(PMA_SYMBOL_ERROR) : counters;
}

void view_errors(const struct map *map, struct snapshot *snapshot)
{
	struct ranking ranking = { 0 };

	for (uint32_t i = 0; i < snapshot->port_count; i++) {
		struct rank rank = { .port = snapshot->ports[i] };
		uint32_t counters = weigh_errors(map, snapshot, &snapshot->ports[i], rank.keys);

		if (!counters)
			continue;
		keep_readings(snapshot, &rank.port, counters);
		add_rank(&ranking, &rank);
	}
	sort_ranking(&ranking);
	for (size_t i = 0; i < ranking.count; i++)
		snapshot->ports[i] = ranking.ranks[i].port;
	snapshot->port_count = (uint32_t)ranking.count;
	free(ranking.ranks);
}

static double rate_of(const struct snapshot *snapshot, const struct port *port,
		      enum pma_counter counter)
{
	const struct reading *reading = find_reading(snapshot, port, counter);
	const struct change *change = reading ? reading_change(snapshot, reading) : NULL;

	return change && change->seconds > 0 ? (double)change->delta / change->seconds : 0;
}

/* Each link is listed once, from the end that sends more if both were read. */
void view_busiest(const struct map *map, struct snapshot *snapshot, uint32_t count)
{
	bool *listed = xcalloc(map->topo.port_count, sizeof(*listed));
	struct ranking ranking = { 0 };

	for (const struct port *port = snapshot->ports;
	     port < snapshot->ports + snapshot->port_count; port++) {
		uint32_t peer = map->topo.ports[swept_port(map, port)].peer;
		struct rank rank = { .port = *port };

		rank.keys[LOAD] = rate_of(snapshot, port, PMA_XMIT_DATA);
		if (peer == TOPO_NONE || !map->ports[peer].wanted || map->ports[peer].pma_error)
			rank.keys[LOAD] =
				fmax(rank.keys[LOAD], rate_of(snapshot, port, PMA_RCV_DATA));
		if (!port->unreadable)
			add_rank(&ranking, &rank);
	}
	sort_ranking(&ranking);
	snapshot->port_count = 0;
	for (size_t i = 0; i < ranking.count && snapshot->port_count < count; i++) {
		struct port *port = &ranking.ranks[i].port;
		uint32_t index = swept_port(map, port), peer = map->topo.ports[index].peer;

		if (peer != TOPO_NONE && listed[peer])
			continue;
		listed[index] = true;
		keep_readings(snapshot, port,
			      BIT(PMA_XMIT_DATA) | BIT(PMA_RCV_DATA) | BIT(PMA_XMIT_WAIT));
		snapshot->ports[snapshot->port_count++] = *port;
	}
	free(ranking.ranks);
	free(listed);
}
