// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The performance management agent (IBA 16.1). */
#include "pma.h"

#include <string.h>

enum {
	PMA_PORT_SAMPLES_CONTROL = 0x10,
	PMA_PORT_COUNTERS = 0x12,
	PMA_RCV_ERROR_DETAILS = 0x15,
	PMA_XMIT_DISCARD_DETAILS = 0x16,
	PMA_PORT_COUNTERS_EXT = 0x1d,

	PMA_CAP_ALL_PORT_SELECT = 1 << 8,
	PMA_CAP_EXTENDED_WIDTH = 1 << 9,
	PMA_CAP_XMIT_WAIT = 1 << 12,
	PMA_CAP_QP1_DROPPED = 1 << 15,
	PMA_CAP2_ALL_EXTENDED = 1 << 1,
	PMA_RESPONSE_TIME = 18, /* 4.096 us << 18, about a second */

	PORT_SELECT_BYTE = 1,
	COUNTER_SELECT_BYTE = 2,
	ALL_PORTS = 0xff,

	TICK_BYTE = 2,
	TICK_OF_EIGHT = 7, /* byte times */
};

struct field {
	uint8_t counter;
	uint16_t offset; /* in bits */
	uint8_t bits;
	uint8_t select; /* the bit of CounterSelect that clears it; CounterSelect2 starts at 16 */
};

static const struct field port_counters[] = {
	{ COUNTER_SYMBOL_ERRORS, 32, 16, 0 },
	{ COUNTER_LINK_RECOVERIES, 48, 8, 1 },
	{ COUNTER_LINK_DOWNED, 56, 8, 2 },
	{ COUNTER_RCV_ERRORS, 64, 16, 3 },
	{ COUNTER_REMOTE_PHYSICAL_ERRORS, 80, 16, 4 },
	{ COUNTER_SWITCH_RELAY_ERRORS, 96, 16, 5 },
	{ COUNTER_XMIT_DISCARDS, 112, 16, 6 },
	{ COUNTER_XMIT_CONSTRAINT_ERRORS, 128, 8, 7 },
	{ COUNTER_RCV_CONSTRAINT_ERRORS, 136, 8, 8 },
	{ COUNTER_LINK_INTEGRITY_ERRORS, 152, 4, 9 },
	{ COUNTER_EXCESSIVE_OVERRUNS, 156, 4, 10 },
	{ COUNTER_QP1_DROPPED, 160, 16, 17 },
	{ COUNTER_VL15_DROPPED, 176, 16, 11 },
	{ COUNTER_XMIT_DATA, 192, 32, 12 },
	{ COUNTER_RCV_DATA, 224, 32, 13 },
	{ COUNTER_XMIT_PACKETS, 256, 32, 14 },
	{ COUNTER_RCV_PACKETS, 288, 32, 15 },
	{ COUNTER_XMIT_WAIT, 320, 32, 16 },
};

enum {
	EXTENDED_TRAFFIC_FIELDS = 8
};

static const struct field port_counters_ext[] = {
	{ COUNTER_XMIT_DATA, 64, 64, 0 },
	{ COUNTER_RCV_DATA, 128, 64, 1 },
	{ COUNTER_XMIT_PACKETS, 192, 64, 2 },
	{ COUNTER_RCV_PACKETS, 256, 64, 3 },
	{ COUNTER_UNICAST_XMIT_PACKETS, 320, 64, 4 },
	{ COUNTER_UNICAST_RCV_PACKETS, 384, 64, 5 },
	{ COUNTER_MULTICAST_XMIT_PACKETS, 448, 64, 6 },
	{ COUNTER_MULTICAST_RCV_PACKETS, 512, 64, 7 },
	{ COUNTER_SYMBOL_ERRORS, 576, 64, 16 },
	{ COUNTER_LINK_RECOVERIES, 640, 64, 17 },
	{ COUNTER_LINK_DOWNED, 704, 64, 18 },
	{ COUNTER_RCV_ERRORS, 768, 64, 19 },
	{ COUNTER_REMOTE_PHYSICAL_ERRORS, 832, 64, 20 },
	{ COUNTER_SWITCH_RELAY_ERRORS, 896, 64, 21 },
	{ COUNTER_XMIT_DISCARDS, 960, 64, 22 },
	{ COUNTER_XMIT_CONSTRAINT_ERRORS, 1024, 64, 23 },
	{ COUNTER_RCV_CONSTRAINT_ERRORS, 1088, 64, 24 },
	{ COUNTER_LINK_INTEGRITY_ERRORS, 1152, 64, 25 },
	{ COUNTER_EXCESSIVE_OVERRUNS, 1216, 64, 26 },
	{ COUNTER_VL15_DROPPED, 1280, 64, 27 },
	{ COUNTER_XMIT_WAIT, 1344, 64, 28 },
	{ COUNTER_QP1_DROPPED, 1408, 64, 29 },
};

static const struct field rcv_error_details[] = {
	{ COUNTER_LOCAL_PHYSICAL_ERRORS, 32, 16, 0 }, { COUNTER_MALFORMED_ERRORS, 48, 16, 1 },
	{ COUNTER_BUFFER_OVERRUN_ERRORS, 64, 16, 2 }, { COUNTER_DLID_MAPPING_ERRORS, 80, 16, 3 },
	{ COUNTER_VL_MAPPING_ERRORS, 96, 16, 4 },     { COUNTER_LOOPING_ERRORS, 112, 16, 5 },
};

static const struct field xmit_discard_details[] = {
	{ COUNTER_INACTIVE_DISCARDS, 32, 16, 0 },
	{ COUNTER_NEIGHBOR_MTU_DISCARDS, 48, 16, 1 },
	{ COUNTER_LIFETIME_DISCARDS, 64, 16, 2 },
	{ COUNTER_HOQ_DISCARDS, 80, 16, 3 },
};

struct attribute {
	uint16_t id;
	uint8_t level;	     /* the least capable PMA that has it in this form */
	uint8_t select2_end; /* the byte after CounterSelect2, or 0 */
	uint8_t select2_bytes;
	const struct field *fields;
	size_t field_count;
};

#define FIELDS(table) table, ARRAY_SIZE(table)

static const struct attribute attributes[] = {
	{ PMA_PORT_COUNTERS, PMA_BASIC, 19, 1, FIELDS(port_counters) },
	{ PMA_PORT_COUNTERS_EXT, PMA_FULL, 8, 4, FIELDS(port_counters_ext) },
	{ PMA_PORT_COUNTERS_EXT, PMA_EXTENDED, 0, 0, port_counters_ext, EXTENDED_TRAFFIC_FIELDS },
	{ PMA_RCV_ERROR_DETAILS, PMA_BASIC, 0, 0, FIELDS(rcv_error_details) },
	{ PMA_XMIT_DISCARD_DETAILS, PMA_BASIC, 0, 0, FIELDS(xmit_discard_details) },
};

/* Counters stop at their largest value. @data is zero there. */
static void put_field(uint8_t *data, const struct field *field, uint64_t value)
{
	uint64_t largest = UINT64_MAX >> (64 - field->bits);
	unsigned int end = field->offset + field->bits;

	value = (value < largest ? value : largest) << (-end % 8);
	for (uint8_t *byte = &data[(end - 1) / 8]; value; value >>= 8)
		*byte-- |= (uint8_t)value;
}

static uint64_t selected_counters(const struct attribute *attribute, const uint8_t *data)
{
	uint64_t select2 = 0;

	for (size_t i = attribute->select2_bytes; i; i--)
		select2 = select2 << 8 | data[attribute->select2_end - i];
	return select2 << 16 | (uint64_t)data[COUNTER_SELECT_BYTE] << 8 |
	       data[COUNTER_SELECT_BYTE + 1];
}

static uint16_t handle_counters(struct fabric *fabric, struct port *in,
				const struct attribute *attribute, union packet_mad *mad)
{
	uint64_t clear = mad->hdr.method == UMAD_METHOD_SET ?
				 selected_counters(attribute, mad->pma.data) :
				 0;
	const struct node *node = port_node(fabric, in);
	unsigned int first = mad->pma.data[PORT_SELECT_BYTE], last = first;
	uint64_t totals[COUNTERS] = { 0 }, values[COUNTERS];

	if (first == ALL_PORTS && node_is_switch(node)) {
		first = 1;
		last = node->port_count;
	} else if (first == 0 && !node_is_switch(node)) {
		first = last = in->number;
	} else if (first > node->port_count) {
		return UMAD_STATUS_INVALID_ATTR_VALUE;
	}

	for (unsigned int number = first; number <= last; number++) {
		struct port *port = node_port(fabric, node, number);

		for (size_t i = 0; clear && i < attribute->field_count; i++)
			if (clear >> attribute->fields[i].select & 1)
				counter_set(fabric, port, attribute->fields[i].counter, 0);
		counters_read(fabric, port, number == first ? totals : values);
		for (size_t i = 0; number != first && i < COUNTERS; i++)
			totals[i] = saturating_add(totals[i], values[i]);
	}

	memset(&mad->pma.data[4], 0, sizeof(mad->pma.data) - 4);
	for (size_t i = 0; i < attribute->field_count; i++)
		put_field(mad->pma.data, &attribute->fields[i],
			  totals[attribute->fields[i].counter]);
	return UMAD_STATUS_SUCCESS;
}

static uint16_t handle_class_port_info(const struct node *node, union packet_mad *mad)
{
	uint32_t mask2 = node->pma_level == PMA_FULL ? PMA_CAP2_ALL_EXTENDED : 0;
	struct umad_class_port_info info = {
		.base_ver = UMAD_BASE_VERSION,
		.class_ver = 1,
		.cap_mask = htobe16(PMA_CAP_XMIT_WAIT | PMA_CAP_QP1_DROPPED |
				    (node_is_switch(node) ? PMA_CAP_ALL_PORT_SELECT : 0) |
				    (node->pma_level != PMA_BASIC ? PMA_CAP_EXTENDED_WIDTH : 0)),
		.cap_mask2_resp_time = htobe32(mask2 << 5 | PMA_RESPONSE_TIME),
	};

	if (mad->hdr.method != UMAD_METHOD_GET)
		return UMAD_STATUS_ATTR_NOT_SUPPORTED;
	memset(mad->pma.data, 0, sizeof(mad->pma.data));
	memcpy(mad->pma.data, &info, sizeof(info));
	return UMAD_STATUS_SUCCESS;
}

/* It takes no samples, but the tick is also the unit of PortXmitWait. */
static uint16_t handle_samples_control(union packet_mad *mad)
{
	if (mad->hdr.method != UMAD_METHOD_GET)
		return UMAD_STATUS_ATTR_NOT_SUPPORTED;
	memset(&mad->pma.data[TICK_BYTE], 0, sizeof(mad->pma.data) - TICK_BYTE);
	mad->pma.data[TICK_BYTE] = TICK_OF_EIGHT;
	return UMAD_STATUS_SUCCESS;
}

static uint16_t handle(struct fabric *fabric, struct port *in, union packet_mad *mad)
{
	const struct node *node = port_node(fabric, in);
	uint16_t id = be16toh(mad->hdr.attr_id);

	if (mad->hdr.class_version != 1)
		return UMAD_STATUS_BAD_VERSION;
	if (id == UMAD_ATTR_CLASS_PORT_INFO)
		return handle_class_port_info(node, mad);
	if (id == PMA_PORT_SAMPLES_CONTROL)
		return handle_samples_control(mad);
	for (size_t i = 0; i < ARRAY_SIZE(attributes); i++)
		if (attributes[i].id == id && node->pma_level <= attributes[i].level)
			return handle_counters(fabric, in, &attributes[i], mad);
	return UMAD_STATUS_ATTR_NOT_SUPPORTED;
}

void pma_handle(struct fabric *fabric, struct port *in, union packet_mad *mad)
{
	hdr_make_response(&mad->hdr, handle(fabric, in, mad));
}
