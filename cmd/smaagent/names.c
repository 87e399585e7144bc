// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Finds the node or port that a user names. */
#include "names.h"

#include <errno.h>
#include <stdarg.h>
#include <strings.h>

#include "fabric/build.h"
#include "libcommon/parse.h"

#define LID_PREFIX "lid:"

enum {
	LOOKUPS_BEFORE_MAPS = 8
};

PRINTF_LIKE(2, 3) static int refuse(struct names *names, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(names->error, sizeof(names->error), format, args);
	va_end(args);
	return -EINVAL;
}

static int find_lid(struct fabric *fabric, const char *text, struct target *target)
{
	uint64_t lid;

	if (parse_uint(text, LID_UNICAST_END - 1, &lid))
		return -ENOENT;
	for (uint32_t i = 0; i < fabric->header->size.ports; i++) {
		struct port *port = &fabric->ports[i];

		if (port->info.lid && port_has_lid(port, lid)) {
			*target = (struct target){ port_node(fabric, port),
						   port->number ? port : NULL };
			return 0;
		}
	}
	return -ENOENT;
}

/* FNV-1a, but never 0. */
static uint64_t hash(const char *text, size_t length)
{
	uint64_t sum = 0xcbf29ce484222325;

	while (length--)
		sum = (sum ^ (uint8_t)*text++) * 0x100000001b3;
	return sum | 1;
}

static void add_key(struct names *names, uint64_t key, uint32_t node)
{
	if (key && guid_map_add(&names->by_name, key, node) &&
	    guid_map_find(&names->by_name, key) != node)
		guid_map_add(&names->shared, key, node);
}

static void make_maps(struct names *names)
{
	const struct topology *topo = &names->index;

	for (uint32_t i = 0; i < topo->node_count; i++) {
		const char *text = topo->nodes[i].description;

		add_key(names, hash(text, strlen(text)), i);
		add_key(names, hash(text, strcspn(text, " ")), i);
		add_key(names, topo->nodes[i].guid, i);
	}
	for (uint32_t i = 0; i < topo->port_count; i++)
		add_key(names, topo->ports[i].guid, topo->ports[i].node);
}

/* Spares a long script a search for each line. -ENOTUNIQ and -ENOENT call for topo_lookup(). */
static int look_in_maps(const struct names *names, const char *text)
{
	uint64_t key = hash(text, strlen(text));
	uint32_t node = guid_map_find(&names->by_name, key);

	if (node == GUID_MAP_NONE && !strncmp(text, "0x", 2) &&
	    !parse_uint(text, UINT64_MAX, &key) && key)
		node = guid_map_find(&names->by_name, key);
	if (node == GUID_MAP_NONE)
		return -ENOENT;
	return guid_map_find(&names->shared, key) == GUID_MAP_NONE ? (int)node : -ENOTUNIQ;
}

static int find_node(struct names *names, const char *text, struct target *target)
{
	struct fabric *fabric = names->fabric;
	uint64_t guid;
	int index;

	if (!strncasecmp(text, LID_PREFIX, strlen(LID_PREFIX)))
		return find_lid(fabric, text + strlen(LID_PREFIX), target);
	index = look_in_maps(names, text);
	if (index < 0)
		index = topo_lookup(&names->index, text);
	if (index < 0)
		return index;
	*target = (struct target){ &fabric->nodes[index], NULL };
	if (parse_uint(text, UINT64_MAX, &guid) || guid == target->node->guid)
		return 0;
	for (unsigned int number = 1; number <= target->node->port_count; number++)
		if (node_port(fabric, target->node, number)->guid == guid)
			target->port = node_port(fabric, target->node, number);
	return 0;
}

/* Cuts ":N" or "[N]" off the end of @text. */
static bool cut_port_number(char *text, uint64_t *number)
{
	size_t length = strlen(text);
	bool bracketed = length && text[length - 1] == ']';
	char *mark = strrchr(text, bracketed ? '[' : ':');

	if (!mark)
		return false;
	if (bracketed)
		text[length - 1] = '\0';
	if (parse_uint(mark + 1, UINT64_MAX, number))
		return false;
	*mark = '\0';
	return true;
}

static int explain(struct names *names, const char *text, int err)
{
	struct near_names near = { .wanted = text };

	if (err == -ENOTUNIQ)
		return refuse(
			names,
			"several nodes are named \"%s\"; give the whole description or a GUID",
			text);
	for (uint32_t i = 0; i < names->index.node_count; i++) {
		char host[TOPO_DESC_MAX + 1];

		copy_string(host, sizeof(host), names->index.nodes[i].description);
		if (!strchr(text, ' '))
			host[strcspn(host, " ")] = '\0';
		near_offer(&near, host);
	}
	return refuse(names, "no node is named \"%s\"%s", text, near_hint(&near));
}

static int refresh(struct names *names)
{
	if (names->index.node_count && names->renames == names->fabric->header->renames) {
		if (++names->lookups == LOOKUPS_BEFORE_MAPS)
			make_maps(names);
		return 0;
	}
	names_free(names);
	names->renames = names->fabric->header->renames;
	return fabric_to_topology(names->fabric, &names->index);
}

int names_find(struct names *names, const char *text, struct target *target)
{
	char node[2 * TOPO_DESC_MAX];
	uint64_t number;
	bool has_number;
	int err = refresh(names);

	if (err)
		return refuse(names, "cannot index the nodes: %s", strerror(-err));
	copy_string(node, sizeof(node), text);
	has_number = cut_port_number(node, &number) && strcasecmp(node, "lid") != 0;
	/* A description may itself end like a port number. */
	if (!has_number || look_in_maps(names, text) != -ENOENT || look_in_maps(names, node) < 0) {
		err = find_node(names, text, target);
		if (err != -ENOENT || !has_number)
			return err ? explain(names, text, err) : 0;
	}
	err = find_node(names, node, target);
	if (err)
		return explain(names, node, err);
	if (number > target->node->port_count || (number == 0 && !node_is_switch(target->node)))
		return refuse(names, "%s has no port %ju; its ports are 1 to %u", node,
			      (uintmax_t)number, target->node->port_count);
	target->port = node_port(names->fabric, target->node, number);
	return 0;
}

void names_free(struct names *names)
{
	topo_free(&names->index);
	guid_map_free(&names->by_name);
	guid_map_free(&names->shared);
	names->by_name = names->shared = (struct guid_map){ 0 };
	names->lookups = 0;
}

struct port *target_end_port(const struct fabric *fabric, struct target target)
{
	if (target.port)
		return end_port(target.port);
	for (unsigned int number = 1; number <= target.node->port_count; number++)
		if (node_port(fabric, target.node, number)->peer != NONE)
			return end_port(node_port(fabric, target.node, number));
	return end_port(node_port(fabric, target.node, 1));
}
