/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Makes, maps and locks a fabric's file. */
#pragma once

#include "state.h"

#define FABRIC_FILE "state"

/* How a command finds its fabric: the directory, and the index of its port. */
#define ENV_FABRIC "SMAAGENT_FABRIC"
#define ENV_PORT "SMAAGENT_PORT"

/* Makes an all-zero fabric in @directory. Nobody can open it before fabric_publish(). */
int fabric_create(const char *directory, struct fabric_size size, struct fabric **result);
void fabric_publish(struct fabric *fabric);

/* -EPROTO if the file was made by another release or architecture. */
int fabric_open(const char *directory, struct fabric **result);
void fabric_close(struct fabric *fabric);

/* Opens the file afresh, for a lock of its own. Returns a descriptor. */
int fabric_open_file(const struct fabric *fabric);

/* These back part of the file now, so that a full file system is an error and not SIGBUS. */
int fabric_reserve_tap(const struct fabric *fabric);
int fabric_reserve_inbox(const struct fabric *fabric, uint32_t slot, size_t packets);

/* Functions in this directory that take a fabric need the lock, unless they say otherwise. */
void fabric_lock(struct fabric *fabric);
void fabric_unlock(struct fabric *fabric);
bool fabric_lock_within(struct fabric *fabric, int timeout_ms);

/* Mapped one by one, as all together would take 5 GiB of address space. NULL if it cannot be. */
struct packet *fabric_inbox(struct fabric *fabric, uint32_t slot);

/* The thread that has the lock, or 0. */
pid_t fabric_lock_holder(const struct fabric *fabric);

/* Marks the fabric as ended, and wakes all who wait on it. Takes the lock itself. */
void fabric_stop(struct fabric *fabric);
