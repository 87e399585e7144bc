/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The thread that keeps a port's retries and RMPP going while the program does other things. */
#pragma once

#include "mad_port.h"

/* Does nothing if it runs already. */
int worker_start(struct mad_port *port);

/* After a deadline was added: starts the worker, and wakes whoever would sleep past it. */
int worker_reschedule(struct mad_port *port);

/* Takes the lock itself. */
void worker_stop(struct mad_port *port);
