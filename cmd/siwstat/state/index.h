/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Finds objects of a snapshot by key, in constant time. */
#pragma once

#include <errno.h>
#include <stdlib.h>

#include "libcommon/guid_map.h"
#include "libcommon/message.h"

/* Returns false, and keeps the old position, if @key is taken. @key is not 0. */
static inline bool index_add(struct guid_map *index, uint64_t key, size_t position)
{
	int err = guid_map_add(index, key, (uint32_t)position);

	if (err == -ENOMEM) {
		complain("out of memory");
		exit(EXIT_FAILURE);
	}
	return !err;
}
