/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Finds the node or port that a user names. Needs the fabric's lock. */
#pragma once

#include "fabric/state.h"

struct target {
	struct node *node;
	struct port *port; /* NULL if the name is the node's alone */
};

/* Set the fabric, and zero the rest. */
struct names {
	struct fabric *fabric;
	struct topology index;
	struct guid_map by_name; /* hashes of descriptions and their first words, and GUIDs */
	struct guid_map shared;	 /* the keys that several nodes have */
	uint32_t lookups;
	uint32_t renames;
	char error[512];
};

/* NODE, NODE:PORT or NODE[PORT], where NODE is what topo_lookup() takes or "lid:N". */
int names_find(struct names *names, const char *text, struct target *target);
void names_free(struct names *names);

/* Where a program on @target would be: the port named, or else the first that has a link. */
struct port *target_end_port(const struct fabric *fabric, struct target target);
