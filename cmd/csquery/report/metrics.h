/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* A snapshot in Prometheus' text format. */
#pragma once

#include "cmd/csquery/source.h"

/* Write errors stay in @stream. */
void metrics_print(FILE *stream, const struct source *source, const struct snapshot *snapshot);
