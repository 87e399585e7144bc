/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Arrays that grow. */
#pragma once

#include <stdint.h>
#include <stdlib.h>

/*
 * Returns @items, moved if need be so that it holds @count items of @size bytes, and updates
 * @room. Returns NULL if memory runs out; @items is then as it was.
 */
static inline void *array_reserve(void *items, uint32_t *room, size_t count, size_t size)
{
	size_t wanted = 2 * (size_t)*room + 64;

	if (items && count <= *room)
		return items;
	if (wanted < count)
		wanted = count;
	if (wanted > UINT32_MAX)
		return NULL;
	items = reallocarray(items, wanted, size);
	if (items)
		*room = (uint32_t)wanted;
	return items;
}
