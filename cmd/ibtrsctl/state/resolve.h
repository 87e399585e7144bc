/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Addresses and host names from the command line. These say what is wrong when they fail. */
#pragma once

#include "address.h"

#define ADDRESS_SET_MAX 32

struct address_set {
	struct address items[ADDRESS_SET_MAX];
	size_t count;
};

/* "[SRC@]DST", where a name stands for all of its addresses. src is empty if left out. */
struct route_pattern {
	const char *text;
	struct address_set src, dst;
};

/* Silent. Returns NULL, or why the text stands for no address. */
const char *address_set_resolve(const char *text, struct address_set *set);
bool address_set_has(const struct address_set *set, const struct address *address);

int route_pattern_resolve(const char *text, struct route_pattern *pattern);
/* A lone address matches either end. */
bool route_pattern_matches(const struct route_pattern *pattern, const struct route *route);

/* The one route to create. kind is that of the session's other paths, or ADDRESS_NONE. */
int route_resolve(const char *text, enum address_kind kind, struct route *route);
