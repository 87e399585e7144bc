/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The local port, and a libibumad agent on it for each management class. */
#pragma once

#include <infiniband/mad.h>
#include <infiniband/umad.h>
#include <stdbool.h>
#include <stdint.h>

enum channel_class {
	CHANNEL_DIRECTED, /* SMPs by directed route */
	CHANNEL_SMP,	  /* SMPs by LID */
	CHANNEL_SA,
	CHANNEL_PMA,
	CHANNEL_CLASSES,
};

struct own_port {
	char ca[UMAD_CA_NAME_LEN];
	int number;
	uint64_t guid;
	uint64_t gid_prefix;
	uint16_t lid;
	uint16_t sm_lid;
	uint16_t pkey_index; /* of the default partition */
	uint8_t sm_sl;
};

struct channel {
	struct own_port local;
	struct agent {
		bool open;
		int port;
		int id;
	} agents[CHANNEL_CLASSES];
	uint32_t serial; /* of the last MAD, so that a late answer is never taken for another */
	ib_user_mad_t *outgoing;
	ib_user_mad_t *incoming;
	int incoming_room;
};

struct mad_address {
	uint16_t lid; /* not for directed routes */
	uint8_t sl;
};

struct arrival {
	uint8_t *mad; /* the request itself if .lost; valid until the next call */
	size_t length;
	bool lost;
};

/* These three say why when they fail. NULL and 0 leave the choice of port to libibumad. */
int channel_open(struct channel *channel, const char *ca, int port);
/* Reads the local port again. Fails unless it is active. */
int channel_refresh(struct channel *channel);
/* Registers the agent for @class, the first time. */
int channel_prepare(struct channel *channel, enum channel_class class);
void channel_close(struct channel *channel);

/* A zeroed Get of @class for the caller to complete, which channel_send() then sends. */
uint8_t *channel_start(struct channel *channel, enum channel_class class, uint32_t tid);
int channel_send(struct channel *channel, enum channel_class class, struct mad_address to,
		 int timeout_ms);
/* Returns -ETIMEDOUT if nothing arrives in @wait_ms. */
int channel_receive(struct channel *channel, enum channel_class class, int wait_ms,
		    struct arrival *arrival);
