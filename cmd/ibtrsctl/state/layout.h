/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Where each generation of the drivers keeps its files. */
#pragma once

#include <stdbool.h>

enum side {
	SIDE_CLIENT,
	SIDE_SERVER,
	SIDE_COUNT,
};

struct layout {
	const char *name;
	const char *module;	   /* of the transport, as it names itself to the RDMA CM */
	const char *session_class; /* holds a directory for each session */
	const char *block_class;   /* holds ctl/; also the module that brings in the rest */
	const char *disk; /* starts the name of a disk, and names its attribute directory */
	enum side side;
	char address_separator; /* between source and destination in a command */
};

#define LAYOUT_COUNT 4
extern const struct layout layouts[LAYOUT_COUNT];

const char *side_name(enum side side);

static inline bool is_client(const struct layout *layout)
{
	return layout->side == SIDE_CLIENT;
}
