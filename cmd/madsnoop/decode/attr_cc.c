// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Congestion control attributes (IBA annex 10). */
#include "attribute.h"

static const struct field info_fields[] = {
	HEX("Capabilities", 0, 0, 16),
	DEC("ControlTableCap", 2, 0, 8),
	END,
};

static const struct field key_fields[] = {
	KEY("CCKey", 0, 8),
	DEC("ProtectBit", 8, 0, 1),
	DEC("LeasePeriod", 10, 0, 16),
	DEC("Violations", 12, 0, 16),
	END,
};

static const struct field switch_fields[] = {
	HEX("ControlMap", 0, 0, 32),
	BYTES("VictimMask", 4, 32),
	BYTES("CreditMask", 36, 32),
	DEC("Threshold", 68, 0, 4),
	DEC("PacketSize", 69, 0, 8),
	DEC("CSThreshold", 70, 0, 4),
	HEX("CSReturnDelay", 72, 0, 16),
	DEC("MarkingRate", 74, 0, 16),
	END,
};

/* Each entry is a valid bit, a type, a threshold, a packet size and a marking rate. */
static const struct field switch_port_fields[] = {
	LIST(FIELD_HEX, "Entries", 0, 32, 32),
	END,
};

/* Each SL's entry is a timer, an increase, a threshold and a minimum. */
static const struct field ca_fields[] = {
	HEX("PortControl", 0, 0, 16),
	HEX("ControlMap", 2, 0, 16),
	LIST(FIELD_HEX, "Entries", 4, 64, 16),
	END,
};

/* Each entry is a shift in two bits, and a multiplier. */
static const struct field table_fields[] = {
	DEC("CCTILimit", 0, 0, 16),
	LIST(FIELD_HEX, "Entries", 4, 16, 64),
	END,
};

static const struct field time_fields[] = {
	DEC("Value", 0, 0, 32),
	END,
};

const struct attribute congestion_attributes[] = {
	{ IB_CC_ATTR_CONGESTION_INFO, "CongestionInfo", info_fields },
	{ IB_CC_ATTR_CONGESTION_KEY_INFO, "CongestionKeyInfo", key_fields },
	{ IB_CC_ATTR_CONGESTION_LOG, "CongestionLog" },
	{ IB_CC_ATTR_SWITCH_CONGESTION_SETTING, "SwitchCongestionSetting", switch_fields },
	{ IB_CC_ATTR_SWITCH_PORT_CONGESTION_SETTING, "SwitchPortCongestionSetting",
	  switch_port_fields },
	{ IB_CC_ATTR_CA_CONGESTION_SETTING, "CACongestionSetting", ca_fields },
	{ IB_CC_ATTR_CONGESTION_CONTROL_TABLE, "CongestionControlTable", table_fields },
	{ IB_CC_ATTR_TIMESTAMP, "TimeStamp", time_fields },
	{ 0 },
};
