// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
// Loads a shared library at its first call.
#include "lazy.h"

#include <dlfcn.h>
#include <stdlib.h>

#include "libcommon/message.h"

void *lazy_resolve(const char *const *sonames, const char *name)
{
	void *library = NULL, *function;

	while (*sonames && !library)
		library = dlopen(*sonames++, RTLD_LAZY);
	function = library ? dlsym(library, name) : NULL;
	if (!function) {
		complain("cannot load a library that this needs: %s", dlerror());
		exit(EXIT_FAILURE);
	}
	return function;
}
