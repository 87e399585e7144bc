/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Sends that await a response or an ACK, and RMPP messages that are being received. */
#pragma once

#include "cmd/smaagent/fabric/packet.h"
#include "cmd/smaagent/fabric/timers.h"

enum transaction_kind {
	TRANSACTION_SEND,
	TRANSACTION_RECEIVE,
};

struct transaction {
	struct timer timer;
	struct transaction *next; /* in its bucket */
	enum transaction_kind kind;
	uint32_t agent;
	uint32_t retries;     /* how many are allowed; packet.retries counts those made */
	struct packet packet; /* the MAD, or an RMPP message's first segment */

	/* RMPP alone. Segments count from 1. */
	uint8_t *whole;
	size_t length;
	size_t room;
	uint32_t segments; /* in all; 0 for a plain MAD, and for a receive until it is complete */
	uint32_t done;	   /* the last sent, or received in order */
	uint32_t acknowledged;
	uint32_t window_end;
};

/* All zeros is empty. */
struct transactions {
	struct timers timers;
	struct transaction **buckets;
	size_t bucket_count; /* a power of two */
};

/* A zeroed transaction that holds a copy of @packet, or NULL if there are too many. */
struct transaction *transactions_add(struct transactions *table, enum transaction_kind kind,
				     const struct packet *packet, uint64_t due_ns);
void transactions_remove(struct transactions *table, struct transaction *transaction);

/* By ID and class, and by whether its own MAD is a response. IDs from peers also need the LID. */
struct transaction *transactions_find(const struct transactions *table, enum transaction_kind kind,
				      const struct packet *like, bool response);

void transactions_cancel(struct transactions *table, uint32_t agent);
void transactions_free(struct transactions *table);
