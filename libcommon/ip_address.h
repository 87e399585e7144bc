/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* IP addresses and GIDs share one form of 16 bytes, in which IPv4 is mapped (RFC 4291 §2.5.5.2). */
#pragma once

#include <stdbool.h>

#include "util.h"

#define MAPPED_IPV4_AT 12

static inline bool is_mapped_ipv4(const uint8_t address[16])
{
	return !load_be64(address) && load_be32(address + 8) == 0xffff;
}

static inline void map_ipv4(uint8_t address[16], const uint8_t ipv4[4])
{
	store_be64(address, 0);
	store_be32(address + 8, 0xffff);
	memcpy(address + MAPPED_IPV4_AT, ipv4, 4);
}
