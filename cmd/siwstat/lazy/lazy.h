/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * Loads a shared library at its first call. Only a live trace needs libpcap, and only the driver's
 * own state needs libbpf; linked in, they and their dependencies would slow every listing's start.
 */
#pragma once

/* Takes the first of @sonames, which end with NULL, that loads. A failure ends the program. */
void *lazy_resolve(const char *const *sonames, const char *name);

/* Defines a stand-in for a function. The library's own header checks its signature. */
#define FORWARD(library, type, name, parameters, ...)        \
	type name parameters                                 \
	{                                                    \
		static typeof(name) *real;                   \
                                                             \
		if (!real)                                   \
			real = lazy_resolve(library, #name); \
		return real(__VA_ARGS__);                    \
	}
