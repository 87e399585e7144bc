/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The frame of a command that changes the sessions or paths that its arguments select. */
#pragma once

#include "control.h"
#include "select.h"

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

struct target session_target(const struct session *session);
struct target path_target(const struct session *session, const struct path *path);

/* Single changes, each confirmed and reported. The guards are their callers' business. */
int path_disconnect(struct control *control, const struct session *session, struct path *path);
int path_reconnect(struct control *control, const struct session *session, struct path *path);
int path_remove(struct control *control, const struct session *session, struct path *path);
int path_add(struct control *control, const struct session *session, const struct route *route,
	     bool just_removed);
int session_tune(struct control *control, const struct session *session,
		 const struct tuning *tuning);

/* With a limit of 0 the kernel drops a path on "reconnect" and never brings it back. */
int refuse_without_attempts(struct control *control, const struct session *session);
