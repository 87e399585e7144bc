// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Properties of directed and LID routes, on random walks through fat trees. */
#include "cmd/smaagent/ctl/explain.h"
#include "cmd/smaagent/fabric/link.h"
#include "cmd/smaagent/fabric/routing.h"
#include "cmd/smaagent/fabric/smi.h"
#include "smaagent.h"
#include "unit.h"

enum {
	HCAS = 128,
	RADIX = 8, /* 80 switches, which take two searches to route */
	ROUNDS = 3000
};

struct walk {
	struct port *from;
	struct port *to; /* the port that it comes in by */
	struct route route;
};

static int set_up(void **state)
{
	*state = calloc(1, sizeof(struct instance));
	make_fabric(*state, HCAS, RADIX, true);
	return 0;
}

static int tear_down(void **state)
{
	instance_destroy(*state);
	free(*state);
	return 0;
}

static struct port *any_end_port(const struct fabric *fabric, uint64_t *seed)
{
	const struct node *node = &fabric->nodes[random_below(seed, fabric->header->size.nodes)];

	return node_port(fabric, node, !node_is_switch(node));
}

static struct port *any_switch(const struct fabric *fabric, uint64_t *seed)
{
	return node_port(
		fabric,
		&fabric->nodes[HCAS + random_below(seed, fabric->header->size.nodes - HCAS)], 0);
}

/* Follows cables alone, so it knows nothing of the rules. Ends at an HCA only if it may. */
static struct walk random_walk(const struct fabric *fabric, struct port *from, unsigned int hops,
			       bool may_end_at_hca, uint64_t *seed)
{
	struct walk walk = { from, from, { .directed = true } };

	while (walk.route.hop_count < hops) {
		struct port *out =
			port_sibling(walk.to, 1 + random_below(seed, walk.to->last_number));
		struct port *in = port_peer(fabric, out);

		if (!in || !(in->on_switch || (may_end_at_hca && walk.route.hop_count + 1 == hops)))
			continue;
		walk.route.path[++walk.route.hop_count] = out->number;
		walk.to = in;
	}
	return walk;
}

static uint32_t last_node(const struct fabric *fabric, const struct trace *trace)
{
	return fabric->ports[trace->hops[trace->count - 1].port].node;
}

static void a_response_retraces_any_valid_route(void **state)
{
	struct fabric *fabric = ((struct instance *)*state)->fabric;
	struct explanation seen;
	uint64_t seed = 1;

	for (int round = 0; round < ROUNDS; round++) {
		unsigned int hops = round % UMAD_SMP_MAX_HOPS;
		struct walk walk =
			random_walk(fabric, any_end_port(fabric, &seed), hops, true, &seed);

		explain(fabric, walk.from, &walk.route, &seen);
		assert_true(seen.answered);
		assert_int_equal(seen.request.count, hops + 1);
		assert_int_equal(seen.response.count, hops + 1);
		assert_int_equal(seen.request.hops[hops].port, port_index(fabric, walk.to));
		for (unsigned int i = 0; i < hops; i++) {
			assert_int_equal(seen.response.hops[i].out,
					 seen.request.hops[hops - i].port);
			assert_int_equal(seen.response.hops[i + 1].port,
					 seen.request.hops[hops - 1 - i].out);
		}
	}
}

static void routes_may_start_and_end_by_lid(void **state)
{
	struct fabric *fabric = ((struct instance *)*state)->fabric;
	struct explanation seen;
	uint64_t seed = 2;

	for (int round = 0; round < ROUNDS; round++) {
		struct port *from = any_end_port(fabric, &seed), *to = any_end_port(fabric, &seed);
		struct port *start = round & 1 ? any_switch(fabric, &seed) : from;
		struct walk walk =
			random_walk(fabric, start, !start->on_switch + random_below(&seed, 8),
				    !(round & 2), &seed);

		walk.route.via_lid = round & 1 ? port_lid(start) : 0;
		walk.route.then_lid = round & 2 ? port_lid(to) : 0;
		explain(fabric, from, &walk.route, &seen);
		assert_true(seen.answered);
		assert_int_equal(last_node(fabric, &seen.request),
				 (round & 2 ? to : walk.to)->node);
		assert_int_equal(last_node(fabric, &seen.response), from->node);
	}
}

static void invalid_routes_are_dropped(void **state)
{
	struct fabric *fabric = ((struct instance *)*state)->fabric;
	struct explanation seen;
	uint64_t seed = 3;

	for (int round = 0; round < ROUNDS; round++) {
		struct walk walk = random_walk(fabric, any_end_port(fabric, &seed),
					       1 + random_below(&seed, 60), true, &seed);
		struct route *route = &walk.route;
		uint8_t *entry = &route->path[1 + random_below(&seed, route->hop_count)];

		if (round % 5 == 0)
			*entry = 0;
		else if (round % 5 == 1)
			*entry = RADIX + 1 + random_below(&seed, UINT8_MAX - RADIX);
		else if (round % 5 == 2)
			route->hop_count = UMAD_SMP_MAX_HOPS + random_below(&seed, 192);
		else if (walk.to->on_switch)
			continue;
		else if (round % 5 == 3)
			route->path[++route->hop_count] = 1; /* through an HCA */
		else
			route->then_lid = HOME_LID; /* on by LID from an HCA */
		explain(fabric, walk.from, route, &seen);
		assert_int_equal(seen.response.count, 0);
	}
}

/* Whatever the header, a step stays inside the paths and the node's ports, and makes progress. */
static void any_header_gives_a_safe_step(void **state)
{
	uint64_t seed = 4;

	(void)state;
	for (int round = 0; round < 100 * ROUNDS; round++) {
		uint64_t bits = random_next(&seed);
		struct smi_place at = { bits & 1, bits & 2, 1 + (bits >> 8) % RADIX, RADIX };
		struct umad_smp smp = { .status = bits & 4 ? htobe16(UMAD_SMP_DIRECTION) : 0,
					.dr_slid = bits & 8 ? PERMISSIVE_LID : 1,
					.dr_dlid = bits & 16 ? PERMISSIVE_LID : 1,
					.hop_ptr = (bits >> 16) % 70,
					.hop_cnt = (bits >> 32) % 70 };
		int pointer = smp.hop_ptr;
		struct smi_step step;

		memset(smp.initial_path, (int)((bits >> 48) % 9), sizeof(smp.initial_path));
		memset(smp.return_path, (int)((bits >> 56) % 9), sizeof(smp.return_path));
		step = smi_step(&smp, at);
		if (smp.hop_cnt >= UMAD_SMP_MAX_HOPS || pointer > smp.hop_cnt + 1)
			assert_int_equal(step.action, SMI_DROP);
		if (step.action == SMI_OUT_PORT) {
			assert_in_range(step.next, 1, RADIX);
			assert_true(at.is_switch || step.next == at.port);
		}
		if (step.action == SMI_OUT_PORT || step.action == SMI_BY_LID)
			assert_int_equal(smp.hop_ptr, pointer + (smi_is_returning(&smp) ? -1 : 1));
		if (step.action == SMI_DELIVER)
			assert_int_equal(smp.hop_ptr, smi_is_returning(&smp) ? 0 : smp.hop_cnt + 1);
	}
}

/* Breadth first over the links that are up. */
static void find_distances(const struct fabric *fabric, uint32_t from, int *distances)
{
	uint32_t queue[256] = { from }, count = 1;

	memset(distances, -1, fabric->header->size.nodes * sizeof(*distances));
	distances[from] = 0;
	for (uint32_t at = 0; at < count; at++) {
		const struct node *node = &fabric->nodes[queue[at]];

		for (unsigned int number = 1; number <= node->port_count; number++) {
			const struct port *peer =
				port_peer(fabric, node_port(fabric, node, number));

			if (peer && peer->info.state != PORT_DOWN && distances[peer->node] < 0) {
				distances[peer->node] = distances[queue[at]] + 1;
				queue[count++] = peer->node;
			}
		}
	}
}

static void routed_tables_give_shortest_paths_as_links_fail(void **state)
{
	struct fabric *fabric = ((struct instance *)*state)->fabric;
	struct explanation seen;
	int distances[256];
	uint64_t seed = 5;

	for (int round = 0; round < 200; round++) {
		struct port *from = any_end_port(fabric, &seed);

		find_distances(fabric, from->node, distances);
		for (uint32_t node = 0; node < fabric->header->size.nodes; node++) {
			explain(fabric, from, &(struct route){ .via_lid = node + 1 }, &seen);
			assert_int_equal(seen.answered, distances[node] >= 0);
			if (seen.answered)
				assert_int_equal(seen.request.count, distances[node] + 1);
		}
		link_set_plugged(fabric, any_switch(fabric, &seed) + 1 + random_below(&seed, RADIX),
				 false);
		assert_int_equal(routing_update(fabric), 0);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_response_retraces_any_valid_route),
		cmocka_unit_test(routes_may_start_and_end_by_lid),
		cmocka_unit_test(invalid_routes_are_dropped),
		cmocka_unit_test(any_header_gives_a_safe_step),
		cmocka_unit_test(routed_tables_give_shortest_paths_as_links_fail),
	};

	return cmocka_run_group_tests(tests, set_up, tear_down);
}
