// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Threshold files. */
// Seeds: tests/data/csquery/thresholds

#include "cmd/csquery/check/thresholds.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct thresholds thresholds = { 0 };
	struct file_error error;
	struct text_file file;

	text_file_from_memory(&file, "thresholds", (const char *)data, size, &error);
	if (!thresholds_read(&thresholds, &file))
		thresholds_for(&thresholds, &known_counters[PMA_SYMBOL_ERROR]);
	text_file_close(&file);
	thresholds_free(&thresholds);
	return 0;
}
