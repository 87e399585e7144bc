/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Loads the BPF programs that read siw's own state, and collects what they report. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "driver_abi.h"

struct driver;

/* Attaches only the program for @kind. On failure returns NULL and a reason, to be freed. */
struct driver *driver_open(enum driver_record_kind kind, char **reason);
void driver_close(struct driver *driver);

/* Drops what has been reported so far. Call it before each netlink request. */
void driver_forget(struct driver *driver);

/* The record of the QP or MR that netlink has just described, or NULL. */
const struct driver_record *driver_find(struct driver *driver, uint32_t id);

/* The CEPs seen by a port query. Returns false if the list changed under the walk. */
bool driver_ceps(const struct driver *driver, const struct driver_record **ceps, size_t *count);
