// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
// Prints fields.
#include "layout.h"
#include "mad.h"

static uint64_t read_bits(const uint8_t *data, unsigned int bit, unsigned int width)
{
	const unsigned int end = bit + width;
	uint64_t bits = 0;

	for (unsigned int byte = bit / 8; byte * 8 < end; byte++)
		bits = bits << 8 | data[byte];
	return bits >> (-end % 8) & UINT64_MAX >> (64 - width);
}

static uint64_t read_number(const struct flat_field *flat, const uint8_t *data)
{
	const struct field *field = &flat->field;

	if (flat->library == IB_NO_FIELD)
		return read_bits(data, field->bit, field->width);
	data += field->bit / 8;
	return field->width > 32 ? library_field64(data, flat->library) :
				   library_field(data, flat->library);
}

static void print_number(struct text *text, const struct field *field, uint64_t number)
{
	if (field->kind == FIELD_HEX)
		text_hex(text, number, (field->width + 3U) / 4);
	else
		text_uint(text, number);
}

// It puts each bit of a mask on a line of its own.
static void print_library_words(struct text *text, enum MAD_FIELDS id, uint32_t number)
{
	char words[1024] = "", *rest;
	const char *separator = "";

	mad_dump_val(id, words, sizeof(words), &number);
	for (char *word = strtok_r(words, " \t\n", &rest); word;
	     word = strtok_r(NULL, " \t\n", &rest), separator = " ") {
		text_add(text, separator);
		text_add(text, word);
	}
}

static void print_bytes(struct text *text, const uint8_t *bytes, size_t size)
{
	for (size_t i = 0; i < size; i++)
		text_hex_digits(text, bytes[i], 2);
}

// A key in a table may have been hidden in two parts, of which one was zero.
static void print_key(struct text *text, const uint8_t *key, size_t size)
{
	for (size_t i = 0; i < size; i += 4) {
		if (!memcmp(key + i, &MAD_HIDDEN_KEY[i % 8], 4)) {
			text_add(text, MAD_HIDDEN_KEY);
			return;
		}
	}
	text_add(text, "0x");
	print_bytes(text, key, size);
}

static const char *terminated(char copy[MAD_SIZE], const uint8_t *data, size_t size)
{
	*(char *)mempcpy(copy, data, size) = '\0';
	return copy;
}

void print_quoted(struct text *text, const uint8_t *data, size_t size)
{
	char copy[MAD_SIZE];

	text_char(text, '"');
	text_terminal(text, terminated(copy, data, size));
	text_char(text, '"');
}

static void print_list(struct text *text, const struct field *field, const uint8_t *data)
{
	for (unsigned int i = 0; i < field->repeat; i++) {
		if (i)
			text_char(text, ' ');
		print_number(text, field,
			     read_bits(data, field->bit + i * field->width, field->width));
	}
}

static void print_value(struct text *text, const struct flat_field *flat, const uint8_t *data)
{
	const struct field *field = &flat->field;
	const uint8_t *bytes = data + field->bit / 8;
	size_t size = field->width / 8;
	const char *words;

	switch (field->kind) {
	case FIELD_LIBRARY:
		print_library_words(text, flat->library, (uint32_t)read_number(flat, data));
		break;
	case FIELD_WORDS:
		words = field->words(read_number(flat, data));
		text_uint(text, read_number(flat, data));
		if (words) {
			text_add(text, " (");
			text_add(text, words);
			text_char(text, ')');
		}
		break;
	case FIELD_KEY:
		print_key(text, bytes, size);
		break;
	case FIELD_GID:
		text_address(text, bytes);
		break;
	case FIELD_IPV4:
		text_printf(text, "%u.%u.%u.%u", bytes[0], bytes[1], bytes[2], bytes[3]);
		break;
	case FIELD_TEXT:
		print_quoted(text, bytes, size);
		break;
	case FIELD_BYTES:
		while (size > 1 && !bytes[size - 1])
			size--;
		print_bytes(text, bytes, size);
		break;
	default:
		if (field->repeat)
			print_list(text, field, data);
		else
			print_number(text, field, read_number(flat, data));
	}
}

static bool is_json_number(const struct field *field)
{
	if (field->kind == FIELD_HEX)
		return !field->repeat && field->width <= 32;
	return (field->kind == FIELD_DECIMAL && !field->repeat) || field->kind == FIELD_WORDS ||
	       field->kind == FIELD_LIBRARY;
}

static void print_json_value(struct text *text, const struct flat_field *flat, const uint8_t *data)
{
	const struct field *field = &flat->field;
	char copy[MAD_SIZE];

	if (is_json_number(field)) {
		text_uint(text, read_number(flat, data));
	} else if (field->kind == FIELD_TEXT) {
		text_json(text, terminated(copy, data + field->bit / 8, field->width / 8));
	} else {
		text_char(text, '"');
		print_value(text, flat, data);
		text_char(text, '"');
	}
}

static void begin_field(struct field_sink *sink, const char *name, const char *key)
{
	struct text *text = sink->text;

	if (sink->json) {
		text_add(text, ",\"");
		text_add(text, sink->prefix);
		text_add(text, key);
		text_add(text, "\":");
	} else {
		text_add(text, "    ");
		text_add(text, name);
		text_add(text, ": ");
	}
}

void fields_begin(struct field_sink *sink, const char *title, uint32_t number)
{
	struct text *text = sink->text;
	const size_t start = text->length;

	if (!sink->json) {
		text_add(text, "  ");
		text_add(text, title);
		if (number) {
			text_char(text, ' ');
			text_uint(text, number);
		}
		text_char(text, '\n');
		return;
	}
	// The end of the text serves as scratch space.
	text_add(text, title);
	text_char(text, '_');
	if (number) {
		text_uint(text, number);
		text_char(text, '_');
	}
	snake_case(sink->prefix, sizeof(sink->prefix), text_string(text) + start);
	text->length = start;
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as variants nest
void fields_print(struct field_sink *sink, const struct field *rows, const uint8_t *data)
{
	if (!rows)
		return;
	for (const struct flat_field *flat = layout_of(sink->layouts, rows);
	     flat->field.kind != FIELD_END; flat++) {
		if (flat->field.kind == FIELD_VARIANT) {
			const uint8_t *start = data + flat->field.bit / 8;

			fields_print(sink, flat->field.variant(start), start);
		} else if (flat->field.kind != FIELD_RESERVED) {
			begin_field(sink, flat->name, flat->key);
			if (sink->json) {
				print_json_value(sink->text, flat, data);
			} else {
				print_value(sink->text, flat, data);
				text_char(sink->text, '\n');
			}
		}
	}
}

void fields_print_text(struct field_sink *sink, const char *name, const char *value)
{
	char key[FIELD_NAME_MAX] = "";

	if (sink->json)
		snake_case(key, sizeof(key), name);
	begin_field(sink, name, key);
	if (sink->json) {
		text_json(sink->text, value);
	} else {
		text_terminal(sink->text, value);
		text_char(sink->text, '\n');
	}
}

void fields_print_selected(struct layouts *layouts, struct text *text, const struct field *rows,
			   uint64_t mask, const uint8_t *data)
{
	for (const struct flat_field *flat = layout_of(layouts, rows);
	     mask && flat->field.kind != FIELD_END; flat++) {
		// Each element of a list has a bit of its own.
		const unsigned int bits = flat->field.repeat ? flat->field.repeat : 1;
		const uint64_t rest = bits < 64 ? mask >> bits : 0;

		if (flat->name[0] && (bits >= 64 || rest << bits != mask)) {
			text_char(text, ' ');
			text_add(text, flat->name);
			if (data) {
				text_char(text, '=');
				print_value(text, flat, data);
			}
		}
		mask = rest;
	}
}
