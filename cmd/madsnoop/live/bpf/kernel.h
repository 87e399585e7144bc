/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The members of kernel structures that the BPF programs read. libbpf finds their real offsets. */
#pragma once

#include <linux/types.h>

#define IB_MGMT_BASE_VERSION 1
#define OPA_MGMT_BASE_VERSION 0x80
#define IB_MGMT_CLASS_SUBN_LID_ROUTED 0x01
#define IB_MGMT_CLASS_SUBN_DIRECTED_ROUTE 0x81
#define IB_MGMT_CLASS_CM 0x07
#define IB_MGMT_METHOD_SEND 0x03
#define IB_MGMT_CLASSPORTINFO_ATTR_ID 0x0001
#define IB_SMP_DIRECTION 0x8000
#define IB_LID_PERMISSIVE 0xffff
#define IB_MGMT_DEVICE_HDR 64 /* the longest header of an RMPP class */

#define IB_AH_GRH 1
#define IB_WC_GRH 1
#define IB_WC_WITH_NETWORK_HDR_TYPE (1 << 6)

enum ib_wc_status {
	IB_WC_SUCCESS
};

enum rdma_network_type {
	RDMA_NETWORK_IPV4 = 2
};

/* A wire format, so its offsets are fixed. From hop_ptr on, it is a directed-route SMP's. */
struct mad_header {
	__u8 base_version;
	__u8 mgmt_class;
	__u8 class_version;
	__u8 method;
	__be16 status;
	__u8 hop_ptr;
	__u8 hop_cnt;
	__be64 tid;
	__be16 attr_id;
	__u8 attr_mod_and_key[14];
	__be16 dr_slid;
	__be16 dr_dlid;
};

#pragma clang attribute push(__attribute__((preserve_access_index)), apply_to = record)

struct ib_device {
	char name[64];
};

struct ib_qp {
	__u32 qp_num;
};

union ib_gid {
	__u8 raw[16];
};

struct ib_gid_attr {
	union ib_gid gid;
};

struct ib_ah {
	const struct ib_gid_attr *sgid_attr;
};

struct ib_global_route {
	union ib_gid dgid;
	__u32 flow_label;
	__u8 hop_limit;
	__u8 traffic_class;
};

struct ib_ah_attr {
	__u16 dlid;
	__u8 src_path_bits;
};

struct rdma_ah_attr {
	struct ib_global_route grh;
	__u8 sl;
	__u8 ah_flags;
	struct ib_ah_attr ib;
};

struct ib_wc {
	enum ib_wc_status status;
	__u32 byte_len;
	__u32 src_qp;
	__u32 slid;
	int wc_flags;
	__u16 pkey_index;
	__u8 sl;
	__u8 dlid_path_bits;
	__u8 network_hdr_type;
};

struct ib_ud_wr {
	__u32 remote_qpn;
	__u16 pkey_index;
};

struct ib_mad_hdr {
	__u8 mgmt_class;
};

struct ib_mad_agent {
	struct ib_device *device;
	struct ib_qp *qp;
	__u8 port_num;
};

struct ib_mad_send_buf {
	void *mad;
	struct ib_mad_agent *mad_agent;
	struct ib_ah *ah;
	int hdr_len;
	int seg_count;
	int timeout_ms;
	int retries;
};

struct ib_mad_send_wc {
	struct ib_mad_send_buf *send_buf;
	enum ib_wc_status status;
};

struct ib_mad_recv_buf {
	void *grh;
	void *mad;
};

struct ib_mad_recv_wc {
	struct ib_wc *wc;
	struct ib_mad_recv_buf recv_buf;
};

/* The rest are private to the MAD layer: drivers/infiniband/core/mad_priv.h. */

struct ib_rmpp_segment {
	__u8 data[0];
};

struct ib_mad_send_wr_private {
	struct ib_mad_send_buf send_buf;
	struct ib_ud_wr send_wr;
	__be64 tid;
	struct ib_rmpp_segment *cur_seg;
	int seg_num;
};

struct ib_mad_port_private {
	struct ib_device *device;
	int port_num;
};

struct ib_mad_qp_info {
	struct ib_mad_port_private *port_priv;
	struct ib_qp *qp;
};

struct ib_mad_private_header {
	struct ib_wc wc;
};

struct ib_mad_private {
	struct ib_mad_private_header header;
	unsigned long mad_size;
	__u8 mad[0];
};

#pragma clang attribute pop
