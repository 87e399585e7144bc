// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
// One line an event, and the lines of -v and -x under it.
#include "names.h"
#include "nodes.h"
#include "print.h"

#define RED "\033[31m"
#define YELLOW "\033[33m"
#define PLAIN "\033[m"

static void print_time(struct printer *printer, int64_t ns)
{
	const enum time_style style = printer->options->time_style;
	struct text *text = &printer->text;

	if (style == TIME_NONE)
		return;
	if (style == TIME_DELTA) {
		const int64_t now_ns = ns;

		ns = printer->previous_ns == NOT_TIMED ? 0 : ns - printer->previous_ns;
		printer->previous_ns = now_ns;
		text_char(text, ns < 0 ? '-' : '+');
		ns = ns < 0 ? -ns : ns;
	}
	if (style == TIME_DELTA || style == TIME_EPOCH) {
		text_uint(text, (uint64_t)(ns / NS_PER_S));
	} else {
		if (printer->clock_second != ns / NS_PER_S) {
			struct tm local = { 0 };

			printer->clock_second = ns / NS_PER_S;
			localtime_r(&printer->clock_second, &local);
			strftime(printer->clock, sizeof(printer->clock),
				 style == TIME_DATE ? "%F %T" : "%T", &local);
		}
		text_add(text, printer->clock);
	}
	text_char(text, '.');
	text_padded(text, (uint64_t)(ns % NS_PER_S / NS_PER_US), 6);
	text_char(text, ' ');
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

static void print_ends(struct printer *printer, const struct sighting *sighting)
{
	struct text *text = &printer->text;
	struct address source, destination;

	address_of(sighting, END_SOURCE, &source);
	address_of(sighting, END_DESTINATION, &destination);
	if (!source.kind && !destination.kind)
		return;
	if (source.kind) {
		text_add(text, destination.kind ? "" : "from ");
		nodes_describe(printer->nodes, text, &source);
	}
	if (destination.kind) {
		text_add(text, source.kind ? " > " : "to ");
		nodes_describe(printer->nodes, text, &destination);
	}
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

static void say_name(struct text *text, const char *label, const char *name, uint16_t number,
		     unsigned int digits)
{
	if (name)
		say_words(text, label, name, 0);
	else
		say_hex(text, label, number, digits);
}

static void build_title(struct text *text, const uint8_t *mad)
{
	const uint8_t class = mad_class(mad);

	say_name(text, "", class_name(class), class, 2);
	// Vendor and application classes share their names.
	if (class_name(class) && !attributes_of(class))
		say_hex(text, " ", class, 2);
	if (class != UMAD_CLASS_CM || mad_method(mad) != UMAD_METHOD_SEND)
		say_name(text, " ", method_name(class, mad_method(mad)), mad_method(mad), 2);
	say_name(text, " ", attribute_name(class, mad_attr_id(mad)), mad_attr_id(mad), 4);
}

static void print_title(struct printer *printer, const uint8_t *mad)
{
	const uint64_t key = 1ULL << 32 | (uint64_t)mad_class(mad) << 24 |
			     (uint64_t)mad_method(mad) << 16 | mad_attr_id(mad);
	struct title *title = &printer->titles[hash_mix(0, key) % ARRAY_SIZE(printer->titles)];
	struct text *text = &printer->text;
	const size_t start = text->length;

	if (title->key == key) {
		memcpy(text_reserve(text, sizeof(title->text)), title->text, sizeof(title->text));
		text->length += title->length;
		return;
	}
	build_title(text, mad);
	if (text->length - start <= sizeof(title->text)) {
		title->key = key;
		title->length = text->length - start;
		memcpy(title->text, text->data + start, title->length);
	}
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

	for (size_t at = 0; at < length; at++) {
		if (at % 16 == 0) {
			say_hex(text, "\t", at, 4);
			text_add(text, ": ");
		}
		if (at % 2 == 0)
			text_char(text, ' ');
		text_hex_digits(text, event->mad[at], 2);
		if (at % 16 == 15 || at + 1 == length)
			text_char(text, '\n');
	}
}

void print_line(struct printer *printer, const struct subject *subject)
{
	const struct sighting *sighting = subject->sighting;
	const struct mad_event *event = &sighting->event;
	const bool red = printer->colour && event_is_error(event);
	const bool yellow = printer->colour && event->kind == MAD_EVENT_RETRY;
	struct text *text = &printer->text;

	print_time(printer, event->time_ns);
	print_capture_point(text, event);
	print_ends(printer, sighting);
	if (red || yellow)
		text_add(text, red ? RED : YELLOW);
	print_outcome(text, event);
	print_title(printer, event->mad);
	describe_briefly(text, subject);
	if (red || yellow)
		text_add(text, PLAIN);
	// The CM's own IDs say more.
	if (mad_class(event->mad) != UMAD_CLASS_CM)
		say_hex(text, ", tid ", mad_tid(event->mad), 0);
	if (sighting->ends_request && sighting->waited_ns != NOT_TIMED) {
		const struct value waited = value_microseconds(sighting->waited_ns);

		text_add(text, ", after ");
		value_print_human(text, &waited);
	}
	text_char(text, '\n');

	if (printer->options->verbose) {
		struct field_sink sink = { printer->layouts, text };

		print_addressing(text, event);
		describe_fully(&sink, subject);
	}
	if (printer->options->hex)
		print_hex(text, event);
	text_write(text, stdout);
}
