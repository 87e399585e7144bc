/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * What the vhca module and its agent say to each other through /dev/vhca.
 *
 * One open file is one HCA. The agent describes the ports with VHCA_SET_PORT, starts reading, and
 * calls VHCA_REGISTER, which itself makes local requests. read() and write() move whole frames,
 * as many as fit. Numbers are in host order unless their type says otherwise.
 */
#pragma once

#include <linux/ioctl.h>
#include <linux/types.h>

#define VHCA_ABI_VERSION 1

#define VHCA_MAD_SIZE 256
#define VHCA_NAME_SIZE 64
#define VHCA_DESCRIPTION_SIZE 64
#define VHCA_MAX_PORTS 8
#define VHCA_MAX_GUIDS 32
#define VHCA_MAX_PKEYS 128

enum vhca_frame_kind {
	/* A MAD leaving a port (read) or arriving at one (write). */
	VHCA_WIRE = 1,
	/* A request for the node's own SMA or PMA (read), or the answer to it (write). */
	VHCA_LOCAL,
	/*
	 * Read only: the CapabilityMask bits that programs on this host have set. Sent for a
	 * port when they change, and every second to learn whether the agent still reads.
	 */
	VHCA_CAPABILITIES,
	/* Read only: the host has changed the node's description, which starts the MAD field. */
	VHCA_DESCRIPTION,
};

/* What the agent made of a VHCA_LOCAL request. */
enum vhca_verdict {
	VHCA_PASS = 1, /* not for the SMA or PMA: offer it to the host's MAD agents */
	VHCA_REPLY,
	VHCA_CONSUMED,
};

struct vhca_grh {
	__u8 remote_gid[16];
	__u32 flow_label;
	__u8 traffic_class;
	__u8 hop_limit;
	__u8 present;
	__u8 reserved;
};

struct vhca_frame {
	__u8 kind;
	__u8 port;
	__u8 sl;
	__u8 path_bits;
	__u16 remote_lid;
	__u16 pkey_index;
	__u32 local_qp;
	__u32 remote_qp;
	struct vhca_grh grh;
	__u32 capabilities;
	__u32 sequence; /* pairs a VHCA_LOCAL answer with its request */
	__u16 verdict;
	__u16 reserved;
	__u8 mad[VHCA_MAD_SIZE];
};

/* Encodings are PortInfo's, but for width and speed, which are those of the verbs. */
struct vhca_port_state {
	__be64 gid_prefix;
	__be64 guids[VHCA_MAX_GUIDS];
	__u16 pkeys[VHCA_MAX_PKEYS];
	__u32 capabilities;
	__u16 capabilities2;
	__u16 lid;
	__u16 sm_lid;
	__u16 speed;
	__u8 width;
	__u8 port;
	__u8 state;
	__u8 phys_state;
	__u8 lmc;
	__u8 sm_sl;
	__u8 subnet_timeout;
	__u8 max_mtu;
	__u8 active_mtu;
	__u8 vl_cap;
	__u8 reregister; /* the SM has just asked clients to register again */
	__u8 reserved;
};

struct vhca_identity {
	__u32 abi_version;
	__u32 vendor_id;
	__be64 node_guid;
	__be64 system_guid;
	__u32 revision;
	__u16 device_id;
	__u16 guid_count;
	__u16 pkey_count;
	__u8 port_count;
	__u8 reserved[5];
	char description[VHCA_DESCRIPTION_SIZE];
	char name[VHCA_NAME_SIZE]; /* empty for the next free vhcaN; returns the name taken */
};

#define VHCA_IOCTL_TYPE 0x1b /* the RDMA subsystem's, above the numbers that it uses */
#define VHCA_SET_PORT _IOW(VHCA_IOCTL_TYPE, 0xc0, struct vhca_port_state)
#define VHCA_REGISTER _IOWR(VHCA_IOCTL_TYPE, 0xc1, struct vhca_identity)
/* Removes the device and ends read(). After a mere close() it stays, with its ports down. */
#define VHCA_UNREGISTER _IO(VHCA_IOCTL_TYPE, 0xc2)
