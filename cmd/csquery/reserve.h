/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Arrays that grow by many items at a time. */
#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include "libcommon/util.h"

/* Makes the array @items, which has room for @room, hold @count. Ends the program if it cannot. */
#define RESERVE(items, room, count) ((items) = reserve(items, &(room), count, sizeof(*(items))))

#define HUGE_PAGE (2UL << 20)

static inline void *reserve(void *items, size_t *room, size_t count, size_t size)
{
	if (items && count <= *room)
		return items;
	*room = count > 2 * *room ? count : 2 * *room + 1;
	items = xreallocarray(items, *room, size);
	/* A large fabric's readings take longer to fault in, page by page, than to fill. */
	if (*room * size >= 2 * HUGE_PAGE) {
		size_t before = (uintptr_t)items % (size_t)getpagesize();

		madvise((char *)items - before, before + *room * size, MADV_HUGEPAGE);
	}
	return items;
}
