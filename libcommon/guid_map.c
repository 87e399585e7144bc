// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Open addressing with linear probing, at most half full. */
#include "guid_map.h"

#include <errno.h>
#include <stdlib.h>

#include "util.h"

struct __attribute__((packed, aligned(4))) guid_map_slot {
	uint64_t guid; /* 0 if free */
	uint32_t value;
};

/* GUIDs differ in a few bits, at either end, so every bit must reach the index. */
static uint32_t mix(uint64_t guid)
{
	guid = (guid ^ guid >> 32) * 0x9e3779b97f4a7c15;
	guid = (guid ^ guid >> 32) * 0x9e3779b97f4a7c15;
	return (uint32_t)(guid >> 32);
}

static inline struct guid_map_slot *slot_for(const struct guid_map *map, uint64_t guid)
{
	size_t mask = map->size - 1;
	size_t i = mix(guid) & mask;

	while (map->slots[i].guid && map->slots[i].guid != guid)
		i = (i + 1) & mask;
	return &map->slots[i];
}

static void grow(struct guid_map *map)
{
	struct guid_map bigger = { .size = map->size ? map->size * 4 : 64, .count = map->count };

	bigger.slots = xcalloc(bigger.size, sizeof(*bigger.slots));
	for (size_t i = 0; i < map->size; i++)
		if (map->slots[i].guid)
			*slot_for(&bigger, map->slots[i].guid) = map->slots[i];
	free(map->slots);
	*map = bigger;
}

int guid_map_add(struct guid_map *map, uint64_t guid, uint32_t value)
{
	struct guid_map_slot *slot;

	if (!guid)
		return -EINVAL;
	if (map->count >= map->size / 2)
		grow(map);
	slot = slot_for(map, guid);
	if (slot->guid)
		return -EEXIST;
	*slot = (struct guid_map_slot){ guid, value };
	map->count++;
	return 0;
}

uint32_t guid_map_find(const struct guid_map *map, uint64_t guid)
{
	const struct guid_map_slot *slot;

	if (!map->size)
		return GUID_MAP_NONE;
	slot = slot_for(map, guid);
	return slot->guid ? slot->value : GUID_MAP_NONE;
}

void guid_map_free(struct guid_map *map)
{
	free(map->slots);
	*map = (struct guid_map){ 0 };
}
