// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The layouts of PortCounters and PortCountersExtended (IBA volume 1, 16.1.3.5 and 16.1.4.11). */
#include "pma.h"

#include "libcommon/util.h"

#define CAP_ALL_PORT_SELECT (1U << 8)
#define CAP_EXT_WIDTH (1U << 9)
#define CAP_EXT_WIDTH_NO_IETF (1U << 10)
#define CAP_XMIT_WAIT (1U << 12)
#define CAP_QP1_DROPPED (1U << 15)
#define CAP2_EXT_ERRORS (1U << 1)

/* Counters past the sixteenth have their bit in CounterSelect2. */
#define SELECT_BITS 16
#define SELECT_OFFSET 2
#define BASIC_SELECT2_OFFSET 18
#define EXT_SELECT2_OFFSET 4

/*
 * libibmad's tables have no widths or select bits to offer, and read QP1Dropped from the place of
 * VL15Dropped. A basic width of 0 means that only PortCountersExtended has the counter.
 */
static const struct layout {
	uint16_t basic_bit;
	uint8_t basic_width;
	uint8_t basic_select;
	uint16_t ext_bit;
	uint8_t ext_select;
	uint8_t ext_needs;
	uint8_t needs;
} layouts[PMA_COUNTERS] = {
	/* clang-format off */
	[PMA_XMIT_DATA]                       = { 192, 32, 12,   64,  0, PMA_HAS_EXT_TRAFFIC },
	[PMA_RCV_DATA]                        = { 224, 32, 13,  128,  1, PMA_HAS_EXT_TRAFFIC },
	[PMA_XMIT_PACKETS]                    = { 256, 32, 14,  192,  2, PMA_HAS_EXT_TRAFFIC },
	[PMA_RCV_PACKETS]                     = { 288, 32, 15,  256,  3, PMA_HAS_EXT_TRAFFIC },
	[PMA_UNICAST_XMIT_PACKETS]            = {   0,  0,  0,  320,  4, PMA_HAS_EXT_CASTS },
	[PMA_UNICAST_RCV_PACKETS]             = {   0,  0,  0,  384,  5, PMA_HAS_EXT_CASTS },
	[PMA_MULTICAST_XMIT_PACKETS]          = {   0,  0,  0,  448,  6, PMA_HAS_EXT_CASTS },
	[PMA_MULTICAST_RCV_PACKETS]           = {   0,  0,  0,  512,  7, PMA_HAS_EXT_CASTS },
	[PMA_SYMBOL_ERROR]                    = {  32, 16,  0,  576, 16, PMA_HAS_EXT_ERRORS },
	[PMA_LINK_ERROR_RECOVERY]             = {  48,  8,  1,  640, 17, PMA_HAS_EXT_ERRORS },
	[PMA_LINK_DOWNED]                     = {  56,  8,  2,  704, 18, PMA_HAS_EXT_ERRORS },
	[PMA_RCV_ERRORS]                      = {  64, 16,  3,  768, 19, PMA_HAS_EXT_ERRORS },
	[PMA_RCV_REMOTE_PHYSICAL_ERRORS]      = {  80, 16,  4,  832, 20, PMA_HAS_EXT_ERRORS },
	[PMA_RCV_SWITCH_RELAY_ERRORS]         = {  96, 16,  5,  896, 21, PMA_HAS_EXT_ERRORS },
	[PMA_XMIT_DISCARDS]                   = { 112, 16,  6,  960, 22, PMA_HAS_EXT_ERRORS },
	[PMA_XMIT_CONSTRAINT_ERRORS]          = { 128,  8,  7, 1024, 23, PMA_HAS_EXT_ERRORS },
	[PMA_RCV_CONSTRAINT_ERRORS]           = { 136,  8,  8, 1088, 24, PMA_HAS_EXT_ERRORS },
	[PMA_LOCAL_LINK_INTEGRITY_ERRORS]     = { 152,  4,  9, 1152, 25, PMA_HAS_EXT_ERRORS },
	[PMA_EXCESSIVE_BUFFER_OVERRUN_ERRORS] = { 156,  4, 10, 1216, 26, PMA_HAS_EXT_ERRORS },
	[PMA_VL15_DROPPED]                    = { 176, 16, 11, 1280, 27, PMA_HAS_EXT_ERRORS },
	[PMA_XMIT_WAIT]                       = { 320, 32, 16, 1344, 28, PMA_HAS_EXT_ERRORS,
						  PMA_HAS_XMIT_WAIT },
	[PMA_QP1_DROPPED]                     = { 160, 16, 17, 1408, 29, PMA_HAS_EXT_ERRORS,
						  PMA_HAS_QP1_DROPPED },
	/* clang-format on */
};

uint16_t pma_capabilities(const uint8_t *data)
{
	uint16_t mask = load_be16(data + 2);
	uint32_t mask2 = load_be32(data + 4) >> 5;
	uint16_t found = PMA_KNOWN;

	if (mask & (CAP_EXT_WIDTH | CAP_EXT_WIDTH_NO_IETF))
		found |= PMA_HAS_EXT_TRAFFIC | (mask2 & CAP2_EXT_ERRORS ? PMA_HAS_EXT_ERRORS : 0);
	if (mask & CAP_EXT_WIDTH)
		found |= PMA_HAS_EXT_CASTS;
	if (mask & CAP_ALL_PORT_SELECT)
		found |= PMA_HAS_TOTALS;
	if (mask & CAP_XMIT_WAIT)
		found |= PMA_HAS_XMIT_WAIT;
	if (mask & CAP_QP1_DROPPED)
		found |= PMA_HAS_QP1_DROPPED;
	return found;
}

static bool attribute_has(uint16_t capabilities, uint16_t attribute, const struct layout *layout)
{
	if (layout->needs & ~capabilities)
		return false;
	return attribute == IB_GSI_PORT_COUNTERS ? layout->basic_width :
						   layout->ext_needs & capabilities;
}

struct pma_plan pma_plan(uint16_t capabilities, bool errors_only)
{
	struct pma_plan plan = { 0 };

	for (enum pma_counter counter = 0; counter < PMA_COUNTERS; counter++) {
		const struct layout *layout = &layouts[counter];

		if (errors_only && known_counters[counter].role != ROLE_ERROR)
			continue;
		if (attribute_has(capabilities, IB_GSI_PORT_COUNTERS_EXT, layout)) {
			plan.fields[plan.count++] =
				(struct pma_field){ counter, 64, layout->ext_bit };
			plan.uses_ext = true;
		} else if (attribute_has(capabilities, IB_GSI_PORT_COUNTERS, layout)) {
			plan.fields[plan.count++] =
				(struct pma_field){ counter, layout->basic_width,
						    layout->basic_bit };
			plan.uses_basic = true;
		}
	}
	return plan;
}

void pma_select_port(uint8_t *data, uint8_t port)
{
	data[1] = port;
}

uint8_t pma_tick(const uint8_t *data)
{
	return data[2];
}

void pma_prepare(const struct pma_plan *plan, struct reading *readings)
{
	for (size_t i = 0, count = plan->count; i < count; i++)
		readings[i] = unavailable_reading(plan->fields[i].counter, FROM_PMA);
}

static uint64_t field_value(struct pma_field field, const uint8_t *data)
{
	return load_be64(data + field.bit / 8) << field.bit % 8 >> (64 - field.width);
}

void pma_decode(const struct pma_plan *plan, uint16_t attribute, const uint8_t *data,
		struct reading *readings)
{
	for (size_t i = 0, count = plan->count; i < count; i++) {
		const struct pma_field field = plan->fields[i];
		uint64_t raw = field_value(field, data);

		if (pma_attribute_of_width(field.width) != attribute)
			continue;
		readings[i].raw = raw;
		readings[i].width = field.width;
		readings[i].status =
			raw == width_maximum(field.width) ? STATUS_SATURATED : STATUS_OK;
	}
}

bool pma_all_zero(const struct pma_plan *plan, const uint8_t *data)
{
	for (size_t i = 0; i < plan->count; i++)
		if (field_value(plan->fields[i], data))
			return false;
	return true;
}

bool pma_select_counter(uint16_t capabilities, uint16_t attribute, enum pma_counter counter,
			uint8_t *data)
{
	const struct layout *layout = &layouts[counter];
	bool basic = attribute == IB_GSI_PORT_COUNTERS;
	unsigned int bit = basic ? layout->basic_select : layout->ext_select;
	uint8_t *lowest = data + SELECT_OFFSET + 1;

	if (!attribute_has(capabilities, attribute, layout))
		return false;
	if (bit >= SELECT_BITS) {
		bit -= SELECT_BITS;
		lowest = data + (basic ? BASIC_SELECT2_OFFSET : EXT_SELECT2_OFFSET + 3);
	}
	*(lowest - bit / 8) |= (uint8_t)(1U << bit % 8);
	return true;
}
