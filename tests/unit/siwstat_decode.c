// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* RFC 5044's examples, Terminate causes and address patterns. */
#include <errno.h>
#include <string.h>

#include "cmd/siwstat/endpoint.h"
#include "cmd/siwstat/wire/fpdu.h"
#include "cmd/siwstat/wire/terminate.h"
#include "libcommon/util.h"
#include "unit.h"

/* Figures 5 and 6: a Send of 24 zeros, after a marker and around one. */
static void the_rfcs_example_fpdus_have_good_crcs(void **state)
{
	static const struct {
		marker_distance to_marker;
		uint32_t msn;
		uint8_t bytes[52];
	} examples[] = {
		{ 0, 1, { [5] = 0x2a, 0x41, 0x43, [19] = 1, [48] = 0x52, 0x23, 0x99, 0x83 } },
		{ 20,
		  2,
		  { 0, 0x2a, 0x41, 0x43, [15] = 2, [23] = 20, [48] = 0x84, 0x92, 0x58, 0x98 } },
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(examples); i++) {
		const size_t size = sizeof(examples[i].bytes);
		struct fpdu_reader reader;
		struct pdu pdu = { 0 };
		size_t used;

		fpdu_start(&reader, examples[i].to_marker, true);
		assert_int_equal(fpdu_read(&reader, examples[i].bytes, size, &used), FPDU_WHOLE);
		assert_int_equal(used, size);
		fpdu_decode(&reader, &pdu);
		assert_int_equal(pdu.crc_verdict, CRC_GOOD);
		assert_int_equal(pdu.faults, 0);
		assert_int_equal(pdu.op, OP_SEND);
		assert_int_equal(pdu.markers, 1);
		assert_int_equal(pdu.header.msn, examples[i].msn);
		assert_int_equal(pdu.header.payload_len, 24);
	}
}

static void terminate_layout_follows_flags_and_valid_codes(void **state)
{
	static const struct {
		uint8_t word[4];
		enum terminate_layout layout;
		const char *text;
	} cases[] = {
		{ { 0x10, 0x00, 0x07 },
		  LAYOUT_SIW,
		  "RDMAP: remote protection error: invalid STag" },
		{ { 0x01, 0x00, 0xe0 },
		  LAYOUT_RFC,
		  "RDMAP: remote protection error: invalid STag" },
		{ { 0x10, 0x00, 0xc0 }, LAYOUT_RFC, "DDP: local catastrophic error" },
		{ { 0x01, 0x00, 0x03 }, LAYOUT_SIW, "DDP: local catastrophic error" },
		{ { 0x10, 0x00, 0x00 }, LAYOUT_RFC, "DDP: local catastrophic error" },
		{ { 0x21, 0x02, 0x03 },
		  LAYOUT_SIW,
		  "DDP: untagged buffer error: invalid MSN, no buffer available" },
		{ { 0x11, 0x04, 0x00 },
		  LAYOUT_EITHER,
		  "DDP: tagged buffer error: invalid DDP version" },
		{ { 0x00, 0xff, 0x00 }, LAYOUT_EITHER, "RDMAP: local catastrophic error" },
		{ { 0x02, 0x02, 0x00 }, LAYOUT_SIW, "LLP: MPA error: CRC mismatch" },
		{ { 0x20, 0x02, 0x00 }, LAYOUT_RFC, "LLP: MPA error: CRC mismatch" },
		{ { 0x02, 0x06, 0x00 },
		  LAYOUT_AMBIGUOUS,
		  "RDMAP: remote operation error: unexpected opcode; or, if sent by siw, "
		  "LLP: MPA error: insufficient IRD resources" },
		{ { 0x75, 0x33, 0x00 }, LAYOUT_RFC, "unknown cause: layer 7, type 5, code 0x33" },
	};
	char text[TERMINATE_TEXT_SIZE];

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct terminate terminate = { 0 };

		assert_true(terminate_decode(&terminate, cases[i].word, 4));
		assert_int_equal(terminate.layout, cases[i].layout);
		assert_string_equal(terminate_describe(&terminate, text), cases[i].text);
		assert_false(terminate.has_offender);
	}
}

static void every_terminate_word_has_words_that_fit(void **state)
{
	char text[TERMINATE_TEXT_SIZE];

	(void)state;
	for (uint32_t value = 0; value <= UINT16_MAX; value++) {
		const uint8_t word[4] = { (uint8_t)(value >> 8), (uint8_t)value };
		struct terminate terminate = { 0 };

		assert_true(terminate_decode(&terminate, word, sizeof(word)));
		assert_in_range(strlen(terminate_describe(&terminate, text)), 20, sizeof(text) - 2);
	}
}

static bool matches(const char *pattern_text, const char *end_text)
{
	struct endpoint_pattern pattern, end;
	char text[ENDPOINT_TEXT_SIZE];

	assert_int_equal(endpoint_pattern_parse(&pattern, pattern_text), 0);
	assert_int_equal(endpoint_pattern_parse(&end, end_text), 0);
	endpoint_format(&end.end, text);
	assert_string_equal(text, end_text);
	return endpoint_matches(&end.end, &pattern);
}

static void patterns_match_by_address_prefix_and_port(void **state)
{
	(void)state;
	assert_true(matches("192.0.2.1", "192.0.2.1:1"));
	assert_false(matches("192.0.2.1", "192.0.2.10:65535"));
	assert_true(matches("192.0.2.1:4420", "192.0.2.1:4420"));
	assert_false(matches("192.0.2.1:442", "192.0.2.1:4420"));
	assert_true(matches("192.0.2.0/25:4420", "192.0.2.127:4420"));
	assert_false(matches("192.0.2.0/25", "192.0.2.128:4420"));
	assert_false(matches("0.0.0.0/0", "[2001:db8::1]:4420"));
	assert_true(matches("::ffff:192.0.2.1", "192.0.2.1:7"));
	assert_true(matches(":4420", "[2001:db8::1]:4420"));
	assert_true(matches("2001:DB8::1", "[2001:db8::1]:4420"));
	assert_true(matches("[2001:db8::1]", "[2001:db8::1]:4420"));
	assert_false(matches("[2001:db8::/32]:1", "[2001:db8::1]:4420"));
}

static void bad_patterns_are_refused(void **state)
{
	static const char *const bad[] = {
		"",	":",	   ":0",	   ":65536",	 ":-1",	 "host",
		"4420", "192.0.2", "192.0.2.1/33", "192.0.2.1:", "[::1", "[]",
		"[]:1", "::1/129", "192.0.2.1/",   "]:1",
	};
	struct endpoint_pattern pattern;

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		assert_int_equal(endpoint_pattern_parse(&pattern, bad[i]), -EINVAL);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_rfcs_example_fpdus_have_good_crcs),
		cmocka_unit_test(terminate_layout_follows_flags_and_valid_codes),
		cmocka_unit_test(every_terminate_word_has_words_that_fit),
		cmocka_unit_test(patterns_match_by_address_prefix_and_port),
		cmocka_unit_test(bad_patterns_are_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
