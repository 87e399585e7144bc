/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The flat form of a list of field rows: nesting and libibmad's runs are spelt out. */
#pragma once

#include "fields.h"

#define FIELD_NAME_MAX 56

struct flat_field {
	struct field field;	 /* its bit counts from the start of the outermost rows */
	enum MAD_FIELDS library; /* or IB_NO_FIELD; then field.bit is where libibmad starts from */
	char name[FIELD_NAME_MAX];
	char key[FIELD_NAME_MAX];
};

/* Ends with FIELD_END, and lasts until layouts_close(). */
const struct flat_field *layout_of(struct layouts *layouts, const struct field *rows);

/* LinkSpeedExtActive becomes link_speed_ext_active, and SMLid sm_lid. */
void snake_case(char *key, size_t size, const char *name);
