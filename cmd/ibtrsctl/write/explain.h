/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What the drivers mean by the errors they return. */
#pragma once

/* The cause of a failed write to this attribute and the next step, or NULL if none is known. */
const char *explain_write_error(const char *file, int error);
