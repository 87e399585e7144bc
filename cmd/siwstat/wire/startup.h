/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Decodes the MPA Request and Reply frames that open a connection. */
#pragma once

#include "pdu.h"

#define STARTUP_KEY_SIZE 16
#define STARTUP_HEADER_SIZE 20

/* Whether @bytes start with either frame's key, or with as much of one as @len allows. */
bool startup_has_key(const uint8_t *bytes, size_t len);

/* The size of the whole frame, given its header. */
size_t startup_size(const uint8_t *header);

/* @bytes hold a whole frame; the record points into them. */
void startup_decode(struct pdu *pdu, const uint8_t *bytes);
