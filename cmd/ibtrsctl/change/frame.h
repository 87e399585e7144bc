/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The frames of commands that change the sessions, paths or devices that their arguments select. */
#pragma once

#include "cmd/ibtrsctl/state/select.h"
#include "cmd/ibtrsctl/write/mapping.h"
#include "cmd/ibtrsctl/write/paths.h"

struct change {
	struct control control;
	struct selector selector;
	struct sessions sessions;
	bool cuts_paths; /* so it must not overlap with another that does */
};

/* clang-format off */
#define CHANGE_OPTIONS(change) \
	SELECTOR_OPTIONS(&(change)->selector), \
	ALL_OPTION(&(change)->selector), \
	CONTROL_OPTIONS(&(change)->control)
/* clang-format on */

/* Reads the selection, which must be explicit. Call change_end() whatever it returns. */
int change_begin(struct change *change, struct args args);
/* Returns the exit status. */
int change_end(struct change *change, int error);

struct device_change {
	struct control control;
	char *session; /* option */
	uint16_t port; /* remap's option; 0 if not given */
	bool halted;   /* set by an action, to spare the devices after this one */
};

/* Runs the action on the device that args names, or on all of --session. Returns the status. */
int change_devices(struct device_change *change, enum side side, struct args args,
		   int (*action)(struct device_change *change, const struct device *device));
