// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* One line an event, and the lines of -v and -x under it. */
#include <sys/param.h>

#include "cmd/madsnoop/decode/names.h"
#include "cmd/madsnoop/track/nodes.h"
#include "print.h"

#define RED "\033[31m"
#define YELLOW "\033[33m"
#define PLAIN "\033[m"
#define US_PER_S 1000000
#define HEX_ROW 16

static void set_clock(struct printer *printer, time_t second)
{
	const bool date = printer->options->time_style == TIME_DATE;
	struct tm local = { 0 };

	localtime_r(&second, &local);
	printer->clock_second = second;
	printer->clock_length =
		strftime(printer->clock, sizeof(printer->clock), date ? "%F %T" : "%T", &local);
}

static void print_time(struct printer *printer, const struct sighting *sighting)
{
	const enum time_style style = printer->options->time_style;
	char *at = text_reserve(&printer->text, sizeof(printer->clock) + NUMBER_MAX);
	int64_t ns = sighting->event.time_ns;
	uint64_t us;

	if (style == TIME_NONE)
		return;
	if (style == TIME_DELTA) {
		ns = sighting->previous_ns == NOT_TIMED ? 0 : ns - sighting->previous_ns;
		*at++ = ns < 0 ? '-' : '+';
		ns = ns < 0 ? -ns : ns;
	}
	us = (uint64_t)ns / NS_PER_US;
	if (style == TIME_DELTA || style == TIME_EPOCH) {
		at = put_uint(at, us / US_PER_S);
	} else {
		if (printer->clock_second != (time_t)(us / US_PER_S))
			set_clock(printer, (time_t)(us / US_PER_S));
		memcpy(at, printer->clock, sizeof(printer->clock));
		at += printer->clock_length;
	}
	at = put_padded(put_string(at, "."), us % US_PER_S, 6);
	text_end_at(&printer->text, put_string(at, " "));
}

static void print_capture_point(struct text *text, const struct mad_event *event)
{
	if (event->device[0]) {
		text_terminal(text, event->device);
		if (event->known & MAD_HAS_PORT)
			say_uint(text, ":", event->port);
		text_char(text, ' ');
	}
	if (event->direction != MAD_DIRECTION_UNKNOWN) {
		text_add(text, direction_name(event->direction));
		text_char(text, ' ');
	}
	if (event->known & MAD_HAS_PROCESS) {
		text_terminal(text, event->comm);
		say_uint(text, "[", event->pid);
		text_add(text, "] ");
	}
}

static void print_ends(struct text *text, struct nodes *nodes, const struct sighting *sighting)
{
	struct address source, destination;

	address_of(sighting, END_SOURCE, &source);
	address_of(sighting, END_DESTINATION, &destination);
	if (!source.kind && !destination.kind)
		return;
	if (!destination.kind)
		text_add(text, "from ");
	else if (!source.kind)
		text_add(text, "to ");
	if (source.kind)
		nodes_describe(nodes, text, &source);
	if (source.kind && destination.kind)
		text_add(text, " > ");
	if (destination.kind)
		nodes_describe(nodes, text, &destination);
	text_add(text, ": ");
}

static void print_outcome(struct text *text, const struct mad_event *event)
{
	switch (event->kind) {
	case MAD_EVENT_MAD:
		return;
	case MAD_EVENT_RETRY:
		text_add(text, "retry");
		if (event->retries)
			say_uint(text, " ", event->retries);
		break;
	case MAD_EVENT_TIMEOUT:
		text_add(text, "timeout");
		if (event->known & MAD_HAS_TIMEOUT) {
			say_uint(text, " (", (uint64_t)event->retries + 1);
			say_uint(text, " x ", event->timeout_ms);
			text_add(text, " ms)");
		}
		break;
	case MAD_EVENT_ERROR:
		text_add(text, "send error (");
		print_send_status(text, event->send_status);
		text_char(text, ')');
		break;
	case MAD_EVENT_CANCEL:
		text_add(text, "cancel");
		break;
	}
	text_add(text, " of ");
}

static void print_addressing(struct text *text, const struct mad_event *event)
{
	say_uint(text, "  qp ", event->src_qp);
	say_uint(text, " > qp ", event->dest_qp);
	if (event->known & MAD_HAS_SL)
		say_uint(text, ", sl ", event->sl);
	if (event->known & MAD_HAS_PKEY)
		say_hex(text, ", pkey ", event->pkey, 4);
	if (event->known & MAD_HAS_PKEY_INDEX)
		say_uint(text, ", pkey index ", event->pkey_index);
	if (event->known & MAD_HAS_PATH_BITS)
		say_uint(text, ", path bits ", event->path_bits);
	if (event->known & MAD_HAS_SGID) {
		text_add(text, ", from ");
		text_address(text, event->sgid);
	}
	if (event->known & MAD_HAS_DGID) {
		text_add(text, ", to ");
		text_address(text, event->dgid);
	}
	if (event->known & MAD_HAS_GRH) {
		say_uint(text, ", hop limit ", event->hop_limit);
		say_uint(text, ", traffic class ", event->traffic_class);
		say_hex(text, ", flow label ", event->flow_label, 5);
	}
	if (event->known & MAD_HAS_TIMEOUT)
		say_uint(text, ", timeout ms ", event->timeout_ms);
	text_char(text, '\n');
}

static void print_hex(struct text *text, const struct mad_event *event)
{
	const size_t length = MAD_SIZE - event->missing;

	for (size_t row = 0; row < length; row += HEX_ROW) {
		char *at;

		say_hex(text, "\t", row, 4);
		at = put_string(text_reserve(text, (size_t)3 * HEX_ROW), ": ");
		for (size_t i = row; i < MIN(length, row + HEX_ROW); i++) {
			*at = ' ';
			at = put_hex(at + (i % 2 == 0), event->mad[i], 2);
		}
		*at++ = '\n';
		text_end_at(text, at);
	}
}

/* The middle of the line. */
void note_line(struct printer *printer, const struct subject *subject)
{
	const struct mad_event *event = &subject->sighting->event;
	const bool red = printer->colour && event_is_error(event);
	const bool yellow = printer->colour && event->kind == MAD_EVENT_RETRY;
	struct text *text = &printer->notes;

	print_ends(text, subject->nodes, subject->sighting);
	if (red || yellow)
		text_add(text, red ? RED : YELLOW);
	print_outcome(text, event);
	text_prefix_of(text, subject->title->text, sizeof(subject->title->text),
		       subject->title->length);
	describe_briefly(text, subject);
	if (red || yellow)
		text_add(text, PLAIN);
}

void print_line(struct printer *printer, const struct sighting *sighting, const char *notes,
		size_t length)
{
	const struct mad_event *event = &sighting->event;
	struct text *text = &printer->text;

	print_time(printer, sighting);
	print_capture_point(text, event);
	text_bytes(text, notes, length);
	/* The CM's own IDs say more. */
	if (mad_class(event->mad) != UMAD_CLASS_CM)
		say_hex(text, ", tid ", mad_tid(event->mad), 0);
	if (sighting->ends_request && sighting->waited_ns != NOT_TIMED) {
		const struct value waited = value_microseconds(sighting->waited_ns);

		text_add(text, ", after ");
		value_print_human(text, &waited);
	}
	text_char(text, '\n');

	if (printer->options->verbose) {
		const struct subject subject = printer_subject(printer, sighting, NULL);
		struct field_sink sink = { printer->layouts, text };

		print_addressing(text, event);
		describe_fully(&sink, &subject);
	}
	if (printer->options->hex)
		print_hex(text, event);
}
