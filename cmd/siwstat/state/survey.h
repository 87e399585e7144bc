/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Takes snapshots: decides which sources to ask, in which order, and reports failures. */
#pragma once

#include "snapshot.h"

enum survey_subject {
	SURVEY_DEVICES,
	SURVEY_QPS,
	SURVEY_MRS,
	SURVEY_CEPS,
	SURVEY_CM_IDS, /* CEPs as netlink alone tells them: quick */
};

struct survey {
	enum survey_subject subject;
	const char *device;  /* NULL for all */
	bool wants_driver;   /* load BPF */
	bool wants_qp_state; /* load it if netlink does not give the state */
	bool is_partial;     /* set when something could not be read, after saying why */

	/* Private; start as zeros. */
	struct netlink *rdma;
	struct netlink *diag;
	struct driver *driver;
	bool tried_driver;
};

/* Fills an empty snapshot. A kernel without RDMA has no devices. */
void survey_take(struct survey *survey, struct snapshot *snapshot);
/* How many objects of that kind it found. */
size_t survey_count(const struct snapshot *snapshot, enum survey_subject subject);
/* Says why a snapshot has no devices, unless that has been said. */
void survey_explain_absence(const struct survey *survey);
void survey_end(struct survey *survey);
