/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Subnet management attributes as they are on the wire (IBA 14.2.5). */
#pragma once

#include "packet.h"

enum port_state {
	PORT_DOWN = 1,
	PORT_INIT,
	PORT_ARMED,
	PORT_ACTIVE,
};

enum phys_state {
	PHYS_SLEEP = 1,
	PHYS_POLLING,
	PHYS_DISABLED,
	PHYS_LINK_UP = 5,
};

enum port_capability {
	CAP_IS_SM = 1 << 1,
	CAP_TRAP = 1 << 3,
	CAP_SL_MAPPING = 1 << 6,
	CAP_SYSTEM_GUID = 1 << 11,
	CAP_EXT_SPEEDS = 1 << 14,
	CAP_MASK2 = 1 << 15,
	CAP_MASK_NOTICE = 1 << 22,
	CAP_CLIENT_REREGISTER = 1 << 25,
	CAP_LOCAL_CHANGES_NOTICE = 1 << 26,
	CAP_MULTICAST_TOP = 1 << 30,
};

enum port_capability2 {
	CAP2_PORT_INFO_EXT = 1 << 1,
	CAP2_WIDTH_2X = 1 << 4,
	CAP2_HDR = 1 << 5,
	CAP2_NDR = 1 << 10,
	CAP2_EXT_SPEEDS2 = 1 << 11,
	CAP2_XDR = 1 << 12,
};

/* Fields that share a byte, first on the wire first. No field here crosses a byte. */
#if __BYTE_ORDER == __BIG_ENDIAN
#define BITS2(a, b) uint8_t a, b
#define BITS3(a, b, c) uint8_t a, b, c
#define BITS4(a, b, c, d) uint8_t a, b, c, d
#else
#define BITS2(a, b) uint8_t b, a
#define BITS3(a, b, c) uint8_t c, b, a
#define BITS4(a, b, c, d) uint8_t d, c, b, a
#endif

struct port_info {
	__be64 m_key;
	__be64 gid_prefix;
	__be16 lid;
	__be16 sm_lid;
	__be32 capabilities;
	__be16 diag_code;
	__be16 m_key_lease_s;
	uint8_t local_port;
	uint8_t width_enabled;
	uint8_t width_supported;
	uint8_t width_active;
	BITS2(speed_supported : 4, state : 4);
	BITS2(phys_state : 4, down_default : 4);
	BITS3(m_key_protect : 2, reserved1 : 3, lmc : 3);
	BITS2(speed_active : 4, speed_enabled : 4);
	BITS2(neighbor_mtu : 4, sm_sl : 4);
	BITS2(vl_cap : 4, init_type : 4);
	uint8_t vl_high_limit;
	uint8_t vl_arb_high_cap;
	uint8_t vl_arb_low_cap;
	BITS2(init_reply : 4, mtu_cap : 4);
	uint8_t vl_stall_hoq_life;
	BITS2(operational_vls : 4, enforcement : 4);
	__be16 m_key_violations;
	__be16 p_key_violations;
	__be16 q_key_violations;
	uint8_t guid_cap;
	BITS3(client_reregister : 1, trap_suppression : 2, subnet_timeout : 5);
	uint8_t response_time;
	uint8_t error_thresholds;
	__be16 max_credit_hint;
	BITS4(reserved2 : 1, ext2_active : 2, ext2_supported : 2, ext2_enabled : 3);
	uint8_t round_trip[3];
	__be16 capabilities2;
	BITS2(ext_active : 4, ext_supported : 4);
	BITS2(reserved3 : 3, ext_enabled : 5);
} __attribute__((packed, aligned(4)));

struct node_info {
	uint8_t base_version;
	uint8_t class_version;
	uint8_t type;
	uint8_t port_count;
	__be64 system_guid;
	__be64 guid;
	__be64 port_guid;
	__be16 partition_cap;
	__be16 device_id;
	__be32 revision;
	__be32 local_port_vendor_id;
} __attribute__((packed));

struct switch_info {
	__be16 linear_cap;
	__be16 random_cap;
	__be16 multicast_cap;
	__be16 linear_top;
	uint8_t default_port;
	uint8_t default_multicast_primary;
	uint8_t default_multicast_other;
	BITS3(life_time : 5, state_changed : 1, optimized_sl2vl : 2);
	__be16 lids_per_port;
	__be16 partition_cap;
	BITS3(enforcement_caps : 4, enhanced_port0 : 1, reserved1 : 3);
	uint8_t reserved2;
	__be16 multicast_top;
};

struct port_info_ext {
	__be32 capabilities;
	__be16 fec_active;
	struct {
		__be16 supported;
		__be16 enabled;
	} fec[4]; /* FDR, EDR, HDR, NDR */
};

struct mlnx_port_info {
	__be32 state_change_enable;
	__be32 speed_supported;
	__be32 speed_enabled;
	__be32 speed_active;
};

struct notice {
	uint8_t generic_type;
	uint8_t producer[3];
	__be16 trap;
	__be16 issuer_lid;
	__be16 toggle_count;
	union {
		struct {
			__be16 lid;
		} link_state;
		struct {
			__be16 reserved1;
			__be16 lid;
			uint8_t reserved2;
			uint8_t other_changes;
			__be32 capabilities;
			__be16 change_flags;
			__be16 capabilities2;
		} __attribute__((packed)) local_changes;
		struct bad_m_key {
			__be16 reserved1;
			__be16 lid;
			__be16 dr_slid;
			uint8_t method;
			uint8_t reserved2;
			__be16 attr_id;
			__be32 attr_mod;
			__be64 m_key;
			uint8_t reserved3;
			BITS3(directed : 1, truncated : 1, hop_count : 6);
			uint8_t return_path[30];
		} __attribute__((packed)) bad_m_key;
	};
};

_Static_assert(sizeof(struct port_info) == UMAD_LEN_SMP_DATA, "PortInfo fills an SMP");
_Static_assert(sizeof(struct notice) == UMAD_LEN_SMP_DATA, "Notice fills an SMP");
