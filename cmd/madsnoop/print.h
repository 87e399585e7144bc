/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Prints each event: as a line, or as a record of JSON, CSV or chosen columns. */
#pragma once

#include <time.h>

#include "describe.h"
#include "libcommon/output.h"
#include "title.h"

/* By how often -t is given, as in tcpdump. */
enum time_style {
	TIME_OF_DAY,
	TIME_NONE,
	TIME_EPOCH,
	TIME_DELTA,
	TIME_DATE
};

struct print_options {
	struct output_options output;
	enum time_style time_style;
	int verbose;
	int hex;
};

struct printer {
	const struct print_options *options;
	struct nodes *nodes;
	struct layouts *layouts;
	struct output *output; /* NULL for lines */
	struct text text, members;

	bool shows_info, colour;
	int64_t previous_ns; /* for -ttt; NOT_TIMED at first */
	time_t clock_second; /* what clock shows */
	char clock[32];
	size_t clock_length;
	struct titles titles;
};

extern const struct record_type event_record;

void printer_open(struct printer *printer, const struct print_options *options,
		  struct nodes *nodes);
void printer_print(struct printer *printer, const struct sighting *sighting);
/* Events are gathered until this hands them to stdout. A zeroed printer has none. */
void printer_write(struct printer *printer);
void printer_close(struct printer *printer);

void print_line(struct printer *printer, const struct subject *subject);
void start_records(struct printer *printer);
void print_record(struct printer *printer, const struct subject *subject);
