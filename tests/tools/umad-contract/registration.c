// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Which agents may be registered, and which of them a MAD then goes to. */
#include <errno.h>
#include <infiniband/umad_cm.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "client.h"

static int try_register(int port, struct umad_reg_attr attr)
{
	uint32_t agent;

	return umad_register2(port, &attr, &agent);
}

static int try_serving_get(int port)
{
	return try_register(port,
			    (struct umad_reg_attr){ .mgmt_class = PLAIN_CLASS,
						    .mgmt_class_version = 1,
						    .method_mask = { METHOD(UMAD_METHOD_GET) } });
}

static void a_method_has_one_owner_on_a_port(void **state)
{
	const struct ports *ports = *state;
	long methods[16 / sizeof(long)] = { METHOD(UMAD_METHOD_GET) };
	uint32_t owner = add_agent(ports->server, PLAIN_CLASS, METHOD(UMAD_METHOD_GET), 0);

	assert_int_equal(try_serving_get(ports->server), EINVAL);
	assert_int_equal(try_serving_get(ports->client), EINVAL);
	assert_int_equal(umad_register(ports->client, PLAIN_CLASS, 1, 0, methods), -EPERM);
	assert_int_equal(umad_unregister(ports->server, (int)owner), 0);
	assert_int_equal(try_serving_get(ports->client), 0);
}

static void closing_a_port_frees_its_methods(void **state)
{
	const struct ports *ports = *state;
	int port = umad_open_port(NULL, 0);

	assert_int_equal(try_serving_get(port), 0);
	assert_int_equal(umad_close_port(port), 0);
	assert_int_equal(try_serving_get(ports->server), 0);
}

static void a_killed_program_frees_its_methods(void **state)
{
	const struct ports *ports = *state;
	pid_t child = fork();
	int status;

	if (!child)
		_exit(try_serving_get(umad_open_port(NULL, 0)) || raise(SIGKILL));
	assert_int_equal(waitpid(child, &status, 0), child);
	assert_true(WIFSIGNALED(status));
	assert_int_equal(try_serving_get(ports->server), 0);
}

static void a_port_holds_32_agents_and_reuses_the_lowest_number(void **state)
{
	const struct ports *ports = *state;

	for (uint32_t i = 0; i < UMAD_CA_MAX_AGENTS; i++)
		assert_int_equal(add_agent(ports->client, PLAIN_CLASS, 0, 0), i);
	assert_int_equal(try_serving_get(ports->client), ENOMEM);
	assert_int_equal(umad_unregister(ports->client, 7), 0);
	assert_int_equal(add_agent(ports->client, PLAIN_CLASS, 0, 0), 7);
}

static void senseless_registrations_are_refused(void **state)
{
	static const struct umad_reg_attr refused[] = {
		{ .mgmt_class = PLAIN_CLASS, .mgmt_class_version = 1, .flags = 1 << 8 },
		{ .mgmt_class = 0x50, .mgmt_class_version = 1 },
		{ .mgmt_class = PLAIN_CLASS, .mgmt_class_version = 0x83 },
		{ .mgmt_class = PLAIN_CLASS, .mgmt_class_version = 1, .rmpp_version = 1 },
		{ .mgmt_class = RMPP_CLASS,
		  .mgmt_class_version = 1,
		  .oui = OUI,
		  .rmpp_version = 2 },
		{ .mgmt_class = RMPP_CLASS, .mgmt_class_version = 1, .oui = 0 },
		{ .mgmt_class = RMPP_CLASS, .mgmt_class_version = 1, .oui = 1 << 24 | OUI },
	};
	const struct ports *ports = *state;

	for (size_t i = 0; i < sizeof(refused) / sizeof(refused[0]); i++)
		if (try_register(ports->client, refused[i]) != EINVAL)
			fail_msg("registration %zu was not refused with EINVAL", i);
}

static void an_unregistered_agent_can_do_nothing(void **state)
{
	const struct ports *ports = *state;
	int agent = (int)add_agent(ports->client, PLAIN_CLASS, 0, 0);
	struct message request;

	assert_int_equal(umad_unregister(ports->client, agent), 0);
	assert_true(umad_unregister(ports->client, agent) < 0);
	make_request(&request, ports->lid, PLAIN_CLASS, UMAD_METHOD_SEND, 1);
	assert_int_equal(umad_send(ports->client, agent, &request, MAD_BYTES, 0, 0), -EIO);
}

static void requests_are_dispatched_by_method_version_and_oui(void **state)
{
	static const struct {
		uint8_t method, version;
		uint32_t oui;
	} servers[] = {
		{ UMAD_METHOD_GET, 1, OUI },
		{ UMAD_METHOD_SET, 1, OUI },
		{ UMAD_METHOD_GET, 2, OUI },
		{ UMAD_METHOD_GET, 1, OUI + 1 },
	};
	const uint32_t count = sizeof(servers) / sizeof(servers[0]);
	const struct ports *ports = *state;
	uint32_t client = add_agent(ports->client, RMPP_CLASS, 0, 0);
	struct message request;

	for (uint32_t i = 0; i < count; i++) {
		struct umad_reg_attr attr = { .mgmt_class = RMPP_CLASS,
					      .mgmt_class_version = servers[i].version,
					      .method_mask = { METHOD(servers[i].method) },
					      .oui = servers[i].oui };

		assert_int_equal(try_register(ports->server, attr), 0);
	}
	for (uint32_t i = 0; i < count; i++) {
		make_request(&request, ports->lid, RMPP_CLASS, servers[i].method, i);
		request.hdr.class_version = servers[i].version;
		request.vendor.oui[2] = (uint8_t)servers[i].oui;
		post(ports->client, client, &request, 0, 0);
		take(ports->server, &request);
		assert_int_equal(request.agent, i);
	}
}

static void a_get_that_nobody_serves_is_answered_as_unsupported(void **state)
{
	const struct ports *ports = *state;
	struct message mad;

	make_request(&mad, ports->lid, PLAIN_CLASS, UMAD_METHOD_GET, 1);
	post(ports->client, add_agent(ports->client, PLAIN_CLASS, 0, 0), &mad, PATIENT_MS, 0);
	take(ports->client, &mad);
	assert_int_equal(mad.status, 0);
	assert_int_equal(mad.hdr.method, UMAD_METHOD_GET_RESP);
	assert_int_equal(be16toh(mad.hdr.status), UMAD_STATUS_ATTR_NOT_SUPPORTED);
}

static void a_request_names_its_sender(void **state)
{
	const struct ports *ports = *state;
	ib_mad_addr_t route = { .hop_limit = 5, .traffic_class = 6, .flow_label = 7 };
	struct message request;

	add_agent(ports->server, PLAIN_CLASS, METHOD(UMAD_METHOD_SEND), 0);
	make_request(&request, ports->lid, PLAIN_CLASS, UMAD_METHOD_SEND, 1);
	request.address.sl = 3;
	route.ib_gid.global.subnet_prefix = ports->gid_prefix;
	route.ib_gid.global.interface_id = ports->guid;
	umad_set_grh(&request, &route);
	post(ports->client, add_agent(ports->client, PLAIN_CLASS, 0, 0), &request, 0, 0);

	take(ports->server, &request);
	assert_int_equal(request.length, MAD_BYTES);
	assert_int_equal(be16toh(request.address.lid), ports->lid);
	assert_int_equal(be32toh(request.address.qpn), 1);
	assert_int_equal(request.address.sl, 3);
	assert_true(request.address.grh_present);
	assert_memory_equal(request.address.gid, route.gid, sizeof(route.gid));
	assert_int_equal(request.address.hop_limit, UINT8_MAX);
	assert_int_equal(request.address.traffic_class, 6);
	assert_int_equal(be32toh(request.address.flow_label), 7);
}

static void a_short_mad_is_padded_and_a_bare_header_refused(void **state)
{
	const struct ports *ports = *state;
	const uint8_t zeros[MAD_BYTES - 100] = {};
	int agent = (int)add_agent(ports->client, PLAIN_CLASS, 0, 0);
	struct message mad;

	add_agent(ports->server, PLAIN_CLASS, METHOD(UMAD_METHOD_SEND), 0);
	make_request(&mad, ports->lid, PLAIN_CLASS, UMAD_METHOD_SEND, 1);
	mad.bytes[99] = mad.bytes[100] = 0xaa;
	assert_int_equal(umad_send(ports->client, agent, &mad, sizeof(mad.hdr), 0, 0), -EIO);
	assert_int_equal(umad_send(ports->client, agent, &mad, 100, 0, 0), 0);
	take(ports->server, &mad);
	assert_int_equal(mad.length, MAD_BYTES);
	assert_int_equal(mad.bytes[99], 0xaa);
	assert_memory_equal(mad.bytes + 100, zeros, sizeof(zeros));
}

static void a_cm_message_is_dropped_unless_it_is_a_send(void **state)
{
	const struct ports *ports = *state;
	struct message request;

	make_request(&request, ports->lid, UMAD_CLASS_CM, UMAD_METHOD_GET, 1);
	request.hdr.attr_id = htobe16(UMAD_CM_ATTR_REQ);
	post(ports->client, add_agent(ports->client, UMAD_CLASS_CM, 0, 0), &request, BRIEF_MS, 0);
	expect_timeout(ports->client, 1);
}

int test_registration(void)
{
	const struct CMUnitTest tests[] = {
		ON_PORTS(a_method_has_one_owner_on_a_port),
		ON_PORTS(closing_a_port_frees_its_methods),
		ON_PORTS(a_killed_program_frees_its_methods),
		ON_PORTS(a_port_holds_32_agents_and_reuses_the_lowest_number),
		ON_PORTS(senseless_registrations_are_refused),
		ON_PORTS(an_unregistered_agent_can_do_nothing),
		ON_PORTS(requests_are_dispatched_by_method_version_and_oui),
		ON_PORTS(a_get_that_nobody_serves_is_answered_as_unsupported),
		ON_PORTS(a_request_names_its_sender),
		ON_PORTS(a_short_mad_is_padded_and_a_bare_header_refused),
		ON_PORTS(a_cm_message_is_dropped_unless_it_is_a_send),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
