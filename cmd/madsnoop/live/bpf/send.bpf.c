// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Follows each send from its post to its outcome. docs/live-capture.md explains the hooks. */
#include "report.h"

/* NOLINTBEGIN(misc-unused-parameters): a hook must declare the arguments before those it reads. */

/* A send buffer between its post and its completion. */
struct send {
	struct live_envelope envelope;
	__be64 tid;
	int segments_sent;
	bool wanted;
	bool failed;
};

/* The last rdma_query_ah() on a CPU. The handle itself holds no address. */
struct query {
	const void *ah;
	struct live_address address;
	__u32 flags;
};

/* Nothing is deleted: the allocator soon reuses an address, and its post renews the entry. */
struct {
	__uint(type, BPF_MAP_TYPE_LRU_HASH);
	__uint(max_entries, 16384);
	__type(key, __u64);
	__type(value, struct send);
} sends SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, struct query);
} queries SEC(".maps");

static __always_inline const struct ib_mad_send_wr_private *
request_of(const struct ib_mad_send_buf *buffer)
{
	return step_back(buffer, bpf_core_field_offset(struct ib_mad_send_wr_private, send_buf));
}

static __always_inline void read_request(struct live_envelope *envelope,
					 const struct ib_mad_send_wr_private *request,
					 enum pointer pointer)
{
	envelope->peer_qp = READ(pointer, request, send_wr.remote_qpn);
	envelope->pkey_index = READ(pointer, request, send_wr.pkey_index);
	envelope->timeout_ms = READ(pointer, request, send_buf.timeout_ms);
}

static __always_inline struct send *track(const struct ib_mad_send_buf *buffer,
					  const struct mad_header *header, enum pointer pointer)
{
	static const struct send blank;
	const __u64 key = (__u64)buffer;
	struct send *send = bpf_map_lookup_elem(&sends, &key);

	if (!send) {
		bpf_map_update_elem(&sends, &key, &blank, BPF_ANY);
		send = bpf_map_lookup_elem(&sends, &key);
	}
	if (!send) {
		__sync_fetch_and_add(&lost, 1);
		return NULL;
	}
	*send = (struct send){ .tid = header->tid };
	locate_agent(&send->envelope, READ(pointer, buffer, mad_agent), pointer);
	send->wanted = is_wanted(&send->envelope, header->mgmt_class);
	return send;
}

/* NULL if filtered out. A send whose post was not seen is tracked from now, without its process. */
static __always_inline struct send *find(const struct ib_mad_send_buf *buffer, __be64 tid)
{
	const __u64 key = (__u64)buffer;
	struct send *send = bpf_map_lookup_elem(&sends, &key);
	struct mad_header header;

	if (!send || send->tid != tid) {
		read_header(&header, BPF_CORE_READ(buffer, mad));
		send = track(buffer, &header, UNTYPED);
	}
	return send && send->wanted ? send : NULL;
}

/* An RMPP send keeps its header apart from the data of its segments. */
static __always_inline void copy_segment(struct live_record *record,
					 const struct ib_mad_send_buf *buffer, const void *mad)
{
	const struct ib_mad_send_wr_private *request = request_of(buffer);
	const struct ib_rmpp_segment *segment = BPF_CORE_READ(request, cur_seg);
	__u64 length = BPF_CORE_READ(buffer, hdr_len);

	barrier_var(length);
	if (length > IB_MGMT_DEVICE_HDR)
		length = IB_MGMT_DEVICE_HDR;
	bpf_probe_read_kernel(record->mad, length, mad);
	bpf_probe_read_kernel(record->mad + length, LIVE_MAD_SIZE - length, segment->data);
}

static __always_inline void copy_mad(struct live_record *record,
				     const struct ib_mad_send_buf *buffer, const void *mad,
				     bool segmented)
{
	if (segmented)
		copy_segment(record, buffer, mad);
	else
		bpf_probe_read_kernel(record->mad, LIVE_MAD_SIZE, mad);
}

static __always_inline int report_outcome(const struct ib_mad_send_buf *buffer, enum live_kind kind,
					  int status)
{
	const void *mad = BPF_CORE_READ(buffer, mad);
	struct live_record *record;
	struct mad_header header;
	struct send *send;

	read_header(&header, mad);
	send = find(buffer, header.tid);
	/* A failure reaches the sender's handler as well, after it has been reported. */
	if (!send || send->failed)
		return 0;
	send->failed = true;
	if (!send->segments_sent)
		read_request(&send->envelope, request_of(buffer), UNTYPED);
	record = begin(kind, &send->envelope);
	if (!record)
		return 0;
	record->status = status;
	/* Until it is first sent, the buffer holds the retries allowed, not those made. */
	if (send->segments_sent || kind == LIVE_COMPLETED)
		record->retries = BPF_CORE_READ(buffer, retries);
	copy_mad(record, buffer, mad, BPF_CORE_READ(buffer, seg_count));
	bpf_ringbuf_submit(record, 0);
	return 0;
}

/* Whether the SMI hands an SMP to this port's own SMA or SM: C14-9:3 and 4, C14-13:3 and 4. */
static __always_inline bool stays_local(const struct mad_header *smp)
{
	if (smp->mgmt_class != IB_MGMT_CLASS_SUBN_DIRECTED_ROUTE)
		return false;
	if (smp->status & bpf_htons(IB_SMP_DIRECTION))
		return smp->hop_ptr == 0 ||
		       (smp->hop_ptr == 1 && smp->dr_dlid == IB_LID_PERMISSIVE);
	return smp->hop_ptr == smp->hop_cnt + 1 ||
	       (smp->hop_ptr == smp->hop_cnt && smp->dr_slid == IB_LID_PERMISSIVE);
}

SEC("fentry/ib_post_send_mad")
int BPF_PROG(posted, const struct ib_mad_send_buf *buffer)
{
	struct live_record *record;
	struct mad_header header;
	struct send *send;

	read_header(&header, buffer->mad);
	send = track(buffer, &header, TYPED);
	if (!send || !send->wanted)
		return 0;
	send->envelope.flags = LIVE_HAS_PROCESS;
	send->envelope.pid = bpf_get_current_pid_tgid() >> 32;
	bpf_get_current_comm(send->envelope.comm, sizeof(send->envelope.comm));

	if (!stays_local(&header))
		return 0;
	send->envelope.flags |= LIVE_IS_LOCAL;
	read_request(&send->envelope, request_of(buffer), UNTYPED);
	record = begin(LIVE_SENT, &send->envelope);
	if (record) {
		copy_mad(record, buffer, buffer->mad, false);
		bpf_ringbuf_submit(record, 0);
	}
	return 0;
}

SEC("fexit/ib_post_send_mad")
int BPF_PROG(post_refused, const struct ib_mad_send_buf *buffer, void *bad_buffer, int error)
{
	return error ? report_outcome(buffer, LIVE_FAILED, error) : 0;
}

/*
 * Makes the kernel fill in its own trace event, for which it calls rdma_query_ah(). Returning 0
 * would hide that event from perf's users.
 */
SEC("tracepoint")
int provoke_query(void *context)
{
	return 1;
}

static __always_inline struct query *last_query(void)
{
	const __u32 only = 0;

	return bpf_map_lookup_elem(&queries, &only);
}

SEC("fexit/rdma_query_ah")
int BPF_PROG(queried, const struct ib_ah *ah, const struct rdma_ah_attr *attr, int error)
{
	struct query *query = last_query();
	struct live_route *route;

	if (!query)
		return 0;
	query->ah = error ? NULL : ah;
	query->flags = LIVE_HAS_ADDRESS;
	query->address.lid = attr->ib.dlid;
	query->address.path_bits = attr->ib.src_path_bits;
	query->address.sl = attr->sl;
	if (!(attr->ah_flags & IB_AH_GRH))
		return 0;

	route = &query->address.route;
	query->flags |= LIVE_HAS_GRH;
	route->flow_label = attr->grh.flow_label;
	route->hop_limit = attr->grh.hop_limit;
	route->traffic_class = attr->grh.traffic_class;
	bpf_core_read(route->dgid, sizeof(route->dgid), &attr->grh.dgid);
	if (ah->sgid_attr && !bpf_core_read(route->sgid, sizeof(route->sgid), &ah->sgid_attr->gid))
		query->flags |= LIVE_HAS_SGID;
	return 0;
}

static __always_inline int report_send(const struct ib_mad_send_wr_private *request)
{
	const struct ib_mad_send_buf *buffer = &request->send_buf;
	const bool segmented = request->send_buf.seg_count;
	const int segment = segmented ? request->seg_num : 1;
	const void *mad = request->send_buf.mad;
	struct send *send = find(buffer, request->tid);
	struct query *query = last_query();
	struct live_record *record;
	bool again;

	if (!send || !query)
		return 0;
	if (query->ah == request->send_buf.ah) {
		send->envelope.address = query->address;
		send->envelope.flags |= query->flags;
		query->ah = NULL;
	}
	/* After one retry, RMPP goes on to segments that are new. */
	again = segment <= send->segments_sent || (!segmented && request->send_buf.retries);
	if (segment > send->segments_sent)
		send->segments_sent = segment;
	read_request(&send->envelope, request, TYPED);

	record = begin(again ? LIVE_RESENT : LIVE_SENT, &send->envelope);
	if (!record)
		return 0;
	record->retries = request->send_buf.retries;
	copy_mad(record, buffer, mad, segmented);
	bpf_ringbuf_submit(record, 0);
	return 0;
}

/* Some verifiers take a tracepoint's arguments for pointers that may be NULL. */
SEC("tp_btf/ib_mad_ib_send_mad")
int BPF_PROG(sent, const struct ib_mad_send_wr_private *request)
{
	return request ? report_send(request) : 0;
}

SEC("tp_btf/ib_mad_send_done_resend")
int BPF_PROG(sent_from_overflow, const struct ib_mad_send_wr_private *request)
{
	return request ? report_send(request) : 0;
}

SEC("tp_btf/ib_mad_error_handler")
int BPF_PROG(sent_after_qp_error, const struct ib_mad_send_wr_private *request)
{
	return request ? report_send(request) : 0;
}

SEC("tp_btf/ib_mad_send_done_handler")
int BPF_PROG(send_failed, const struct ib_mad_send_wr_private *request, const struct ib_wc *wc)
{
	if (!request || !wc || !wc->status)
		return 0;
	return report_outcome(&request->send_buf, LIVE_FAILED, wc->status);
}

/* Attached to the send handler of each client that waits for replies. */
SEC("kprobe")
int BPF_KPROBE(completed, void *agent, const struct ib_mad_send_wc *wc)
{
	const int status = BPF_CORE_READ(wc, status);

	return status ? report_outcome(BPF_CORE_READ(wc, send_buf), LIVE_COMPLETED, status) : 0;
}

/* NOLINTEND(misc-unused-parameters) */
