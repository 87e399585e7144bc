/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Giving up what a capture needed only in order to start. */
#pragma once

#include <stdbool.h>

/* Keeps the uid, and with keep_file_access the right to create and replace files anywhere. */
int drop_capabilities(bool keep_file_access);
