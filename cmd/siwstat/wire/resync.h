/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Finds where an FPDU starts when a capture begins, or resumes, in the middle of a stream. */
#pragma once

#include "fpdu.h"

/* What is known of a place in the stream, before looking at its bytes. */
enum resync_hint {
	HINT_NONE,
	HINT_SEGMENT_START, /* senders try to start FPDUs there */
	HINT_BOUNDARY,	    /* a frame ended there */
};

struct resync_query {
	const uint8_t *data;
	size_t len;		     /* ends where a segment ends */
	enum resync_hint first_hint; /* for data[0] */
	size_t last_segment; /* where it starts in .data, or .len if its edges say nothing */
	bool is_iwarp;	     /* the connection has shown frames before */
	bool markers_known;
	marker_distance to_marker; /* from data[0], if known */
	bool final;		   /* no more will follow: do not wait */
	size_t missing;		   /* if final: the size of the gap that follows */
};

struct resync_result {
	size_t start;		   /* the bytes before it start no FPDU */
	size_t wire_size;	   /* of the FPDU there, or 0 if it takes more bytes to tell */
	marker_distance to_marker; /* from .start */
};

struct resync_result resync_find(const struct resync_query *query);
