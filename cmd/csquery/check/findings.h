/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What is wrong with a snapshot's ports, in the light of their history. No I/O. */
#pragma once

#include "check.h"
#include "thresholds.h"

struct finding {
	enum check_status status;
	size_t order; /* in which it was found */
	char *words;  /* escaped for a terminal */
};

/* One counter over all the ports. */
struct tally {
	struct limits limits;
	uint64_t worst_growth;
	bool seen;
};

struct findings {
	struct finding *list; /* worst first */
	size_t count;
	size_t room;
	struct tally *tallies; /* by counter */
	uint32_t ports;
	uint32_t active_ports;
};

struct inspection {
	const struct source *source;
	const struct snapshot *snapshot;
	const struct history *history; /* which has seen the snapshot */
	const struct thresholds *thresholds;
	uint64_t window_us;
	const char *window_name;
};

void findings_gather(struct findings *findings, const struct inspection *inspection);
void findings_free(struct findings *findings);
