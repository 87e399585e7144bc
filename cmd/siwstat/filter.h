/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The options that pick objects and connections. */
#pragma once

#include <popt.h>

#include "state/snapshot.h"

/* popt fills the strings; filter_compile() does the rest. */
struct filter {
	char *device;
	char *pid;
	char *comm;
	char *qpn;
	char *address;
	char *port;
	char *source;
	char *destination;

	uint32_t pid_number;
	uint32_t qp_number;
	struct endpoint_pattern address_pattern;
	struct endpoint_pattern port_pattern;
	struct endpoint_pattern source_pattern;
	struct endpoint_pattern destination_pattern;
};

/* clang-format off */
#define DEVICE_OPTIONS(filter) \
	{ "device", 'd', POPT_ARG_STRING, &(filter)->device, 0, "only this siw device", "NAME" }, \
	{ "hca", 0, POPT_ARG_STRING, &(filter)->device, 0, "the same", "NAME" }
#define OWNER_OPTIONS(filter) \
	{ "pid", 'p', POPT_ARG_STRING, &(filter)->pid, 0, "only of this process or thread", "PID" }, \
	{ "comm", 0, POPT_ARG_STRING, &(filter)->comm, 0, \
	  "only of this program or kernel module", "NAME" }
#define QPN_OPTION(filter) \
	{ "qpn", 'q', POPT_ARG_STRING, &(filter)->qpn, 0, "only this local QP", "NUMBER" }
#define EITHER_END_OPTIONS(filter) \
	{ "address", 'a', POPT_ARG_STRING, &(filter)->address, 0, \
	  "only with this address at either end", "ADDR[/BITS][:PORT]" }, \
	{ "port", 0, POPT_ARG_STRING, &(filter)->port, 0, "only with this port at either end", "PORT" }
#define END_OPTION(name, string, help) \
	{ (name), 0, POPT_ARG_STRING, (string), 0, (help), "[ADDR][:PORT]" }
/* clang-format on */

/* A bad value is a usage error. */
void filter_compile(struct filter *filter);

bool filter_passes_owner(const struct filter *filter, const struct owner *owner);

static inline bool filter_limits_ends(const struct filter *filter)
{
	return filter->address || filter->port || filter->source || filter->destination;
}

static inline bool filter_limits_objects(const struct filter *filter)
{
	return filter->pid || filter->comm || filter->qpn || filter_limits_ends(filter);
}

/* @source is the local end of a socket, or the sender of a frame. Either may have port 0. */
bool filter_passes_ends(const struct filter *filter, const struct endpoint *source,
			const struct endpoint *destination);

/* Gives the name of each value below some count, or NULL. */
typedef const char *name_fn(unsigned int value);

/* Turns "a,b" into a mask of the values so named. An unknown name is a usage error. */
uint32_t filter_names(const char *what, const char *list, name_fn *name_of, unsigned int count);
