// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * The data path. A send completes when the agent has read it, so the QP's depth bounds what is
 * queued here, and a burst backs up into ib_mad just as it does behind a card.
 */
#include <linux/module.h>
#include <rdma/ib_pack.h>

#include "vhca.h"

#define RECEIVE_SIZE (sizeof(struct ib_grh) + VHCA_MAD_SIZE)
#define GRH_VERSION 6
#define GRH_NEXT_IS_BTH 0x1b

static ushort fail_lid;
module_param(fail_lid, ushort, 0644);
MODULE_PARM_DESC(fail_lid, "Sends to this LID complete with a local error (0: none do)");

static bool is_directed(const struct vhca_frame *frame)
{
	return frame->mad[offsetof(struct ib_mad_hdr, mgmt_class)] ==
	       IB_MGMT_CLASS_SUBN_DIRECTED_ROUTE;
}

static void retire(struct vhca_work *work)
{
	struct vhca_qp *qp = to_vhca_qp(work->wc.qp);

	if (work->wc.opcode == IB_WC_SEND)
		qp->sends--;
	else
		qp->receives--;
	list_del(&work->node);
	kfree(work);
}

static void complete_work(struct vhca_work *work, struct ib_cq *queue)
{
	struct vhca_cq *cq = to_vhca_cq(queue);

	list_move_tail(&work->node, &cq->done);
	if (cq->armed) {
		cq->armed = false;
		/* Safe under the lock: the core's handlers only schedule their polling. */
		queue->comp_handler(queue, queue->cq_context);
	}
}

static void complete_send(struct vhca *hca, struct vhca_work *send, enum vhca_counter outcome)
{
	struct ib_qp *qp = send->wc.qp;

	vhca_count(hca, send->frame->port, to_vhca_qp(qp), outcome);
	if (qp->uobject)
		retire(send);
	else
		complete_work(send, qp->send_cq);
}

bool vhca_take_send(struct vhca *hca, struct vhca_frame *frame)
{
	struct vhca_work *send = list_first_entry_or_null(&hca->wire, struct vhca_work, node);

	if (!send)
		return false;
	*frame = *send->frame;
	if (is_directed(frame))
		vhca_count(hca, frame->port, NULL, VHCA_TX_DIRECTED);
	complete_send(hca, send, VHCA_TX_MADS);
	return true;
}

/* They succeed, as datagrams do on a link that is down. */
void vhca_discard_sends(struct vhca *hca)
{
	struct vhca_work *send, *next;

	list_for_each_entry_safe(send, next, &hca->wire, node)
		complete_send(hca, send, VHCA_TX_DISCARDS);
}

static void write_grh(struct ib_grh *grh, const struct vhca_grh *from,
		      const struct vhca_port_state *to)
{
	*grh = (struct ib_grh){
		.version_tclass_flow = cpu_to_be32(GRH_VERSION << 28 | from->traffic_class << 20 |
						   from->flow_label),
		.paylen = cpu_to_be16(IB_BTH_BYTES + IB_DETH_BYTES + VHCA_MAD_SIZE + IB_ICRC_BYTES),
		.next_hdr = GRH_NEXT_IS_BTH,
		.hop_limit = from->hop_limit,
		.dgid.global = { to->gid_prefix, to->guids[0] },
	};
	memcpy(grh->sgid.raw, from->remote_gid, sizeof(grh->sgid));
}

/* Returns -EAGAIN while the QP has no buffer. */
int vhca_deliver(struct vhca *hca, const struct vhca_frame *frame)
{
	struct vhca_qp *qp = vhca_port(hca, frame->port)->qps[frame->local_qp];
	struct vhca_work *receive;

	if (hca->silent || !qp || qp->state != IB_QPS_RTS) {
		vhca_count(hca, frame->port, qp, VHCA_RX_DISCARDS);
		return 0;
	}
	receive = list_first_entry_or_null(&qp->buffers, struct vhca_work, node);
	if (!receive)
		return -EAGAIN;

	memcpy(receive->buffer + sizeof(struct ib_grh), frame->mad, VHCA_MAD_SIZE);
	if (frame->grh.present) {
		write_grh(receive->buffer, &frame->grh, &vhca_port(hca, frame->port)->state);
		receive->wc.wc_flags = IB_WC_GRH;
	}
	receive->wc.byte_len = RECEIVE_SIZE;
	receive->wc.src_qp = frame->remote_qp;
	receive->wc.slid = frame->remote_lid;
	receive->wc.sl = frame->sl;
	receive->wc.dlid_path_bits = frame->path_bits;
	receive->wc.pkey_index = frame->pkey_index;
	receive->wc.port_num = frame->port;
	vhca_count(hca, frame->port, qp, VHCA_RX_MADS);
	if (is_directed(frame))
		vhca_count(hca, frame->port, NULL, VHCA_RX_DIRECTED);
	complete_work(receive, qp->ib.recv_cq);
	return 0;
}

static void purge(struct list_head *list, const struct vhca_qp *qp)
{
	struct vhca_work *work, *next;

	list_for_each_entry_safe(work, next, list, node)
		if (work->wc.qp == &qp->ib)
			retire(work);
}

void vhca_purge_qp(struct vhca *hca, struct vhca_qp *qp)
{
	purge(&hca->wire, qp);
	purge(&qp->buffers, qp);
	purge(&to_vhca_cq(qp->ib.send_cq)->done, qp);
	purge(&to_vhca_cq(qp->ib.recv_cq)->done, qp);
}

/* A user QP has no memory regions: its sends are inline, and posted by system call. */
static int gather(const struct ib_qp *qp, const struct ib_send_wr *wr, u8 mad[VHCA_MAD_SIZE])
{
	u32 size = 0;
	int i;

	for (i = 0; i < wr->num_sge; i++) {
		const struct ib_sge *sge = &wr->sg_list[i];

		if (sge->length > VHCA_MAD_SIZE - size)
			return -EMSGSIZE;
		if (!qp->uobject)
			memcpy(mad + size, (const void *)(uintptr_t)sge->addr, sge->length);
		else if (copy_from_user(mad + size, u64_to_user_ptr(sge->addr), sge->length))
			return -EFAULT;
		size += sge->length;
	}
	return size == VHCA_MAD_SIZE ? 0 : -EMSGSIZE;
}

static bool send_is_valid(const struct ib_qp *qp, const struct ib_send_wr *wr)
{
	if (wr->opcode != IB_WR_SEND || wr->num_sge > VHCA_MAX_SEND_SGE)
		return false;
	return !qp->uobject || (qp->qp_type == IB_QPT_UD && wr->send_flags == IB_SEND_INLINE &&
				ud_wr(wr)->remote_qpn == 1);
}

static int enqueue_send(struct vhca *hca, struct vhca_qp *qp, struct vhca_work *send)
{
	u16 failing_lid = READ_ONCE(fail_lid);

	if (qp->state != IB_QPS_RTS)
		return -EINVAL;
	if (qp->sends >= qp->cap.max_send_wr)
		return -ENOMEM;
	qp->sends++;
	send->frame->port = qp->port;
	list_add_tail(&send->node, &hca->wire);

	if (failing_lid && send->frame->remote_lid == failing_lid)
		send->wc.status = IB_WC_LOC_QP_OP_ERR;
	if (hca->silent || send->wc.status)
		complete_send(hca, send, VHCA_TX_DISCARDS);
	return 0;
}

static struct vhca_grh grh_of(const struct rdma_ah_attr *address)
{
	const struct ib_global_route *route = rdma_ah_read_grh(address);
	struct vhca_grh grh = {};

	if (rdma_ah_get_ah_flags(address) & IB_AH_GRH) {
		memcpy(grh.remote_gid, route->dgid.raw, sizeof(grh.remote_gid));
		grh.flow_label = route->flow_label & IB_GRH_FLOWLABEL_MASK;
		grh.traffic_class = route->traffic_class;
		grh.hop_limit = route->hop_limit;
		grh.present = true;
	}
	return grh;
}

static int post_one_send(struct ib_qp *qp, const struct ib_send_wr *wr)
{
	struct vhca *hca = to_vhca(qp->device);
	const struct rdma_ah_attr *address;
	struct vhca_work *send;
	unsigned long flags;
	int err;

	if (!send_is_valid(qp, wr))
		return -EINVAL;
	/* ib_mad posts with a spinlock held. */
	send = kmalloc(struct_size(send, frame, 1), qp->uobject ? GFP_KERNEL : GFP_ATOMIC);
	if (!send)
		return -ENOMEM;
	address = &to_vhca_ah(ud_wr(wr)->ah)->attr;
	send->wc = (struct ib_wc){ .wr_cqe = wr->wr_cqe, .opcode = IB_WC_SEND, .qp = qp };
	*send->frame = (struct vhca_frame){
		.kind = VHCA_WIRE,
		.sl = rdma_ah_get_sl(address) & 0xf,
		.path_bits = rdma_ah_get_path_bits(address) & 0x7f,
		.remote_lid = rdma_ah_get_dlid(address),
		.pkey_index = ud_wr(wr)->pkey_index,
		.local_qp = qp->qp_num,
		.remote_qp = ud_wr(wr)->remote_qpn,
		.grh = grh_of(address),
	};
	err = gather(qp, wr, send->frame->mad);
	if (!err) {
		spin_lock_irqsave(&hca->lock, flags);
		err = enqueue_send(hca, to_vhca_qp(qp), send);
		spin_unlock_irqrestore(&hca->lock, flags);
	}
	if (err)
		kfree(send);
	else
		wake_up(&hca->readable);
	return err;
}

static int post_send(struct ib_qp *qp, const struct ib_send_wr *wr, const struct ib_send_wr **bad)
{
	int err;

	for (; wr; wr = wr->next) {
		err = post_one_send(qp, wr);
		if (err) {
			*bad = wr;
			return err;
		}
	}
	return 0;
}

static int post_one_receive(struct vhca_qp *qp, const struct ib_recv_wr *wr)
{
	struct vhca *hca = to_vhca(qp->ib.device);
	struct vhca_work *receive;
	unsigned long flags;
	bool full;

	if (qp->ib.uobject || wr->num_sge != 1 || wr->sg_list->length < RECEIVE_SIZE)
		return -EINVAL;
	receive = kmalloc(sizeof(*receive), GFP_ATOMIC);
	if (!receive)
		return -ENOMEM;
	receive->wc = (struct ib_wc){ .wr_cqe = wr->wr_cqe, .opcode = IB_WC_RECV, .qp = &qp->ib };
	receive->buffer = (void *)(uintptr_t)wr->sg_list->addr;

	spin_lock_irqsave(&hca->lock, flags);
	full = qp->receives >= qp->cap.max_recv_wr;
	if (!full) {
		qp->receives++;
		list_add_tail(&receive->node, &qp->buffers);
	}
	spin_unlock_irqrestore(&hca->lock, flags);
	if (full) {
		kfree(receive);
		return -ENOMEM;
	}
	wake_up(&hca->writable);
	return 0;
}

static int post_recv(struct ib_qp *qp, const struct ib_recv_wr *wr, const struct ib_recv_wr **bad)
{
	int err;

	for (; wr; wr = wr->next) {
		err = post_one_receive(to_vhca_qp(qp), wr);
		if (err) {
			*bad = wr;
			return err;
		}
	}
	return 0;
}

static int poll_cq(struct ib_cq *queue, int limit, struct ib_wc *wc)
{
	struct vhca *hca = to_vhca(queue->device);
	struct vhca_work *work, *next;
	unsigned long flags;
	int count = 0;

	spin_lock_irqsave(&hca->lock, flags);
	list_for_each_entry_safe(work, next, &to_vhca_cq(queue)->done, node) {
		if (count == limit)
			break;
		wc[count++] = work->wc;
		retire(work);
	}
	spin_unlock_irqrestore(&hca->lock, flags);
	return count;
}

static int req_notify_cq(struct ib_cq *queue, enum ib_cq_notify_flags how)
{
	struct vhca *hca = to_vhca(queue->device);
	struct vhca_cq *cq = to_vhca_cq(queue);
	unsigned long flags;
	bool missed;

	spin_lock_irqsave(&hca->lock, flags);
	cq->armed = true;
	missed = (how & IB_CQ_REPORT_MISSED_EVENTS) && !list_empty(&cq->done);
	spin_unlock_irqrestore(&hca->lock, flags);
	return missed;
}

const struct ib_device_ops vhca_queue_ops = {
	.poll_cq = poll_cq,
	.post_recv = post_recv,
	.post_send = post_send,
	.req_notify_cq = req_notify_cq,
};
