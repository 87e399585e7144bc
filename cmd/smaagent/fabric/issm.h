/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * IsSM, which is set while a program holds the port's issm file open.
 *
 * The file is a FIFO. Opening one to write fails when it has no reader, so the fabric can ask the
 * kernel at any moment, however the SM opened it and however it ended.
 */
#pragma once

#include "state.h"

/* Makes the port's issm file and gives its path. */
int issm_watch(struct fabric *fabric, struct port *port, char path[PATH_MAX]);

void issm_refresh(struct fabric *fabric, struct port *port);
void issm_refresh_all(struct fabric *fabric);
