// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Lists TCP sockets and their health through sock_diag. */
#include "sockets.h"

#include <errno.h>
#include <linux/inet_diag.h>
#include <linux/sock_diag.h>
#include <linux/tcp.h>
#include <sys/param.h>

#include "libcommon/util.h"

struct visitor {
	socket_fn *fn;
	void *ctx;
};

/* Netlink aligns tcp_info to four bytes only. */
struct __attribute__((packed)) info_attr {
	struct nlattr header;
	struct tcp_info info;
};

static void read_info(struct tcp_socket *socket, const struct info_attr *attr)
{
	/* It grows with each kernel. Any that has siw has all that we read. */
	if (attr->header.nla_len < offsetof(struct info_attr, info.tcpi_bytes_retrans))
		return;
	socket->has_info = true;
	socket->rtt_us = attr->info.tcpi_rtt;
	socket->retransmits = attr->info.tcpi_total_retrans;
	socket->unacked = attr->info.tcpi_unacked;
	socket->cwnd = attr->info.tcpi_snd_cwnd;
	socket->mss = attr->info.tcpi_snd_mss;
	socket->idle_ms = MIN(attr->info.tcpi_last_data_sent, attr->info.tcpi_last_data_recv);
	socket->bytes_sent = attr->info.tcpi_bytes_acked;
	socket->bytes_received = attr->info.tcpi_bytes_received;
	socket->has_sent = attr->info.tcpi_bytes_sent || attr->info.tcpi_notsent_bytes;
}

static int take_socket(const struct nlmsghdr *reply, void *ctx)
{
	const struct inet_diag_msg *message = NLMSG_DATA(reply);
	const struct inet_diag_sockid *id = &message->id;
	const char *pos = (const char *)(message + 1),
		   *end = (const char *)reply + reply->nlmsg_len;
	const struct visitor *visitor = ctx;
	struct tcp_socket socket;
	const struct nlattr *attr;

	if (pos > end)
		return -EBADMSG;
	socket = (struct tcp_socket){
		.ifindex = id->idiag_if,
		.inode = message->idiag_inode,
		.cookie = (uint64_t)id->idiag_cookie[1] << 32 | id->idiag_cookie[0],
		.state = message->idiag_state,
		.recv_queue = message->idiag_rqueue,
		.send_queue = message->idiag_wqueue,
	};
	endpoint_set(&socket.ends.local, message->idiag_family, id->idiag_src,
		     be16toh(id->idiag_sport));
	if (id->idiag_dport)
		endpoint_set(&socket.ends.peer, message->idiag_family, id->idiag_dst,
			     be16toh(id->idiag_dport));
	while ((attr = netlink_next_attr(&pos, end)))
		if (attr->nla_type == INET_DIAG_INFO && socket.state != SOCKET_LISTEN)
			read_info(&socket, (const struct info_attr *)attr);
	visitor->fn(&socket, visitor->ctx);
	return 0;
}

int sockets_list(struct netlink *nl, sa_family_t family, socket_fn *fn, void *ctx)
{
	struct inet_diag_req_v2 *request = mnl_nlmsg_put_extra_header(
		netlink_request(nl, SOCK_DIAG_BY_FAMILY), sizeof(*request));

	request->sdiag_family = (uint8_t)family;
	request->sdiag_protocol = IPPROTO_TCP;
	request->idiag_ext = 1 << (INET_DIAG_INFO - 1);
	request->idiag_states = ((2U << SOCKET_CLOSING) - 1) & ~(1U << SOCKET_TIME_WAIT);
	return netlink_transact(nl, NLM_F_DUMP, take_socket, &(struct visitor){ fn, ctx });
}
