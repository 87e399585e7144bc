/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Decodes Terminate headers, in the RFC's layout and in siw's, and words their causes. */
#pragma once

#include "pdu.h"

/* The control word, then a length field and a whole Read Request. */
#define TERMINATE_MAX_SIZE 52
#define TERMINATE_TEXT_SIZE 256

/* @bytes follow the DDP header. Returns false if there are too few. */
bool terminate_decode(struct terminate *terminate, const uint8_t *bytes, size_t len);

/* Such as "RDMAP: remote protection error: invalid STag", or both readings if ambiguous. */
const char *terminate_describe(const struct terminate *terminate, char text[TERMINATE_TEXT_SIZE]);
