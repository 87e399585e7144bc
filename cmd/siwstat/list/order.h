/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Sorts the objects of a listing by the values of its columns. */
#pragma once

#include "listing.h"

#define ORDER_KEYS_MAX 8

struct order {
	size_t count;
	struct {
		size_t column;
		bool descending;
	} keys[ORDER_KEYS_MAX];
};

/* Appends the keys in "a,-b". An unknown column is a usage error. */
void order_parse(struct order *order, const struct record_type *type, const char *list);
bool order_uses(const struct order *order, size_t column);

/* Sorts @indices, which number the snapshot's objects. Unknown values come last. */
void order_sort(const struct order *order, const struct listing *listing,
		const struct snapshot *snapshot, size_t *indices, size_t count);
