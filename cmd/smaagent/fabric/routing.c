// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* What stands in for an SM under --routed: LIDs, Active ports and shortest-path tables. */
#include "routing.h"

#include <errno.h>
#include <string.h>

/* Rows of the distance matrix are worked on a vector at a time. */
typedef uint8_t lanes __attribute__((vector_size(16), aligned(1), may_alias));

enum {
	FAR = UINT8_MAX - 1
};

/* A run of LIDs, and the last switch on the way there. */
struct destination {
	uint32_t leaf;
	uint16_t lid;
	uint8_t lids;
	uint8_t egress;
};

struct router {
	struct fabric *fabric;
	uint32_t switch_count;
	uint32_t *switches; /* switch number to node */
	uint32_t *numbers;  /* node to switch number */
	size_t row_lanes;
	lanes *distances;
	lanes *choices; /* for one switch: the port towards each other switch, or 0 */
	struct destination *destinations;
	uint32_t destination_count;
	uint16_t top;
};

static bool is_addressed(const struct port *port)
{
	return port->on_switch == (port->number == 0);
}

static bool take_lids(bool *used, uint32_t lid, uint32_t count)
{
	if (lid == 0 || lid % count || lid + count > LID_UNICAST_END ||
	    memchr(&used[lid], 1, count))
		return false;
	memset(&used[lid], 1, count);
	return true;
}

static int assign_lids(struct fabric *fabric)
{
	struct port *end = &fabric->ports[fabric->header->size.ports];
	bool used[LID_UNICAST_END] = { 0 };
	uint32_t next = 1;

	for (struct port *port = fabric->ports; port < end; port++)
		if (port->info.lid && !take_lids(used, port_lid(port), 1U << port->info.lmc))
			port->info.lid = 0;
	for (struct port *port = fabric->ports; port < end; port++) {
		if (port->info.lid || port->info.state == PORT_DOWN || !is_addressed(port))
			continue;
		while (next < LID_UNICAST_END && used[next])
			next++;
		if (next == LID_UNICAST_END)
			return -ENOSPC;
		port->info.lid = htobe16(next++);
		port->info.lmc = 0;
	}
	return 0;
}

static lanes *row(const struct router *router, uint32_t number)
{
	return &router->distances[number * router->row_lanes];
}

/* The row of the switch at the far end of a live link, or NULL. */
static const lanes *neighbour_row(const struct router *router, const struct port *port)
{
	const struct port *peer = port_peer(router->fabric, port);

	if (!peer || port->info.state == PORT_DOWN || router->numbers[peer->node] == NONE)
		return NULL;
	return row(router, router->numbers[peer->node]);
}

/* One Bellman-Ford step for a switch. Returns whether any distance fell. */
static bool relax(struct router *router, uint32_t number)
{
	const struct node *node = &router->fabric->nodes[router->switches[number]];
	lanes *own = row(router, number), fell = { 0 };

	for (unsigned int port = 1; port <= node->port_count; port++) {
		const lanes *next = neighbour_row(router, node_port(router->fabric, node, port));

		for (size_t i = 0; next && i < router->row_lanes; i++) {
			lanes via = next[i] + 1, better = (lanes)(via < own[i]);

			own[i] = (via & better) | (own[i] & ~better);
			fell |= better;
		}
	}
	return memchr(&fell, UINT8_MAX, sizeof(fell));
}

static void find_distances(struct router *router)
{
	uint32_t count = router->switch_count;

	memset(router->distances, FAR, count * router->row_lanes * sizeof(lanes));
	for (uint32_t i = 0; i < count; i++)
		((uint8_t *)row(router, i))[i] = 0;
	/* Sweeping both ways settles a long chain as quickly as a tree. */
	for (bool fell = true, forward = true; fell; forward = !forward) {
		fell = false;
		for (uint32_t i = 0; i < count; i++)
			fell |= relax(router, forward ? i : count - 1 - i);
	}
}

/* Among equally short ways, each destination switch leans to a different port. */
static void choose_ports(struct router *router, uint32_t number)
{
	const struct node *node = &router->fabric->nodes[router->switches[number]];
	lanes *choices = router->choices, *leanings = choices + router->row_lanes;
	const lanes *own = row(router, number);

	memset(choices, 0, router->row_lanes * sizeof(lanes));
	for (uint32_t i = 0, port = 1; i < router->switch_count; i++) {
		((uint8_t *)leanings)[i] = port;
		port = port == node->port_count ? 1 : port + 1;
	}
	for (unsigned int port = 1; port <= node->port_count; port++) {
		const lanes *next = neighbour_row(router, node_port(router->fabric, node, port));
		lanes ports = (lanes){ 0 } + (uint8_t)port;

		for (size_t i = 0; next && i < router->row_lanes; i++) {
			lanes take = (lanes)((next[i] < own[i]) &
					     ((choices[i] == 0) | (ports <= leanings[i])));

			choices[i] = (ports & take) | (choices[i] & ~take);
		}
	}
}

static void fill_table(struct router *router, uint32_t number)
{
	struct node *node = &router->fabric->nodes[router->switches[number]];
	const struct destination *end = router->destinations + router->destination_count;
	const uint8_t *choices = (const uint8_t *)router->choices;
	uint8_t *lft = switch_lft(router->fabric, node);

	choose_ports(router, number);
	memset(lft, 0, router->top + 1U);
	for (const struct destination *to = router->destinations; to < end; to++) {
		uint8_t port = to->leaf == number ? to->egress : choices[to->leaf];

		if (!port && to->leaf != number)
			continue;
		if (to->lids == 1)
			lft[to->lid] = port + 1;
		else
			memset(&lft[to->lid], port + 1, to->lids);
	}
	node->switch_info.linear_top = htobe16(router->top);
}

static void list_destinations(struct router *router)
{
	struct fabric *fabric = router->fabric;

	for (uint32_t i = 0; i < fabric->header->size.ports; i++) {
		const struct port *port = &fabric->ports[i];
		const struct port *leaf = port->number ? port_peer(fabric, port) : port;
		uint16_t last = port_lid(port) | port_lmc_mask(port);

		if (!port->info.lid || port->info.state == PORT_DOWN || !leaf ||
		    router->numbers[leaf->node] == NONE)
			continue;
		router->destinations[router->destination_count++] = (struct destination){
			.leaf = router->numbers[leaf->node],
			.lid = last - port_lmc_mask(port),
			.lids = 1U << port->info.lmc,
			.egress = leaf->number,
		};
		if (last > router->top)
			router->top = last;
	}
}

static int route(struct router *router)
{
	const struct fabric *fabric = router->fabric;
	struct fabric_size size = fabric->header->size;

	if (!size.nodes || !size.ports)
		return 0;
	router->switches = calloc(size.nodes, sizeof(*router->switches));
	router->numbers = calloc(size.nodes, sizeof(*router->numbers));
	router->destinations = calloc(size.ports, sizeof(*router->destinations));
	if (!router->switches || !router->numbers || !router->destinations)
		return -ENOMEM;
	for (uint32_t i = 0; i < size.nodes; i++) {
		router->numbers[i] =
			node_is_switch(&fabric->nodes[i]) ? router->switch_count : NONE;
		if (router->numbers[i] != NONE)
			router->switches[router->switch_count++] = i;
	}
	router->row_lanes = router->switch_count / sizeof(lanes) + 1;
	router->distances = calloc((router->switch_count + 2) * router->row_lanes, sizeof(lanes));
	if (!router->distances)
		return -ENOMEM;
	router->choices = row(router, router->switch_count);

	list_destinations(router);
	find_distances(router);
	for (uint32_t i = 0; i < router->switch_count; i++)
		fill_table(router, i);
	return 0;
}

int routing_update(struct fabric *fabric)
{
	struct router router = { .fabric = fabric };
	int err;

	if (!fabric->header->self_managed || !fabric->header->routes_stale)
		return 0;
	err = assign_lids(fabric);
	if (!err)
		err = route(&router);
	fabric->header->routes_stale = false;
	free(router.switches);
	free(router.numbers);
	free(router.destinations);
	free(router.distances);
	return err;
}

int routing_take_over(struct fabric *fabric)
{
	for (uint32_t i = 0; i < fabric->header->size.ports; i++)
		if (fabric->ports[i].info.state != PORT_DOWN)
			fabric->ports[i].info.state = PORT_ACTIVE;
	fabric->header->self_managed = true;
	fabric->header->routes_stale = true;
	return routing_update(fabric);
}
