/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The members of kernel structures that driver.bpf.c reads. CO-RE finds their offsets. */
#pragma once

#include <linux/types.h>

enum siw_wr_state {
	SIW_WR_IDLE,
};

enum siw_qp_state {
	SIW_QP_STATE_IDLE,
};

enum siw_cep_state {
	SIW_EPSTATE_IDLE = 1,
};

#pragma clang attribute push(__attribute__((preserve_access_index)), apply_to = record)

typedef struct {
	int counter;
} atomic_t;

struct refcount_struct {
	atomic_t refs;
};

struct kref {
	struct refcount_struct refcount;
};

struct list_head {
	struct list_head *next;
	struct list_head *prev;
};

struct in6_addr {
	__u8 bytes[16];
};

struct sock_common {
	__be32 skc_daddr;
	__be32 skc_rcv_saddr;
	__be16 skc_dport;
	__u16 skc_num;
	unsigned short skc_family;
	struct in6_addr skc_v6_daddr;
	struct in6_addr skc_v6_rcv_saddr;
};

struct sock {
	struct sock_common __sk_common; /* NOLINT: the kernel's name */
	struct socket *sk_socket;
};

struct socket {
	struct sock *sk;
};

struct rdma_restrack_entry {
	__u32 id;
};

struct ib_device {
	__u32 index;
};

struct ib_pd {
	struct rdma_restrack_entry res;
};

struct ib_qp {
	__u32 qp_num;
	struct rdma_restrack_entry res;
};

struct ib_mr {
	struct rdma_restrack_entry res;
};

struct siw_device {
	struct ib_device base_dev;
	struct list_head cep_list;
};

struct siw_wqe {
	enum siw_wr_state wr_status;
};

struct siw_iwarp_tx {
	struct siw_wqe wqe_active;
};

struct siw_rx_fpdu {
	struct siw_wqe wqe_active;
};

struct siw_qp_attrs {
	enum siw_qp_state state;
	__u32 sq_size;
	__u32 rq_size;
	__u32 orq_size;
	__u32 irq_size;
};

struct siw_qp {
	struct ib_qp base_qp;
	int tx_cpu;
	struct kref ref;
	struct siw_qp_attrs attrs;
	struct siw_cep *cep;
	struct siw_iwarp_tx tx_ctx;
	struct siw_rx_fpdu rx_tagged;
	struct siw_rx_fpdu rx_untagged;
	__u32 irq_get;
	__u32 irq_put;
	__u32 orq_get;
	__u32 orq_put;
};

struct siw_cep {
	struct list_head devq;
	struct kref ref;
	int in_use;
	enum siw_cep_state state;
	struct list_head listenq;
	struct siw_cep *listen_cep;
	struct siw_qp *qp;
	struct socket *sock;
};

struct siw_mem {
	struct kref ref;
	__u32 stag;
	__u8 stag_valid;
	__u8 is_pbl;
	void *mem_obj;
	struct ib_pd *pd;
};

struct siw_mr {
	struct ib_mr base_mr;
	struct siw_mem *mem;
};

#pragma clang attribute pop
