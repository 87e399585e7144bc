/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Arrays that grow by many items at a time. */
#pragma once

#include "libcommon/util.h"

/* Makes the array @items, which has room for @room, hold @count. Ends the program if it cannot. */
#define RESERVE(items, room, count) ((items) = reserve(items, &(room), count, sizeof(*(items))))

static inline void *reserve(void *items, size_t *room, size_t count, size_t size)
{
	if (items && count <= *room)
		return items;
	*room = count > 2 * *room ? count : 2 * *room + 1;
	return xreallocarray(items, *room, size);
}
