/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Whether the subnet managers have caught up with a fabric's changes. */
#pragma once

#include "cmd/smaagent/fabric/state.h"

/*
 * 1 if so, 0 if not, or -ENOMEM. While an SM runs, parts of the fabric that are cut off from it do
 * not count. Needs the fabric's lock.
 */
int fabric_has_settled(struct fabric *fabric);
