// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Fuzzes address patterns: what parses must print as a pattern that matches it. */
// Seeds: tests/data/iwarp/*.pattern
#include <assert.h>
#include <stdlib.h>

#include "cmd/siwstat/endpoint.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = strndup((const char *)data, size), printed[ENDPOINT_TEXT_SIZE];
	struct endpoint_pattern pattern, again;

	if (text && !endpoint_pattern_parse(&pattern, text) && pattern.end.port) {
		endpoint_format(&pattern.end, printed);
		if (endpoint_pattern_parse(&again, printed))
			abort();
		assert(endpoint_equal(&again.end, &pattern.end));
		assert(endpoint_matches(&again.end, &pattern));
	}
	free(text);
	return 0;
}
