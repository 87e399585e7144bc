/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Decodes DDP and RDMAP headers. Each function takes bytes from the MPA length field on. */
#pragma once

#include "pdu.h"

enum {
	MPA_LENGTH_SIZE = 2,
	/* Each of these counts the length field. */
	DDP_CONTROL_END = 4,
	DDP_TAGGED_END = 16,
	DDP_UNTAGGED_END = 20,
	READ_REQUEST_END = 48,
};

/* Whether the first DDP_CONTROL_END bytes are sane enough to trust the length. */
bool ddp_control_is_sane(const uint8_t *bytes);

/*
 * Decodes as much as the @len bytes hold, at least DDP_CONTROL_END. Returns the faults that it
 * finds.
 */
uint16_t ddp_decode(struct ddp_header *header, const uint8_t *bytes, size_t len);

/*
 * About how many bits of the @len bytes are as only a real header would have them, or 0 if this
 * is no header. @len is at least DDP_CONTROL_END.
 */
unsigned int ddp_evidence(const uint8_t *bytes, size_t len);
