// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
// The text buffer and its number formats.
#include "text.h"

#include <stdarg.h>
#include <stdlib.h>

void text_grow(struct text *text, size_t extra)
{
	text->capacity = 2 * (text->length + extra) + 256;
	text->data = xreallocarray(text->data, text->capacity, 1);
}

void text_free(struct text *text)
{
	free(text->data);
	*text = (struct text){ 0 };
}

void text_padded(struct text *text, uint64_t value, unsigned int digits)
{
	unsigned int needed = 1;
	char *at;

	for (uint64_t bound = 10; needed < 20 && value >= bound; bound *= 10)
		needed++;
	if (digits < needed)
		digits = needed;
	at = text_reserve(text, digits);
	text->length += digits;
	for (; digits >= 2; value /= 100) {
		const unsigned int pair = (unsigned int)(value % 100);

		at[--digits] = (char)('0' + pair % 10);
		at[--digits] = (char)('0' + pair / 10);
	}
	if (digits)
		at[0] = (char)('0' + value);
}

void text_uint(struct text *text, uint64_t value)
{
	if (value < 10)
		text_char(text, (char)('0' + value));
	else
		text_padded(text, value, 0);
}

void text_int(struct text *text, int64_t value)
{
	if (value < 0)
		text_char(text, '-');
	text_uint(text, value < 0 ? -(uint64_t)value : (uint64_t)value);
}

void text_hex_digits(struct text *text, uint64_t value, unsigned int digits)
{
	const unsigned int needed = (unsigned int)(67 - __builtin_clzll(value | 1)) / 4;
	char *at;

	if (digits < needed)
		digits = needed;
	at = text_reserve(text, digits);
	text->length += digits;
	for (; digits; value >>= 4)
		at[--digits] = "0123456789abcdef"[value & 15];
}

void text_hex(struct text *text, uint64_t value, unsigned int digits)
{
	text_add(text, "0x");
	text_hex_digits(text, value, digits);
}

// inet_ntop() goes through sprintf() and would take most of the time of a line.
void text_address(struct text *text, const uint8_t address[16])
{
	size_t gap = 8, gap_length = 1, run = 0;

	if (!load_be64(address) && load_be32(address + 8) == 0xffff) {
		for (size_t i = 12; i < 16; i++) {
			if (i > 12)
				text_char(text, '.');
			text_uint(text, address[i]);
		}
		return;
	}
	for (size_t i = 0; i < 8; i++) {
		run = load_be16(address + 2 * i) ? 0 : run + 1;
		if (run > gap_length) {
			gap_length = run;
			gap = i + 1 - run;
		}
	}
	for (size_t i = 0; i < 8; i++) {
		if (i == gap) {
			text_add(text, "::");
			i += gap_length - 1;
			continue;
		}
		if (i && i != gap + gap_length)
			text_char(text, ':');
		text_hex_digits(text, load_be16(address + 2 * i), 0);
	}
}

void text_printf(struct text *text, const char *format, ...)
{
	for (size_t room = 64;;) {
		char *at = text_reserve(text, room);
		va_list args;
		int length;

		va_start(args, format);
		length = vsnprintf(at, room + 1, format, args);
		va_end(args);
		if (length < 0)
			return;
		if ((size_t)length <= room) {
			text->length += (size_t)length;
			return;
		}
		room = (size_t)length;
	}
}
