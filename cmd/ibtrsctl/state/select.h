/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Which sessions and paths a command line means. */
#pragma once

#include "resolve.h"
#include "session.h"

struct selector {
	char *hca, *host; /* options */
	int all;

	const char *session;
	struct route_pattern *patterns;
	size_t pattern_count;
	char hca_name[64];
	struct count port;
	struct address_set host_addresses;
};

#define SELECTOR_USAGE "[OPTION...] [SESSION] [PATH...]"

/* clang-format off */
#define SELECTOR_OPTIONS(selector) \
	{ "hca", 0, POPT_ARG_STRING, &(selector)->hca, 0, "the paths on this local device", \
	  "DEV[:PORT]" }, \
	{ "host", 0, POPT_ARG_STRING, &(selector)->host, 0, "the paths to or from this machine", \
	  "HOST" }
#define ALL_OPTION(selector) \
	{ "all", 'a', POPT_ARG_NONE, &(selector)->all, 0, \
	  "every match of an address; alone, everything", NULL }
/* clang-format on */

/* Takes [SESSION] [PATH...], or only paths if session is set. Always call selector_free(). */
int selector_parse(struct selector *selector, struct machine *machine, struct args args);
void selector_free(struct selector *selector);
bool selector_is_empty(const struct selector *selector);

/* Scans and sets the "selected" flags. Returns whether all that was named exists. Silent. */
bool selector_scan(const struct selector *selector, struct machine *machine,
		   struct sessions *sessions);
/* The same, but it says what is missing. */
int select_to_read(const struct selector *selector, struct machine *machine,
		   struct sessions *sessions);
/* Also refuses whatever could mean more than one thing. */
int select_to_change(const struct selector *selector, struct machine *machine,
		     struct sessions *sessions);

void complain_no_session(struct machine *machine, const char *name);

#define for_each_selected_session(session, sessions) \
	for_each_session(session, sessions)          \
		if ((session)->selected)
#define for_each_selected_path(path, session) \
	for_each_path(path, session)          \
		if ((path)->selected)
