// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Drops capabilities once the BPF programs are attached. */
#include "privilege.h"

#include <errno.h>
#include <sys/capability.h>
#include <sys/prctl.h>

#include "libcommon/util.h"

static bool holds(cap_t capabilities, cap_value_t capability)
{
	cap_flag_value_t value;

	return !cap_get_flag(capabilities, capability, CAP_EFFECTIVE, &value) && value == CAP_SET;
}

int drop_capabilities(bool keep_file_access)
{
	static const cap_value_t file_access[] = { CAP_DAC_OVERRIDE, CAP_FOWNER };
	cap_t own = cap_get_proc(), kept = cap_init();
	int error = own && kept ? 0 : -ENOMEM;

	for (size_t i = 0; !error && keep_file_access && i < ARRAY_SIZE(file_access); i++) {
		if (holds(own, file_access[i])) {
			cap_set_flag(kept, CAP_PERMITTED, 1, &file_access[i], CAP_SET);
			cap_set_flag(kept, CAP_EFFECTIVE, 1, &file_access[i], CAP_SET);
		}
	}
	/* Without no_new_privs, uid 0 would get everything back from exec. */
	if (!error && (cap_set_proc(kept) || prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L)))
		error = -errno;
	cap_free(own);
	cap_free(kept);
	return error;
}
