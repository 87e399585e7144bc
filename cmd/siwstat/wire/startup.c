// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Decodes the MPA Request and Reply frames that open a connection (RFC 5044 §7.1). */
#include "startup.h"

#include <string.h>
#include <sys/param.h>

#include "libcommon/util.h"

#define REQUEST_KEY "MPA ID Req Frame"
#define REPLY_KEY "MPA ID Rep Frame"

enum {
	FLAG_MARKERS = 0x80,
	FLAG_CRC = 0x40,
	FLAG_REJECT = 0x20,
	FLAG_ENHANCED = 0x10,
	PRIVATE_DATA_MAX = 512,
};

/* The two words that open the private data of an enhanced frame (RFC 6581 §9). */
enum {
	ENHANCED_REVISION = 2,
	ENHANCED_SIZE = 4,
	IRD_PEER_TO_PEER = 0x8000,
	IRD_RTR_SEND = 0x4000,
	ORD_RTR_WRITE = 0x8000,
	ORD_RTR_READ = 0x4000,
	DEPTH_MASK = 0x3fff,
};

bool startup_has_key(const uint8_t *bytes, size_t len)
{
	len = MIN(len, STARTUP_KEY_SIZE);
	return memcmp(bytes, REQUEST_KEY, len) == 0 || memcmp(bytes, REPLY_KEY, len) == 0;
}

size_t startup_size(const uint8_t *header)
{
	return STARTUP_HEADER_SIZE + (size_t)load_be16(header + 18);
}

static void decode_enhanced(struct mpa_startup *startup)
{
	uint16_t ird = load_be16(startup->private_data), ord = load_be16(startup->private_data + 2);

	startup->enhanced = true;
	startup->peer_to_peer = ird & IRD_PEER_TO_PEER;
	startup->rtr = (ird & IRD_RTR_SEND ? RTR_SEND : 0) | (ord & ORD_RTR_WRITE ? RTR_WRITE : 0) |
		       (ord & ORD_RTR_READ ? RTR_READ : 0);
	startup->ird = ird & DEPTH_MASK;
	startup->ord = ord & DEPTH_MASK;
	startup->private_data += ENHANCED_SIZE;
	startup->private_len -= ENHANCED_SIZE;
}

void startup_decode(struct pdu *pdu, const uint8_t *bytes)
{
	struct mpa_startup *startup = &pdu->startup;
	bool is_reply = memcmp(bytes, REPLY_KEY, STARTUP_KEY_SIZE) == 0;
	uint8_t flags = bytes[16];

	pdu->op = is_reply ? OP_MPA_REPLY : OP_MPA_REQUEST;
	*startup = (struct mpa_startup){
		.revision = bytes[17],
		.wants_markers = flags & FLAG_MARKERS,
		.wants_crc = flags & FLAG_CRC,
		.reject = is_reply && flags & FLAG_REJECT,
		.private_len = load_be16(bytes + 18),
		.private_data = bytes + STARTUP_HEADER_SIZE,
	};
	if (startup->reject)
		pdu->faults |= FAULT_BIT(FAULT_REJECTED);
	if (startup->private_len > PRIVATE_DATA_MAX)
		pdu->faults |= FAULT_BIT(FAULT_BAD_HEADER);
	if (!(flags & FLAG_ENHANCED) || startup->revision < ENHANCED_REVISION)
		return;
	if (startup->private_len >= ENHANCED_SIZE)
		decode_enhanced(startup);
	else
		pdu->faults |= FAULT_BIT(FAULT_BAD_HEADER);
}
