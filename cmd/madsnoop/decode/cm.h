/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The parts of connection management messages that are acted on. Offsets count from the data. */
#pragma once

#include "mad.h"

enum cm_offset {
	CM_LOCAL_ID_AT = 0,
	CM_REMOTE_ID_AT = 4,
	CM_SERVICE_ID_AT = 8, /* of a REQ and a SIDR_REQ */
	CM_MESSAGE_AT = 8,    /* which message a REJ or an MRA is about, in two bits */
	REJ_REASON_AT = 10,
	REQ_MAX_RETRIES_AT = 51,
	REQ_LOCAL_GID_AT = 56,
	REQ_REMOTE_GID_AT = 72,
	SIDR_STATUS_AT = 4,
	APR_STATUS_AT = 9,
};

enum cm_message {
	CM_MESSAGE_REQ,
	CM_MESSAGE_REP,
	CM_MESSAGE_OTHER
};

#define REJ_REASON_MAX 35

static inline uint16_t cm_reject_reason(const uint8_t *mad)
{
	return load_be16(mad + CM_DATA_AT + REJ_REASON_AT);
}

static inline bool cm_is_refusal(const uint8_t *mad)
{
	const uint16_t message = mad_attr_id(mad);

	return message == UMAD_CM_ATTR_REJ ||
	       (message == UMAD_CM_ATTR_SIDR_REP && mad[CM_DATA_AT + SIDR_STATUS_AT]) ||
	       (message == UMAD_CM_ATTR_APR && mad[CM_DATA_AT + APR_STATUS_AT]);
}

/* NULL for a reason that is not defined. */
const char *cm_reject_words(uint64_t reason);

/* The addresses of the RDMA IP CM service (IBA annex 11). IPv4 is mapped. */
struct cm_ip {
	uint8_t source[16], destination[16];
	uint16_t source_port, destination_port;
};

/* False unless the MAD is a REQ or a SIDR_REQ for that service. */
bool cm_ip_of(const uint8_t *mad, struct cm_ip *ip);
