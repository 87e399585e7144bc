// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The join of QPs, cm_ids and sockets, when numbers and addresses have been used again. */
#include "cmd/siwstat/state/join.h"
#include "libcommon/util.h"
#include "unit.h"

#define SERVER_PORT 4420

static const struct device siw0 = { .index = 0, .ifindex = 5 }, siw1 = { .index = 1, .ifindex = 6 };
static const struct owner server = { .pid = 42 };

static struct tuple ends_to(uint16_t peer_port)
{
	struct tuple ends = { 0 };

	endpoint_set(&ends.local, AF_INET, (uint8_t[]){ 192, 0, 2, 1 }, SERVER_PORT);
	endpoint_set(&ends.peer, AF_INET, (uint8_t[]){ 192, 0, 2, 2 }, peer_port);
	return ends;
}

static struct cep *add_cm_id(struct snapshot *snapshot, const struct device *device, uint32_t qpn,
			     struct tuple ends)
{
	struct cep *cep = snapshot_add_cep(snapshot, device);

	cep->has_cm_id = true;
	cep->cm_id = (uint32_t)snapshot->cep_count;
	cep->cm_state = ends.peer.port ? CM_CONNECT : CM_LISTEN;
	cep->qpn = qpn;
	cep->ends = ends;
	cep->family = AF_INET;
	return cep;
}

static struct qp *add_qp(struct snapshot *snapshot, uint32_t qpn, enum qp_state state)
{
	struct qp *qp = snapshot_add_qp(snapshot, &siw0);

	qp->qpn = qpn;
	qp->state = state;
	return qp;
}

static struct tcp_socket live_socket(uint16_t peer_port)
{
	return (struct tcp_socket){ .ends = ends_to(peer_port),
				    .inode = peer_port,
				    .cookie = peer_port,
				    .state = SOCKET_ESTABLISHED,
				    .has_info = true,
				    .has_sent = true,
				    .bytes_received = 24 };
}

static void join_with(struct snapshot *snapshot, struct tcp_socket socket)
{
	struct join join;

	join_start(&join, snapshot);
	join_socket(&join, &socket);
	join_finish(&join, true);
}

static void a_reused_qp_number_goes_to_the_live_cm_id(void **state)
{
	struct snapshot snapshot = { 0 };
	const struct qp *qp = add_qp(&snapshot, 7, QP_RTS);

	(void)state;
	add_cm_id(&snapshot, &siw0, 7, ends_to(1001));
	add_cm_id(&snapshot, &siw0, 7, ends_to(1002));
	add_cm_id(&snapshot, &siw0, 7, ends_to(1003));
	add_cm_id(&snapshot, &siw1, 7, ends_to(1004));
	join_with(&snapshot, live_socket(1002));
	assert_int_equal(qp->cep->ends.peer.port, 1002);
	assert_int_equal(qp->socket->inode, 1002);
	assert_int_equal(snapshot.ceps[0].qpn, 0);
	assert_int_equal(snapshot.ceps[3].qpn, 7);
	snapshot_free(&snapshot);
}

static void a_reused_port_goes_to_the_newer_connection(void **state)
{
	struct snapshot snapshot = { 0 };

	(void)state;
	add_qp(&snapshot, 1, QP_STATE_UNKNOWN);
	add_qp(&snapshot, 2, QP_STATE_UNKNOWN);
	add_cm_id(&snapshot, &siw0, 2, ends_to(1001));
	add_cm_id(&snapshot, &siw0, 1, ends_to(1001));
	join_with(&snapshot, live_socket(1001));
	assert_non_null(snapshot.qps[0].socket);
	assert_null(snapshot.qps[1].socket);
	assert_int_equal(snapshot.ceps[0].state, CEP_CLOSED);
	assert_int_equal(snapshot.ceps[1].state, CEP_RDMA_MODE);
	snapshot_free(&snapshot);
}

static void a_dead_qp_gets_no_strangers_socket(void **state)
{
	(void)state;
	for (int kind = 0; kind < 3; kind++) {
		struct snapshot snapshot = { 0 };
		struct qp *qp = add_qp(&snapshot, 1, kind ? QP_CLOSING : QP_ERROR);
		struct tcp_socket socket = live_socket(1001);

		if (kind == 1) /* the driver says that it has none */
			qp->driver = xcalloc(1, sizeof(*qp->driver));
		if (kind == 2)
			socket.inode = 0;
		add_cm_id(&snapshot, &siw0, 1, ends_to(1001));
		join_with(&snapshot, socket);
		assert_non_null(qp->cep);
		assert_null(qp->socket);
		snapshot_free(&snapshot);
	}
}

static void a_silent_client_belongs_to_the_listener_of_its_netdev(void **state)
{
	struct tcp_socket socket = live_socket(1001);
	struct snapshot snapshot = { 0 };
	struct tuple any = { 0 };

	(void)state;
	endpoint_set(&any.local, AF_INET, &in6addr_any, SERVER_PORT);
	add_cm_id(&snapshot, &siw1, 0, any)->owner = &server;
	add_cm_id(&snapshot, &siw0, 0, any);
	socket.has_sent = false;
	socket.bytes_received = 0;
	socket.ifindex = siw1.ifindex;
	join_with(&snapshot, socket);
	assert_int_equal(snapshot.cep_count, 3);
	assert_ptr_equal(snapshot.ceps[2].device, &siw1);
	assert_int_equal(snapshot.ceps[2].owner->pid, 42);
	assert_int_equal(snapshot.ceps[2].state, CEP_AWAIT_MPAREQ);
	snapshot_free(&snapshot);
}

static void a_device_of_another_namespace_gets_none_of_our_sockets(void **state)
{
	static const struct device far = { .has_link = true };
	struct tcp_socket accepted = live_socket(1001), listening = live_socket(1002);
	struct snapshot snapshot = { 0 };
	struct tuple any = { 0 };

	(void)state;
	endpoint_set(&any.local, AF_INET, &in6addr_any, SERVER_PORT);
	assert_true(join_needs_netdev(add_cm_id(&snapshot, &far, 0, any), false));
	assert_true(join_needs_netdev(add_cm_id(&snapshot, &far, 1, ends_to(1003)), true));
	accepted.has_sent = false;
	listening.ends = any;
	listening.state = SOCKET_LISTEN;
	join_with(&snapshot, accepted);
	join_with(&snapshot, listening);
	assert_int_equal(snapshot.cep_count, 2);
	assert_false(snapshot.ceps[0].has_socket);
	assert_int_equal(snapshot.ceps[1].state, CEP_STATE_UNKNOWN);
	snapshot_free(&snapshot);
}

static void rates_need_the_same_socket_twice(void **state)
{
	struct snapshot before = { 0 }, now = { .time_ns = 2 * NS_PER_S };

	(void)state;
	add_cm_id(&before, &siw0, 1, ends_to(1001))->socket = live_socket(1001);
	add_cm_id(&now, &siw0, 1, ends_to(1001))->socket = live_socket(1001);
	add_cm_id(&now, &siw0, 2, ends_to(1002))->socket = live_socket(1002);
	now.ceps[0].socket.bytes_sent += 3000;
	now.ceps[0].socket.bytes_received += 50;
	join_rates(&now, &before);
	assert_float_equal(now.ceps[0].socket.tx_rate, 1500, 0.001);
	assert_float_equal(now.ceps[0].socket.rx_rate, 25, 0.001);
	assert_false(now.ceps[1].socket.has_rates);
	snapshot_free(&before);
	snapshot_free(&now);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_reused_qp_number_goes_to_the_live_cm_id),
		cmocka_unit_test(a_reused_port_goes_to_the_newer_connection),
		cmocka_unit_test(a_dead_qp_gets_no_strangers_socket),
		cmocka_unit_test(a_silent_client_belongs_to_the_listener_of_its_netdev),
		cmocka_unit_test(a_device_of_another_namespace_gets_none_of_our_sockets),
		cmocka_unit_test(rates_need_the_same_socket_twice),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
