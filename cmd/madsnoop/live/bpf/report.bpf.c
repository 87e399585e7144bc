// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The ring, the filter and the counts that all hooks share with madsnoop. */
#include "report.h"

char LICENSE[] SEC("license") = "Dual BSD/GPL";

const volatile struct live_filter filter;
bool capturing;
__u64 lost;

struct record_ring records SEC(".maps");

/* Global, so that the verifier checks the loops once and not for each path that leads here. */
__noinline int is_chosen_interface(const struct live_envelope *envelope)
{
	if (!envelope)
		return false;
	for (__u32 i = 0; i < LIVE_INTERFACES_MAX && i < filter.interface_count; i++) {
		const volatile struct live_interface *chosen = &filter.interfaces[i];

		if (chosen->port != LIVE_ANY_PORT && chosen->port != envelope->port)
			continue;
		for (int at = 0; at < LIVE_DEVICE_SIZE; at++) {
			if (chosen->device[at] != envelope->device[at])
				break;
			if (!chosen->device[at])
				return true;
		}
	}
	return false;
}
