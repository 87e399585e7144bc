// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
// Keeps text from outside as text in each output format.
#include "text.h"

#define NOT_UTF8 UINT32_MAX
#define REPLACEMENT_CHARACTER "\xef\xbf\xbd"

struct character {
	uint32_t code;
	size_t length;
};

// RFC 3629. mbrtowc() would make the output depend on the locale.
static struct character decode(const char *string)
{
	static const uint32_t least[] = { [2] = 0x80, [3] = 0x800, [4] = 0x10000 };
	const struct character invalid = { NOT_UTF8, 1 };
	const uint8_t *bytes = (const uint8_t *)string;
	size_t length;
	uint32_t code;

	if (bytes[0] < 0x80)
		return (struct character){ bytes[0], 1 };
	if (bytes[0] < 0xc2 || bytes[0] > 0xf4)
		return invalid;
	length = 2 + (bytes[0] >= 0xe0) + (bytes[0] >= 0xf0);
	code = bytes[0] & (0x7fU >> length);
	for (size_t i = 1; i < length; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return invalid;
		code = code << 6 | (bytes[i] & 0x3f);
	}
	if (code < least[length] || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff))
		return invalid;
	return (struct character){ code, length };
}

// C0, C1, and the characters that break lines or reverse the text around them.
static bool is_control(uint32_t code)
{
	return code < 0x20 || (code >= 0x7f && code < 0xa0) || (code >= 0x2028 && code <= 0x202e) ||
	       (code >= 0x2066 && code <= 0x2069);
}

// Whether any of eight bytes is not printable ASCII, or is a quote or a backslash.
static inline bool has_special(uint64_t word)
{
	return (word | (word + EACH_BYTE(1)) | (word - EACH_BYTE(' ')) |
		((word ^ EACH_BYTE('"')) - EACH_BYTE(1)) |
		((word ^ EACH_BYTE('\\')) - EACH_BYTE(1))) &
	       EACH_BYTE(0x80);
}

// Copies a string that needs no escapes, as nearly all do, in pieces that may overlap.
static inline bool copy_if_plain(char *to, const char *string, size_t length)
{
	uint32_t head, tail;
	uint64_t word;

	if (length >= 8) {
		for (size_t at = 0;; at += 8) {
			at = at < length - 8 ? at : length - 8;
			memcpy(&word, string + at, 8);
			memcpy(to + at, &word, 8);
			if (has_special(word) || at == length - 8)
				return !has_special(word);
		}
	}
	if (length >= 4) {
		memcpy(&head, string, 4);
		memcpy(&tail, string + length - 4, 4);
		memcpy(to, &head, 4);
		memcpy(to + length - 4, &tail, 4);
		return !has_special((uint64_t)head << 32 | tail);
	}
	word = EACH_BYTE(' ');
	for (size_t at = 0; at < length; at++)
		word = word << 8 | (uint8_t)(to[at] = string[at]);
	return !has_special(word);
}

// What stands for a quote and a backslash differs; the rest is as on a terminal.
static void escape(struct text *text, const char *string, const char *quote, const char *backslash)
{
	const size_t length = strlen(string);

	if (copy_if_plain(text_reserve(text, length), string, length)) {
		text->length += length;
		return;
	}
	while (*string) {
		const struct character c = decode(string);

		if (c.code == '"') {
			text_add(text, quote);
		} else if (c.code == '\\') {
			text_add(text, backslash);
		} else if (c.code == NOT_UTF8 || is_control(c.code)) {
			for (size_t i = 0; i < c.length; i++) {
				text_add(text, backslash);
				text_char(text, 'x');
				text_hex_digits(text, (uint8_t)string[i], 2);
			}
		} else {
			text_bytes(text, string, c.length);
		}
		string += c.length;
	}
}

void text_terminal(struct text *text, const char *string)
{
	escape(text, string, "\"", "\\");
}

void text_label(struct text *text, const char *string)
{
	text_char(text, '"');
	escape(text, string, "\\\"", "\\\\");
	text_char(text, '"');
}

void text_csv(struct text *text, const char *string)
{
	const char *first = string;
	bool formula, quoted;

	while (*first == ' ')
		first++;
	formula = *first == '=' || *first == '+' || *first == '-' || *first == '@';
	quoted = formula || strpbrk(string, "\",;");
	if (quoted)
		text_char(text, '"');
	if (formula)
		text_char(text, '\'');
	escape(text, string, "\"\"", "\\");
	if (quoted)
		text_char(text, '"');
}

void text_json(struct text *text, const char *string)
{
	const size_t length = strlen(string);
	char *to = text_reserve(text, length + 2);

	if (copy_if_plain(to + 1, string, length)) {
		text->length += length + 2;
		to[0] = to[length + 1] = '"';
		return;
	}
	text_char(text, '"');
	while (*string) {
		const struct character c = decode(string);

		if (c.code == NOT_UTF8) {
			text_add(text, REPLACEMENT_CHARACTER);
		} else if (is_control(c.code)) {
			text_add(text, "\\u");
			text_hex_digits(text, c.code, 4);
		} else {
			if (c.code == '"' || c.code == '\\')
				text_char(text, '\\');
			text_bytes(text, string, c.length);
		}
		string += c.length;
	}
	text_char(text, '"');
}
