/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What a MAD says, briefly or in full. */
#pragma once

#include "attribute.h"

struct subject subject_of(const struct sighting *sighting, struct nodes *nodes,
			  struct layouts *layouts);
/* What matters in the attribute, the status and the transfer. Each part starts with a space. */
void describe_briefly(struct text *text, const struct subject *subject);
/* Every field of the headers and of the attribute. */
void describe_fully(struct field_sink *sink, const struct subject *subject);
