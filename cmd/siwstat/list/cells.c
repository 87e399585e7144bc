// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Groups of columns that several listings have: the owner, and the TCP connection. */
#include "cells.h"

void fill_owner(struct row *row, size_t first, const struct owner *owner)
{
	const char *name = owner->name[0] ? owner->name : NULL;
	struct value *cell = &row->cells[first];

	if (name && owner->is_kernel && row->is_for_people) {
		snprintf(row->comm, sizeof(row->comm), "[%s]", name);
		name = row->comm;
	}
	*cell++ = value_if(owner->pid, value_uint((uint64_t)owner->pid));
	*cell++ = value_if(owner->tid, value_uint((uint64_t)owner->tid));
	*cell++ = value_text(name);
	*cell = value_if(name || owner->tid, value_bool(owner->is_kernel));
}

void fill_ends(struct row *row, size_t first, const struct cep *cep)
{
	struct value *cell = &row->cells[first];

	if (cep && cep->family)
		cell[0] = value_plain(row->local, endpoint_format(&cep->ends.local, row->local));
	if (cep && cep->ends.peer.port)
		cell[1] = value_plain(row->peer, endpoint_format(&cep->ends.peer, row->peer));
}

void fill_tcp(struct row *row, size_t first, const struct tcp_socket *socket)
{
	struct value *cell = &row->cells[first];

	if (!socket)
		return;
	*cell++ = value_uint(socket->inode);
	*cell++ = value_text(tcp_state_name(socket->state));
	/* TCP gives 0 until it has a sample. */
	*cell++ = value_if(socket->rtt_us, value_uint(socket->rtt_us));
	*cell++ = value_if(socket->has_info,
			   value_toned(socket->retransmits ? TONE_WARNING : TONE_PLAIN,
				       value_uint(socket->retransmits)));
	*cell++ = value_uint(socket->recv_queue);
	*cell++ = value_uint(socket->send_queue);
	if (!socket->has_info)
		return;
	*cell++ = value_uint(socket->unacked);
	*cell++ = value_uint(socket->cwnd);
	*cell++ = value_uint(socket->mss);
	*cell++ = value_uint(socket->idle_ms);
	*cell++ = value_in(UNIT_BYTES, value_uint(socket->bytes_sent));
	*cell++ = value_in(UNIT_BYTES, value_uint(socket->bytes_received));
	if (!socket->has_rates)
		return;
	*cell++ = value_in(UNIT_BYTES_PER_SECOND, value_real(socket->tx_rate));
	*cell = value_in(UNIT_BYTES_PER_SECOND, value_real(socket->rx_rate));
}
