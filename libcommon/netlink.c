// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
// One request at a time on a netlink socket of any family.
#include "libcommon/netlink.h"

#include <errno.h>
#include <stdalign.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

struct netlink {
	struct mnl_socket *socket;
	uint32_t seq;
	alignas(struct nlmsghdr) char request[8192];
	/* The kernel fills dump pages up to the reader's buffer size, and at most this much. */
	alignas(struct nlmsghdr) char reply[32768];
};

int netlink_open(struct netlink **nl, int family)
{
	struct netlink *self = malloc(sizeof(*self));

	if (!self)
		return -ENOMEM;
	self->seq = 0;
	self->socket = mnl_socket_open2(family, SOCK_CLOEXEC);
	if (!self->socket || mnl_socket_bind(self->socket, 0, MNL_SOCKET_AUTOPID) < 0) {
		int err = -errno;

		netlink_close(self);
		return err;
	}
	*nl = self;
	return 0;
}

void netlink_close(struct netlink *nl)
{
	if (nl && nl->socket)
		mnl_socket_close(nl->socket);
	free(nl);
}

struct nlmsghdr *netlink_request(struct netlink *nl, uint16_t type)
{
	struct nlmsghdr *request = mnl_nlmsg_put_header(nl->request);

	request->nlmsg_type = type;
	request->nlmsg_seq = ++nl->seq;
	return request;
}

/* Both NLMSG_ERROR and NLMSG_DONE start with an errno; mnl_cb_run() would drop the latter's. */
static int final_status(const struct nlmsghdr *reply)
{
	int status = 0;

	if (mnl_nlmsg_get_payload_len(reply) >= sizeof(status))
		memcpy(&status, mnl_nlmsg_get_payload(reply), sizeof(status));
	return status < 0 ? status : 0;
}

int netlink_transact(struct netlink *nl, uint16_t flags, netlink_reply_fn *fn, void *ctx)
{
	struct nlmsghdr *request = (struct nlmsghdr *)nl->request;
	int err = 0;

	request->nlmsg_flags = NLM_F_REQUEST | flags;
	if (mnl_socket_sendto(nl->socket, request, request->nlmsg_len) < 0)
		return -errno;

	while (true) {
		const struct nlmsghdr *reply = (const struct nlmsghdr *)nl->reply;
		int left = (int)mnl_socket_recvfrom(nl->socket, nl->reply, sizeof(nl->reply));

		if (left < 0 && errno != EINTR)
			return -errno;
		for (; mnl_nlmsg_ok(reply, left); reply = mnl_nlmsg_next(reply, &left)) {
			if (reply->nlmsg_seq != nl->seq)
				continue;
			if (!err && reply->nlmsg_flags & NLM_F_DUMP_INTR)
				err = -EAGAIN;
			if (reply->nlmsg_type == NLMSG_ERROR || reply->nlmsg_type == NLMSG_DONE)
				return err ? err : final_status(reply);
			if (!err && fn && reply->nlmsg_type >= NLMSG_MIN_TYPE)
				err = fn(reply, ctx);
		}
	}
}
