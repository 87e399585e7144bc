// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
// The text buffer and its number formats.
#include "text.h"

#include <langinfo.h>
#include <locale.h>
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

// Appends the last of eight digits, given one a byte with the first in the lowest.
static inline void add_digits(struct text *text, uint64_t digits, uint64_t to_ascii,
			      unsigned int at_least)
{
	const unsigned int needed = 8 - (unsigned int)__builtin_ctzll(digits | 1ULL << 56) / 8;
	const unsigned int count = needed > at_least ? needed : at_least;
	const uint64_t ascii = htole64((digits + to_ascii) >> 8 * (8 - count));

	memcpy(text_reserve(text, sizeof(ascii)), &ascii, sizeof(ascii));
	text->length += count;
}

// Splits into two fours, four pairs and eight digits, dividing all parts by one multiplication.
static inline uint64_t decimal_digits(uint32_t value)
{
	const uint64_t fours = value / 10000 | (uint64_t)(value % 10000) << 32;
	const uint64_t hundreds = fours * 10486 >> 20 & 0x0000007f0000007f;
	const uint64_t pairs = hundreds | (fours - hundreds * 100) << 16;
	const uint64_t tens = pairs * 103 >> 10 & 0x000f000f000f000f;

	return tens | (pairs - tens * 10) << 8;
}

// NOLINTNEXTLINE(misc-no-recursion): once for each eight digits
void text_padded(struct text *text, uint64_t value, unsigned int digits)
{
	if (value >= 100000000 || digits > 8) {
		text_padded(text, value / 100000000, digits > 8 ? digits - 8 : 0);
		value %= 100000000;
		digits = 8;
	}
	add_digits(text, decimal_digits((uint32_t)value), EACH_BYTE('0'), digits);
}

void text_int(struct text *text, int64_t value)
{
	if (value < 0)
		text_char(text, '-');
	text_uint(text, value < 0 ? -(uint64_t)value : (uint64_t)value);
}

// NOLINTNEXTLINE(misc-no-recursion): once for each eight digits
void text_hex_digits(struct text *text, uint64_t value, unsigned int digits)
{
	uint64_t spread = (uint32_t)value, letters;

	if (value >> 32 || digits > 8) {
		text_hex_digits(text, value >> 32, digits > 8 ? digits - 8 : 0);
		digits = 8;
	}
	spread = (spread | spread << 16) & 0x0000ffff0000ffff;
	spread = (spread | spread << 8) & 0x00ff00ff00ff00ff;
	spread = __builtin_bswap64((spread | spread << 4) & EACH_BYTE(15));
	letters = (spread + EACH_BYTE(6)) >> 4 & EACH_BYTE(1);
	add_digits(text, spread, EACH_BYTE('0') + letters * ('a' - '0' - 10), digits);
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

enum utf8_locale use_utf8_locale(void)
{
	if (setlocale(LC_CTYPE, "") && !strcmp(nl_langinfo(CODESET), "UTF-8"))
		return UTF8_NATIVE;
	return setlocale(LC_CTYPE, "C.UTF-8") ? UTF8_SUBSTITUTED : UTF8_UNAVAILABLE;
}
