/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Whether the subnet managers have caught up with a fabric's changes. */
#pragma once

#include "cmd/smaagent/fabric/state.h"

/* Parts of the fabric that are cut off from a running SM do not count. Needs the lock. */
bool fabric_has_settled(struct fabric *fabric);
