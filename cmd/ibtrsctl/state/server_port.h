/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The port that a client session connects to, which sysfs does not show. */
#pragma once

#include "session.h"

/* 0 if the kernel's list of connections has none of the session's, or they differ. */
uint16_t server_port_of(const struct session *session);
