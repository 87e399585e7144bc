// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Decodes Terminate headers, in the RFC's layout and in siw's, and words their causes. */
#include "terminate.h"

#include <stdio.h>

#include "ddp.h"
#include "libcommon/util.h"

#define CONTROL_SIZE 4
#define ANY_CODE (-1)

enum layer {
	LAYER_RDMAP,
	LAYER_DDP,
	LAYER_LLP,
};

/*
 * siw fills the control word through little-endian bit fields, which swaps the layer with the
 * error type and puts the flags in the low bits of their byte.
 */
enum {
	RFC_FLAG_M = 0x80,
	RFC_FLAG_D = 0x40,
	RFC_FLAG_R = 0x20,
	RFC_FLAGS = RFC_FLAG_M | RFC_FLAG_D | RFC_FLAG_R,
	SIW_FLAG_M = 0x01,
	SIW_FLAG_D = 0x02,
	SIW_FLAG_R = 0x04,
	SIW_FLAGS = SIW_FLAG_M | SIW_FLAG_D | SIW_FLAG_R,
};

struct known_cause {
	uint8_t layer;
	uint8_t type;
	int16_t code;
	bool siw_sets_no_flag; /* see siw_send_terminate() */
	const char *text;
};

#define PROTECTION "RDMAP: remote protection error: "
#define OPERATION "RDMAP: remote operation error: "
#define TAGGED "DDP: tagged buffer error: "
#define UNTAGGED "DDP: untagged buffer error: "
#define MPA "LLP: MPA error: "

/* RFC 5040 §4.8, RFC 5041 §7.2, RFC 5044 §8 and RFC 6581 §8. */
static const struct known_cause known_causes[] = {
	{ LAYER_RDMAP, 0, ANY_CODE, true, "RDMAP: local catastrophic error" },
	{ LAYER_RDMAP, 1, 0x00, false, PROTECTION "invalid STag" },
	{ LAYER_RDMAP, 1, 0x01, false, PROTECTION "base or bounds violation" },
	{ LAYER_RDMAP, 1, 0x02, false, PROTECTION "access rights violation" },
	{ LAYER_RDMAP, 1, 0x03, false, PROTECTION "STag not associated with stream" },
	{ LAYER_RDMAP, 1, 0x04, false, PROTECTION "tagged offset wraps" },
	{ LAYER_RDMAP, 1, 0x09, false, PROTECTION "STag cannot be invalidated" },
	{ LAYER_RDMAP, 1, 0xff, false, PROTECTION "unspecified" },
	{ LAYER_RDMAP, 2, 0x05, true, OPERATION "invalid RDMAP version" },
	{ LAYER_RDMAP, 2, 0x06, true, OPERATION "unexpected opcode" },
	{ LAYER_RDMAP, 2, 0x07, false, OPERATION "catastrophic error, local to stream" },
	{ LAYER_RDMAP, 2, 0x08, false, OPERATION "catastrophic error, global" },
	{ LAYER_RDMAP, 2, 0x09, false, OPERATION "STag cannot be invalidated" },
	{ LAYER_RDMAP, 2, 0xff, false, OPERATION "unspecified" },
	{ LAYER_DDP, 0, 0x00, false, "DDP: local catastrophic error" },
	{ LAYER_DDP, 1, 0x00, false, TAGGED "invalid STag" },
	{ LAYER_DDP, 1, 0x01, false, TAGGED "base or bounds violation" },
	{ LAYER_DDP, 1, 0x02, false, TAGGED "STag not associated with stream" },
	{ LAYER_DDP, 1, 0x03, false, TAGGED "tagged offset wraps" },
	{ LAYER_DDP, 1, 0x04, true, TAGGED "invalid DDP version" },
	{ LAYER_DDP, 2, 0x01, false, UNTAGGED "invalid queue number" },
	{ LAYER_DDP, 2, 0x02, false, UNTAGGED "invalid MSN, no buffer available" },
	{ LAYER_DDP, 2, 0x03, false, UNTAGGED "invalid MSN, out of range" },
	{ LAYER_DDP, 2, 0x04, false, UNTAGGED "invalid message offset" },
	{ LAYER_DDP, 2, 0x05, false, UNTAGGED "message too long for buffer" },
	{ LAYER_DDP, 2, 0x06, true, UNTAGGED "invalid DDP version" },
	{ LAYER_LLP, 0, 0x01, true, MPA "TCP connection closed or lost" },
	{ LAYER_LLP, 0, 0x02, true, MPA "CRC mismatch" },
	{ LAYER_LLP, 0, 0x03, true, MPA "marker and ULPDU length disagree" },
	{ LAYER_LLP, 0, 0x04, true, MPA "invalid Request or Reply frame" },
	{ LAYER_LLP, 0, 0x05, true, MPA "local catastrophic error" },
	{ LAYER_LLP, 0, 0x06, true, MPA "insufficient IRD resources" },
	{ LAYER_LLP, 0, 0x07, true, MPA "no matching RTR option" },
};

static const struct known_cause *find_cause(struct terminate_cause cause)
{
	for (size_t i = 0; i < ARRAY_SIZE(known_causes); i++) {
		const struct known_cause *known = &known_causes[i];

		if (known->layer == cause.layer && known->type == cause.type &&
		    (known->code == cause.code || known->code == ANY_CODE))
			return known;
	}
	return NULL;
}

static enum terminate_layout choose_layout(uint8_t flags, struct terminate_cause rfc,
					   struct terminate_cause siw)
{
	const struct known_cause *as_siw = find_cause(siw);

	if (flags & RFC_FLAGS)
		return LAYOUT_RFC;
	if (flags & SIW_FLAGS)
		return LAYOUT_SIW;
	if (rfc.layer == siw.layer)
		return LAYOUT_EITHER;
	if (!find_cause(rfc))
		return as_siw ? LAYOUT_SIW : LAYOUT_RFC;
	return as_siw && as_siw->siw_sets_no_flag ? LAYOUT_AMBIGUOUS : LAYOUT_RFC;
}

bool terminate_decode(struct terminate *terminate, const uint8_t *bytes, size_t len)
{
	struct terminate_cause rfc, siw;
	bool is_siw;

	if (len < CONTROL_SIZE)
		return false;
	rfc = (struct terminate_cause){ bytes[0] >> 4, bytes[0] & 0xf, bytes[1] };
	siw = (struct terminate_cause){ rfc.type, rfc.layer, rfc.code };
	terminate->layout = choose_layout(bytes[2], rfc, siw);
	is_siw = terminate->layout == LAYOUT_SIW;
	terminate->cause = is_siw ? siw : rfc;
	terminate->siw_cause = siw;
	terminate->flag_m = bytes[2] & (is_siw ? SIW_FLAG_M : RFC_FLAG_M);
	terminate->flag_d = bytes[2] & (is_siw ? SIW_FLAG_D : RFC_FLAG_D);
	terminate->flag_r = bytes[2] & (is_siw ? SIW_FLAG_R : RFC_FLAG_R);

	/* The segment length and the headers after it have the shape of an FPDU's start. */
	terminate->has_offender = terminate->flag_d && len >= CONTROL_SIZE + DDP_TAGGED_END;
	if (terminate->has_offender)
		ddp_decode(&terminate->offender, bytes + CONTROL_SIZE, len - CONTROL_SIZE);
	return true;
}

const char *terminate_describe(const struct terminate *terminate, char text[TERMINATE_TEXT_SIZE])
{
	const struct terminate_cause *cause = &terminate->cause;
	const struct known_cause *known = find_cause(*cause);

	if (!known)
		snprintf(text, TERMINATE_TEXT_SIZE, "unknown cause: layer %u, type %u, code 0x%02x",
			 cause->layer, cause->type, cause->code);
	else if (terminate->layout == LAYOUT_AMBIGUOUS)
		snprintf(text, TERMINATE_TEXT_SIZE, "%s; or, if sent by siw, %s", known->text,
			 find_cause(terminate->siw_cause)->text);
	else
		return known->text;
	return text;
}
