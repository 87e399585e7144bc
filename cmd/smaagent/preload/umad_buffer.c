// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * libibumad's accessors whose layout depends on a real port having been opened.
 *
 * Its other accessors, names and dumps touch no device and no state, and are left to it.
 */
#include "attachment.h"

EXPORT size_t umad_size(void)
{
	return sizeof(struct ib_user_mad);
}

EXPORT void *umad_get_mad(void *umad)
{
	return ((struct ib_user_mad *)umad)->data;
}

EXPORT int umad_set_pkey(void *umad, int pkey_index)
{
	((struct ib_user_mad *)umad)->addr.pkey_index = pkey_index;
	return 0;
}

EXPORT int umad_get_pkey(void *umad)
{
	return ((struct ib_user_mad *)umad)->addr.pkey_index;
}
