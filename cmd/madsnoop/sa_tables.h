/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Cuts the SA's tables into records, which run on from one RMPP segment to the next. */
#pragma once

#include "sighting.h"

struct sa_tables;

struct sa_tables *sa_tables_open(void);
void sa_tables_close(struct sa_tables *tables);
/* Sets sighting->records, which last until the next call. */
void sa_tables_add(struct sa_tables *tables, struct sighting *sighting);
