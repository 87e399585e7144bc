// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Copies received MADs: valid, invalid and local. docs/live-capture.md explains the hooks. */
#include "report.h"

/* NOLINTBEGIN(misc-unused-parameters): a hook must declare the arguments before those it reads. */

static __always_inline int report_receive(const struct live_envelope *envelope, const void *mad,
					  __u8 mgmt_class)
{
	struct live_record *record =
		is_wanted(envelope, mgmt_class) ? begin(LIVE_RECEIVED, envelope) : NULL;

	if (record) {
		bpf_probe_read_kernel(record->mad, LIVE_MAD_SIZE, mad);
		bpf_ringbuf_submit(record, 0);
	}
	return 0;
}

static __always_inline int report_packet(const struct ib_mad_qp_info *qp_info,
					 const struct ib_wc *wc, const void *mad, __u8 mgmt_class)
{
	struct live_envelope envelope = {
		.address = { .lid = wc->slid, .sl = wc->sl, .path_bits = wc->dlid_path_bits },
		.peer_qp = wc->src_qp,
		.pkey_index = wc->pkey_index,
		.port = qp_info->port_priv->port_num,
		.qp = qp_info->qp->qp_num,
		.flags = LIVE_HAS_ADDRESS,
	};
	const __u32 grh_size = sizeof(envelope.address.grh);

	name_device(&envelope, qp_info->port_priv->device, TYPED);
	if (wc->wc_flags & IB_WC_GRH) {
		bpf_probe_read_kernel(envelope.address.grh, grh_size, step_back(mad, grh_size));
		envelope.flags |= LIVE_HAS_GRH;
	}
	if (wc->wc_flags & IB_WC_WITH_NETWORK_HDR_TYPE)
		envelope.flags |=
			wc->network_hdr_type == RDMA_NETWORK_IPV4 ? LIVE_IS_IPV4 : LIVE_IS_IPV6;
	return report_receive(&envelope, mad, mgmt_class);
}

SEC("tp_btf/ib_mad_recv_done_handler")
int BPF_PROG(received, const struct ib_mad_qp_info *qp_info, const struct ib_wc *wc,
	     const struct ib_mad_hdr *mad)
{
	return qp_info && wc && mad ? report_packet(qp_info, wc, mad, mad->mgmt_class) : 0;
}

/* The kernel's validate_mad(), which comes before the receive tracepoint. */
static __always_inline bool is_valid(const struct mad_header *header, __u32 qp, bool opa)
{
	if (header->base_version != IB_MGMT_BASE_VERSION &&
	    !(opa && header->base_version == OPA_MGMT_BASE_VERSION))
		return false;
	if (header->mgmt_class == IB_MGMT_CLASS_SUBN_LID_ROUTED ||
	    header->mgmt_class == IB_MGMT_CLASS_SUBN_DIRECTED_ROUTE)
		return qp == 0;
	if (header->mgmt_class == IB_MGMT_CLASS_CM && header->method != IB_MGMT_METHOD_SEND &&
	    header->attr_id != bpf_htons(IB_MGMT_CLASSPORTINFO_ATTR_ID))
		return false;
	return qp != 0;
}

/*
 * The buffer of an invalid MAD goes straight back to the device. Here it is already unmapped, so
 * its bytes are true; after a valid MAD, a new buffer comes in its place.
 */
SEC("fentry/ib_mad_post_receive_mads")
int BPF_PROG(received_invalid, const struct ib_mad_qp_info *qp_info,
	     const struct ib_mad_private *buffer)
{
	struct mad_header header;

	if (!buffer || !buffer->header.wc.byte_len)
		return 0;
	read_header(&header, buffer->mad);
	if (is_valid(&header, qp_info->qp->qp_num, buffer->mad_size > LIVE_MAD_SIZE))
		return 0;
	return report_packet(qp_info, &buffer->header.wc, buffer->mad, header.mgmt_class);
}

/* Attached to ib_umad's receive handler. Only what never crossed the wire has no room for a GRH. */
SEC("kprobe")
int BPF_KPROBE(received_locally, const struct ib_mad_agent *agent, void *buffer,
	       const struct ib_mad_recv_wc *wc)
{
	if (BPF_CORE_READ(wc, recv_buf.grh))
		return 0;

	const struct ib_mad_hdr *mad = BPF_CORE_READ(wc, recv_buf.mad);
	struct live_envelope envelope = {
		.pkey_index = BPF_CORE_READ(wc, wc, pkey_index),
		.flags = LIVE_IS_LOCAL,
	};

	locate_agent(&envelope, agent, UNTYPED);
	return report_receive(&envelope, mad, BPF_CORE_READ(mad, mgmt_class));
}

/* NOLINTEND(misc-unused-parameters) */
