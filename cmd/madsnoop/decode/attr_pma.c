// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Performance management attributes (IBA 16.1). */
#include "attribute.h"

#define ALL_PORTS 0xff
#define PORT_SAMPLES_RESULT_EXTENDED 0x1e
#define QP1_DROPPED_AT 20 /* libibmad 44 reads VL15Dropped for this */
#define PORT_SELECT LIBRARY(IB_PC_PORT_SELECT_F, IB_PC_COUNTER_SELECT_F)
/* Most attributes are the two selectors and then a run of counters. */
#define COUNTERS(first, end) ((const struct field[]){ PORT_SELECT, LIBRARY(first, (end)-1), END })
#define ONLY(first, end) ((const struct field[]){ LIBRARY(first, (end)-1), END })

static const struct field counters_fields[] = {
	LIBRARY(IB_PC_FIRST_F, IB_PC_LAST_F - 1),
	DEC("QP1Dropped", QP1_DROPPED_AT, 0, 16),
	END,
};

static const struct field extended_fields[] = {
	LIBRARY(IB_PC_EXT_FIRST_F, IB_PC_EXT_LAST_F - 1),
	LIBRARY(IB_PC_EXT_COUNTER_SELECT2_F, IB_PC_EXT_ERR_LAST_F - 1),
	END,
};

static const struct field extended_samples_fields[] = {
	LIBRARY(IB_PSR_TAG_F, IB_PSR_SAMPLE_STATUS_F),
	DEC("ExtendedWidth", 4, 0, 2),
	LIST(FIELD_DECIMAL, "Counters", 8, 64, 15),
	END,
};

static void summarise_port(struct text *text, const struct subject *subject)
{
	/* Even a Get has this one field. */
	const uint32_t port = library_field(subject->mad + CLASS_DATA_AT, IB_PC_PORT_SELECT_F);

	if (port == ALL_PORTS)
		text_add(text, " all ports");
	else
		say_uint(text, " port ", port);
}

static bool summarise_request(struct text *text, const struct subject *subject)
{
	summarise_port(text, subject);
	if (mad_method(subject->mad) == UMAD_METHOD_SET)
		say_hex(text, " reset ", library_field(subject->data, IB_PC_COUNTER_SELECT_F), 4);
	return !subject->data || !mad_is_response(subject->mad);
}

static void summarise_counters(struct text *text, const struct subject *subject)
{
	bool clean = true;

	if (summarise_request(text, subject))
		return;
	for (enum MAD_FIELDS id = IB_PC_ERR_SYM_F; id <= IB_PC_VL15_DROPPED_F; id++) {
		const uint32_t count = library_field(subject->data, id);

		if (count && id != IB_PC_COUNTER_SELECT2_F) {
			say_words(text, " ", mad_field_name(id), 0);
			say_uint(text, "=", count);
			clean = false;
		}
	}
	if (load_be16(subject->data + QP1_DROPPED_AT))
		say_uint(text, " QP1Dropped=", load_be16(subject->data + QP1_DROPPED_AT));
	else if (clean)
		text_add(text, " no errors");
}

static void summarise_extended(struct text *text, const struct subject *subject)
{
	if (summarise_request(text, subject))
		return;
	say_uint(text, " PortXmitData=", library_field64(subject->data, IB_PC_EXT_XMT_BYTES_F));
	say_uint(text, " PortRcvData=", library_field64(subject->data, IB_PC_EXT_RCV_BYTES_F));
}

/* clang-format off */
const struct attribute pma_attributes[] = {
	{ IB_GSI_PORT_COUNTERS, "PortCounters", counters_fields, summarise_counters },
	{ IB_GSI_PORT_COUNTERS_EXT, "PortCountersExtended", extended_fields, summarise_extended },
	{ IB_GSI_PORT_SAMPLES_CONTROL, "PortSamplesControl",
	  ONLY(IB_PSC_OPCODE_F, IB_PSC_LAST_F), summarise_port },
	{ IB_GSI_PORT_SAMPLES_RESULT, "PortSamplesResult", ONLY(IB_PSR_TAG_F, IB_PSR_LAST_F) },
	{ PORT_SAMPLES_RESULT_EXTENDED, "PortSamplesResultExtended", extended_samples_fields },
	{ IB_GSI_PORT_RCV_ERROR_DETAILS, "PortRcvErrorDetails",
	  COUNTERS(IB_PC_RCV_LOCAL_PHY_ERR_F, IB_PC_RCV_ERR_LAST_F), summarise_port },
	{ IB_GSI_PORT_XMIT_DISCARD_DETAILS, "PortXmitDiscardDetails",
	  COUNTERS(IB_PC_XMT_INACT_DISC_F, IB_PC_XMT_DISC_LAST_F), summarise_port },
	{ IB_GSI_PORT_PORT_OP_RCV_COUNTERS, "PortOpRcvCounters",
	  COUNTERS(IB_PC_PORT_OP_RCV_COUNTERS_FIRST_F, IB_PC_PORT_OP_RCV_COUNTERS_LAST_F),
	  summarise_port },
	{ IB_GSI_PORT_PORT_FLOW_CTL_COUNTERS, "PortFlowCtlCounters",
	  COUNTERS(IB_PC_PORT_FLOW_CTL_COUNTERS_FIRST_F, IB_PC_PORT_FLOW_CTL_COUNTERS_LAST_F),
	  summarise_port },
	{ IB_GSI_PORT_PORT_VL_OP_PACKETS, "PortVLOpPackets",
	  COUNTERS(IB_PC_PORT_VL_OP_PACKETS_FIRST_F, IB_PC_PORT_VL_OP_PACKETS_LAST_F),
	  summarise_port },
	{ IB_GSI_PORT_PORT_VL_OP_DATA, "PortVLOpData",
	  COUNTERS(IB_PC_PORT_VL_OP_DATA_FIRST_F, IB_PC_PORT_VL_OP_DATA_LAST_F), summarise_port },
	{ IB_GSI_PORT_PORT_VL_XMIT_FLOW_CTL_UPDATE_ERRORS, "PortVLXmitFlowCtlUpdateErrors",
	  COUNTERS(IB_PC_PORT_VL_XMIT_FLOW_CTL_UPDATE_ERRORS_FIRST_F,
		   IB_PC_PORT_VL_XMIT_FLOW_CTL_UPDATE_ERRORS_LAST_F), summarise_port },
	{ IB_GSI_PORT_PORT_VL_XMIT_WAIT_COUNTERS, "PortVLXmitWaitCounters",
	  COUNTERS(IB_PC_PORT_VL_XMIT_WAIT_COUNTERS_FIRST_F, IB_PC_PORT_VL_XMIT_WAIT_COUNTERS_LAST_F),
	  summarise_port },
	{ IB_GSI_PORT_EXT_SPEEDS_COUNTERS, "PortExtendedSpeedsCounters",
	  ONLY(IB_PESC_PORT_SELECT_F, IB_PESC_LAST_F), summarise_port },
	{ IB_GSI_SW_PORT_VL_CONGESTION, "SwPortVLCongestion",
	  COUNTERS(IB_PC_SW_PORT_VL_CONGESTION_FIRST_F, IB_PC_SW_PORT_VL_CONGESTION_LAST_F),
	  summarise_port },
	{ IB_GSI_PORT_RCV_CON_CTRL, "PortRcvConCtrl",
	  COUNTERS(IB_PC_RCV_CON_CTRL_FIRST_F, IB_PC_RCV_CON_CTRL_LAST_F), summarise_port },
	{ IB_GSI_PORT_SL_RCV_FECN, "PortSLRcvFECN",
	  COUNTERS(IB_PC_SL_RCV_FECN_FIRST_F, IB_PC_SL_RCV_FECN_LAST_F), summarise_port },
	{ IB_GSI_PORT_SL_RCV_BECN, "PortSLRcvBECN",
	  COUNTERS(IB_PC_SL_RCV_BECN_FIRST_F, IB_PC_SL_RCV_BECN_LAST_F), summarise_port },
	{ IB_GSI_PORT_XMIT_CON_CTRL, "PortXmitConCtrl",
	  COUNTERS(IB_PC_XMIT_CON_CTRL_FIRST_F, IB_PC_XMIT_CON_CTRL_LAST_F), summarise_port },
	{ IB_GSI_PORT_VL_XMIT_TIME_CONG, "PortVLXmitTimeCong",
	  COUNTERS(IB_PC_VL_XMIT_TIME_CONG_FIRST_F, IB_PC_VL_XMIT_TIME_CONG_LAST_F), summarise_port },
	{ IB_GSI_PORT_XMIT_DATA_SL, "PortXmitDataSL",
	  COUNTERS(IB_PC_XMT_DATA_SL_FIRST_F, IB_PC_XMT_DATA_SL_LAST_F), summarise_port },
	{ IB_GSI_PORT_RCV_DATA_SL, "PortRcvDataSL",
	  COUNTERS(IB_PC_RCV_DATA_SL_FIRST_F, IB_PC_RCV_DATA_SL_LAST_F), summarise_port },
	{ 0 },
};
/* clang-format on */
