/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* A hash table from non-zero 64-bit keys, such as GUIDs, to array indices. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define GUID_MAP_NONE UINT32_MAX

/* All zeros is an empty map. */
struct guid_map {
	struct guid_map_slot *slots;
	size_t size; /* a power of two */
	size_t count;
};

/* Returns 0, -EEXIST (the old value stays) or -EINVAL (@guid is zero). */
int guid_map_add(struct guid_map *map, uint64_t guid, uint32_t value);

/* The value for @guid, or GUID_MAP_NONE. */
uint32_t guid_map_find(const struct guid_map *map, uint64_t guid);

void guid_map_free(struct guid_map *map);
