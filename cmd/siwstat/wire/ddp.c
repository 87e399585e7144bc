// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Decodes DDP and RDMAP headers (RFC 5041 §4, RFC 5040 §4, RFC 7306). */
#include "ddp.h"

#include "libcommon/util.h"

enum {
	DDP_TAGGED = 0x80,
	DDP_LAST = 0x40,
	DDP_VERSION_MASK = 0x03,
	RDMAP_VERSION_SHIFT = 6,
	RDMAP_OPCODE_MASK = 0x0f,
	/* RDMA Consortium devices say 0, and have the same headers. */
	IETF_VERSION = 1,
};

static bool op_is_tagged(enum pdu_op op)
{
	return op == OP_WRITE || op == OP_READ_RESPONSE;
}

static bool op_invalidates(enum pdu_op op)
{
	return op == OP_SEND_INV || op == OP_SEND_SE_INV;
}

static uint8_t opcode_of(const uint8_t *bytes)
{
	return bytes[3] & RDMAP_OPCODE_MASK;
}

static uint32_t queue_for(uint8_t opcode)
{
	switch (opcode) {
	case OP_READ_REQUEST:
	case EXTENSION_ATOMIC_REQUEST:
		return 1;
	case OP_TERMINATE:
		return 2;
	case EXTENSION_ATOMIC_RESPONSE:
		return 3;
	default:
		return 0;
	}
}

static enum pdu_op op_of(const uint8_t *bytes)
{
	return opcode_of(bytes) <= OP_TERMINATE ? (enum pdu_op)opcode_of(bytes) : OP_UNKNOWN;
}

static size_t header_end(const uint8_t *bytes)
{
	if (bytes[2] & DDP_TAGGED)
		return DDP_TAGGED_END;
	return op_of(bytes) == OP_READ_REQUEST ? READ_REQUEST_END : DDP_UNTAGGED_END;
}

static size_t ulpdu_end(const uint8_t *bytes)
{
	return MPA_LENGTH_SIZE + (size_t)load_be16(bytes);
}

bool ddp_control_is_sane(const uint8_t *bytes)
{
	return ulpdu_end(bytes) >= DDP_TAGGED_END &&
	       (bytes[2] & DDP_VERSION_MASK) <= IETF_VERSION &&
	       bytes[3] >> RDMAP_VERSION_SHIFT <= IETF_VERSION;
}

static void decode_untagged(struct ddp_header *header, const uint8_t *bytes, size_t len)
{
	header->has_queue = true;
	header->has_invalidate = op_invalidates(header->op);
	header->invalidate_stag = load_be32(bytes + 4);
	header->queue = load_be32(bytes + 8);
	header->msn = load_be32(bytes + 12);
	header->message_offset = load_be32(bytes + 16);
	if (header->op != OP_READ_REQUEST || len < READ_REQUEST_END)
		return;
	header->has_sink = true;
	header->sink_stag = load_be32(bytes + 20);
	header->sink_offset = load_be64(bytes + 24);
	header->has_source = true;
	header->read_size = load_be32(bytes + 32);
	header->source_stag = load_be32(bytes + 36);
	header->source_offset = load_be64(bytes + 40);
}

uint16_t ddp_decode(struct ddp_header *header, const uint8_t *bytes, size_t len)
{
	*header = (struct ddp_header){
		.op = op_of(bytes),
		.ulpdu_len = load_be16(bytes),
		.opcode = opcode_of(bytes),
		.ddp_version = bytes[2] & DDP_VERSION_MASK,
		.rdmap_version = bytes[3] >> RDMAP_VERSION_SHIFT,
		.tagged = bytes[2] & DDP_TAGGED,
		.last = bytes[2] & DDP_LAST,
	};
	if (header->tagged && len >= DDP_TAGGED_END) {
		header->has_sink = true;
		header->sink_stag = load_be32(bytes + 4);
		header->sink_offset = load_be64(bytes + 8);
	} else if (!header->tagged && len >= DDP_UNTAGGED_END) {
		decode_untagged(header, bytes, len);
	}

	if (ulpdu_end(bytes) < header_end(bytes))
		return FAULT_BIT(FAULT_BAD_HEADER);
	header->has_payload_len = true;
	header->payload_len = (uint16_t)(ulpdu_end(bytes) - header_end(bytes));
	if (header->opcode >= OPCODE_COUNT)
		return FAULT_BIT(FAULT_UNKNOWN_OPCODE);
	if (header->tagged != op_is_tagged(header->op) ||
	    (header->has_queue && header->queue != queue_for(header->opcode)))
		return FAULT_BIT(FAULT_BAD_HEADER);
	return 0;
}

unsigned int ddp_evidence(const uint8_t *bytes, size_t len)
{
	/* The queue number counts for less than its 32 bits, as runs of zeros are common. */
	const unsigned int control_bits = 14, queue_bits = 12;
	const uint8_t opcode = opcode_of(bytes);
	enum pdu_op op = op_of(bytes);

	if ((bytes[2] & ~(DDP_TAGGED | DDP_LAST)) != IETF_VERSION ||
	    bytes[3] != (IETF_VERSION << RDMAP_VERSION_SHIFT | opcode) || opcode >= OPCODE_COUNT ||
	    op_is_tagged(op) != !!(bytes[2] & DDP_TAGGED) || ulpdu_end(bytes) < header_end(bytes))
		return 0;
	if (op_is_tagged(op) || len < DDP_UNTAGGED_END)
		return control_bits;
	/* The first MSN is 1. */
	return load_be32(bytes + 8) == queue_for(opcode) && load_be32(bytes + 12) ?
		       control_bits + queue_bits :
		       0;
}
