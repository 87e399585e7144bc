// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
// Builds and searches a topology.
#include "libcommon/topology.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "libcommon/array.h"
#include "libcommon/topology_syntax.h"

void topo_free(struct topology *topo)
{
	free(topo->nodes);
	free(topo->ports);
	guid_map_free(&topo->by_guid);
	*topo = (struct topology){ 0 };
}

static int make_room(struct topology *topo, unsigned int ports)
{
	void *moved;

	if (topo->node_count == TOPO_NODES_MAX || topo->port_count + ports > TOPO_PORTS_MAX)
		return -E2BIG;
	moved = array_reserve(topo->nodes, &topo->node_room, topo->node_count + 1,
			      sizeof(*topo->nodes));
	if (!moved)
		return -ENOMEM;
	topo->nodes = moved;
	moved = array_reserve(topo->ports, &topo->port_room, topo->port_count + ports,
			      sizeof(*topo->ports));
	if (!moved)
		return -ENOMEM;
	topo->ports = moved;
	return 0;
}

int topo_add_node(struct topology *topo, enum topo_node_type type, uint64_t guid,
		  unsigned int port_count)
{
	uint32_t node = topo->node_count;
	int ret;

	if (type < TOPO_CA || type > TOPO_ROUTER || !port_count || port_count > TOPO_NODE_PORTS_MAX)
		return -EINVAL;
	ret = make_room(topo, port_count + 1);
	if (!ret)
		ret = guid_map_add(&topo->by_guid, guid, node);
	if (ret)
		return ret;

	topo->nodes[topo->node_count++] = (struct topo_node){
		.guid = guid,
		.system_guid = guid,
		.first_port = topo->port_count,
		.type = (uint8_t)type,
		.port_count = (uint8_t)port_count,
	};
	for (unsigned int number = 0; number <= port_count; number++) {
		bool addressed = (type == TOPO_SWITCH) == !number;

		topo->ports[topo->port_count++] = (struct topo_port){
			.guid = addressed ? guid + number : 0,
			.node = node,
			.peer = TOPO_NONE,
			.number = (uint8_t)number,
		};
	}
	if (!node)
		topo->origin = type == TOPO_SWITCH ? 0 : 1;
	return (int)node;
}

void topo_set_description(struct topo_node *node, const char *text, size_t length)
{
	memset(node->description, 0, sizeof(node->description));
	memcpy(node->description, text,
	       strnlen(text, length < TOPO_DESC_MAX ? length : TOPO_DESC_MAX));
}

static uint8_t lower_known(uint8_t a, uint8_t b)
{
	return !a || (b && b < a) ? b : a;
}

int topo_connect(struct topology *topo, uint32_t a, uint32_t b, enum link_width width,
		 enum link_speed speed)
{
	struct topo_port *near = &topo->ports[a];
	struct topo_port *far = &topo->ports[b];

	if (a == b || !near->number || !far->number)
		return -EINVAL;
	if (near->peer != b) {
		if (near->peer != TOPO_NONE || far->peer != TOPO_NONE)
			return -EBUSY;
		near->peer = b;
		far->peer = a;
		topo->link_count++;
	}
	near->width = far->width = lower_known(near->width, (uint8_t)width);
	near->speed = far->speed = lower_known(near->speed, (uint8_t)speed);
	return 0;
}

uint32_t topo_find_node(const struct topology *topo, uint64_t guid)
{
	return guid_map_find(&topo->by_guid, guid);
}

static int lookup_description(const struct topology *topo, struct span name, bool first_word,
			      int (*compare)(const char *, const char *, size_t))
{
	int found = -ENOENT;

	for (uint32_t node = 0; node < topo->node_count; node++) {
		const char *text = topo->nodes[node].description;
		struct span whole = span_trim((struct span){ text, text + strlen(text) });
		struct span own = first_word ? span_take_word(&whole) : whole;

		if (span_length(own) != span_length(name) ||
		    compare(own.at, name.at, span_length(name)) != 0)
			continue;
		if (found >= 0)
			return -ENOTUNIQ;
		found = (int)node;
	}
	return found;
}

static int lookup_guid(const struct topology *topo, struct span name)
{
	enum topo_node_type type;
	uint32_t node;
	uint64_t guid;

	if (!topo_parse_id(name, &type, &guid) &&
	    (!span_take_hex(&name, &guid) || span_length(name) || !guid))
		return -ENOENT;
	node = topo_find_node(topo, guid);
	if (node != TOPO_NONE)
		return (int)node;
	for (uint32_t port = 0; port < topo->port_count; port++)
		if (topo->ports[port].guid == guid)
			return (int)topo->ports[port].node;
	return -ENOENT;
}

int topo_lookup(const struct topology *topo, const char *name)
{
	struct span text = span_trim((struct span){ name, name + strlen(name) });
	int found = lookup_description(topo, text, false, strncmp);

	if (found == -ENOENT)
		found = lookup_description(topo, text, true, strncmp);
	if (found == -ENOENT)
		found = lookup_guid(topo, text);
	if (found == -ENOENT)
		found = lookup_description(topo, text, false, strncasecmp);
	if (found == -ENOENT)
		found = lookup_description(topo, text, true, strncasecmp);
	return found;
}

const char *topo_type_name(enum topo_node_type type)
{
	return type == TOPO_SWITCH ? "switch" : type == TOPO_ROUTER ? "router" : "ca";
}
