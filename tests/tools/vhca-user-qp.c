// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Holds user QPs on port 1 of a virtual HCA, for counter sets to be bound to. libibverbs has no
 * provider for the device, so this writes the uverbs commands itself.
 *
 * usage: vhca-user-qp /dev/infiniband/uverbsN LID ud|uc|rc...
 *
 * Prints each QP's number on a line and waits. SIGUSR1 makes every UD QP send one MAD to LID,
 * after which it prints "sent". SIGTERM ends it.
 */
#include <err.h>
#include <fcntl.h>
#include <infiniband/umad_types.h>
#include <infiniband/verbs.h>
#include <rdma/ib_user_verbs.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
	PORT = 1,
	MAX_QPS = 64,
	SEND_DEPTH = 64
};

struct context {
	int fd;
	uint32_t pd, cq, ah;
};

/* A request that has a response starts with the response's address. */
static void command(int fd, uint32_t code, const void *request, size_t size, size_t response_size)
{
	struct {
		struct ib_uverbs_cmd_hdr header;
		uint8_t body[256];
	} message = { .header = { code, (sizeof(message.header) + size) / 4, response_size / 4 } };

	memcpy(message.body, request, size);
	if (write(fd, &message, sizeof(message.header) + size) < 0)
		err(EXIT_FAILURE, "uverbs command %u", code);
}

static struct context open_context(const char *path, uint16_t lid)
{
	struct ib_uverbs_get_context_resp context;
	struct ib_uverbs_alloc_pd_resp pd;
	struct ib_uverbs_create_cq_resp cq;
	struct ib_uverbs_create_ah_resp ah;
	struct ib_uverbs_get_context get = { .response = (uintptr_t)&context };
	struct ib_uverbs_alloc_pd alloc = { .response = (uintptr_t)&pd };
	struct ib_uverbs_create_cq create_cq = {
		.response = (uintptr_t)&cq,
		.cqe = 1,
		.comp_channel = -1,
	};
	struct ib_uverbs_create_ah create_ah = {
		.response = (uintptr_t)&ah,
		.attr = { .dlid = lid, .port_num = PORT },
	};
	int fd = open(path, O_RDWR | O_CLOEXEC);

	if (fd < 0)
		err(EXIT_FAILURE, "%s", path);
	command(fd, IB_USER_VERBS_CMD_GET_CONTEXT, &get, sizeof(get), sizeof(context));
	command(fd, IB_USER_VERBS_CMD_ALLOC_PD, &alloc, sizeof(alloc), sizeof(pd));
	command(fd, IB_USER_VERBS_CMD_CREATE_CQ, &create_cq, sizeof(create_cq), sizeof(cq));
	create_ah.pd_handle = pd.pd_handle;
	command(fd, IB_USER_VERBS_CMD_CREATE_AH, &create_ah, sizeof(create_ah), sizeof(ah));
	return (struct context){ fd, pd.pd_handle, cq.cq_handle, ah.ah_handle };
}

static void move_qp(const struct context *context, uint32_t qp, enum ibv_qp_state state,
		    uint32_t mask)
{
	struct ib_uverbs_modify_qp modify = {
		.qp_handle = qp,
		.attr_mask = IBV_QP_STATE | mask,
		.qp_state = state,
		.port_num = PORT,
	};

	command(context->fd, IB_USER_VERBS_CMD_MODIFY_QP, &modify, sizeof(modify), 0);
}

/* The move to INIT names the port, and that is when auto mode binds the QP. */
static uint32_t make_qp(const struct context *context, enum ibv_qp_type type)
{
	const uint32_t init = IBV_QP_PORT | IBV_QP_PKEY_INDEX;
	struct ib_uverbs_create_qp_resp qp;
	struct ib_uverbs_create_qp create = {
		.response = (uintptr_t)&qp,
		.pd_handle = context->pd,
		.send_cq_handle = context->cq,
		.recv_cq_handle = context->cq,
		.max_send_wr = SEND_DEPTH,
		.max_send_sge = 1,
		.qp_type = type,
	};

	command(context->fd, IB_USER_VERBS_CMD_CREATE_QP, &create, sizeof(create), sizeof(qp));
	if (type == IBV_QPT_UD) {
		move_qp(context, qp.qp_handle, IBV_QPS_INIT, init | IBV_QP_QKEY);
		move_qp(context, qp.qp_handle, IBV_QPS_RTR, 0);
		move_qp(context, qp.qp_handle, IBV_QPS_RTS, IBV_QP_SQ_PSN);
	} else {
		move_qp(context, qp.qp_handle, IBV_QPS_INIT, init | IBV_QP_ACCESS_FLAGS);
	}
	printf("%u\n", qp.qpn);
	return qp.qp_handle;
}

/* A vendor-class Send, which nobody answers. */
static void send_mad(const struct context *context, uint32_t qp)
{
	const struct umad_packet mad = { .mad_hdr = { .base_version = UMAD_BASE_VERSION,
						      .mgmt_class = UMAD_CLASS_VENDOR_RANGE1_END,
						      .class_version = 1,
						      .method = UMAD_METHOD_SEND } };
	struct ib_uverbs_post_send_resp response;
	const struct ib_uverbs_post_send post = {
		.response = (uintptr_t)&response,
		.qp_handle = qp,
		.wr_count = 1,
		.sge_count = 1,
		.wqe_size = sizeof(struct ib_uverbs_send_wr),
	};
	const struct ib_uverbs_send_wr wr = {
		.num_sge = 1,
		.opcode = IB_UVERBS_WR_SEND,
		.send_flags = IBV_SEND_INLINE,
		.wr.ud = { .ah = context->ah, .remote_qpn = 1, .remote_qkey = UMAD_QKEY },
	};
	const struct ib_uverbs_sge sge = { .addr = (uintptr_t)&mad, .length = sizeof(mad) };
	uint8_t request[sizeof(post) + sizeof(wr) + sizeof(sge)];

	memcpy(request, &post, sizeof(post));
	memcpy(request + sizeof(post), &wr, sizeof(wr));
	memcpy(request + sizeof(post) + sizeof(wr), &sge, sizeof(sge));
	command(context->fd, IB_USER_VERBS_CMD_POST_SEND, request, sizeof(request),
		sizeof(response));
}

static enum ibv_qp_type parse_type(const char *name)
{
	if (!strcmp(name, "ud"))
		return IBV_QPT_UD;
	if (!strcmp(name, "uc"))
		return IBV_QPT_UC;
	if (!strcmp(name, "rc"))
		return IBV_QPT_RC;
	errx(2, "%s: not ud, uc or rc", name);
}

int main(int argc, char **argv)
{
	uint32_t senders[MAX_QPS];
	size_t sender_count = 0;
	struct context context;
	sigset_t signals;

	if (argc < 4 || argc > 3 + MAX_QPS)
		errx(2, "usage: vhca-user-qp /dev/infiniband/uverbsN LID ud|uc|rc...");
	sigemptyset(&signals);
	sigaddset(&signals, SIGUSR1);
	sigaddset(&signals, SIGTERM);
	sigprocmask(SIG_BLOCK, &signals, NULL);

	context = open_context(argv[1], strtoul(argv[2], NULL, 0));
	for (int i = 3; i < argc; i++) {
		enum ibv_qp_type type = parse_type(argv[i]);
		uint32_t qp = make_qp(&context, type);

		if (type == IBV_QPT_UD)
			senders[sender_count++] = qp;
	}
	while (!fflush(stdout) && sigwaitinfo(&signals, NULL) == SIGUSR1) {
		for (size_t i = 0; i < sender_count; i++)
			send_mad(&context, senders[i]);
		puts("sent");
	}
	return EXIT_SUCCESS;
}
