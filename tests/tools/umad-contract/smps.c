// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The host's end of directed routes, and IsSM. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "client.h"

enum {
	PERMISSIVE = 0xffff,
	NODE_INFO_PORT_GUID = 20,
	PORT_INFO_CAPABILITIES_LOW = 23,
	IS_SM = 0x02,
	NO_SUCH_PORT = 254,
};

static uint32_t add_smp_agent(int port, uint64_t methods)
{
	return add_agent(port, UMAD_CLASS_SUBN_DIRECTED_ROUTE, methods, 0);
}

static void make_smp(struct message *smp, uint16_t attribute, const uint8_t *path, uint8_t hops)
{
	make_request(smp, PERMISSIVE, UMAD_CLASS_SUBN_DIRECTED_ROUTE, UMAD_METHOD_GET, attribute);
	umad_set_addr(smp, PERMISSIVE, 0, 0, 0);
	smp->smp.attr_id = htobe16(attribute);
	smp->smp.dr_slid = smp->smp.dr_dlid = htobe16(PERMISSIVE);
	smp->smp.hop_cnt = hops;
	if (hops)
		memcpy(smp->smp.initial_path + 1, path, hops);
}

static void ask(int port, uint32_t agent, struct message *smp)
{
	post(port, agent, smp, PATIENT_MS, 0);
	take(port, smp);
	assert_int_equal(smp->status, 0);
	assert_int_equal(smp->length, MAD_BYTES);
	assert_int_equal(be16toh(smp->smp.status), UMAD_SMP_DIRECTION);
	assert_int_equal(be16toh(smp->address.lid), PERMISSIVE);
	assert_int_equal(smp->address.qpn, 0);
}

static void an_empty_route_asks_this_port(void **state)
{
	const struct ports *ports = *state;
	struct message smp;

	make_smp(&smp, UMAD_SM_ATTR_NODE_INFO, NULL, 0);
	ask(ports->client, add_smp_agent(ports->client, 0), &smp);
	assert_memory_equal(smp.smp.data + NODE_INFO_PORT_GUID, &ports->guid, sizeof(ports->guid));
}

static void a_route_out_and_back_asks_this_port(void **state)
{
	const struct ports *ports = *state;
	uint32_t agent = add_smp_agent(ports->client, 0);
	uint8_t path[2] = { ports->number };
	struct message smp;

	make_smp(&smp, UMAD_SM_ATTR_NODE_INFO, path, 1);
	ask(ports->client, agent, &smp);
	assert_int_equal(smp.smp.hop_ptr, 0);
	path[1] = smp.smp.return_path[1];

	make_smp(&smp, UMAD_SM_ATTR_NODE_INFO, path, 2);
	smp.hdr.tid = htobe64(2);
	ask(ports->client, agent, &smp);
	assert_memory_equal(smp.smp.data + NODE_INFO_PORT_GUID, &ports->guid, sizeof(ports->guid));
}

static void a_route_that_cannot_start_is_refused(void **state)
{
	const struct ports *ports = *state;
	int agent = (int)add_smp_agent(ports->client, 0);
	struct message smp;

	make_smp(&smp, UMAD_SM_ATTR_NODE_INFO, (uint8_t[]){ ports->number + 1 }, 1);
	assert_int_equal(umad_send(ports->client, agent, &smp, MAD_BYTES, BRIEF_MS, 0), -EIO);
	smp.smp.initial_path[1] = ports->number;
	smp.smp.hop_cnt = UMAD_SMP_MAX_HOPS;
	assert_int_equal(umad_send(ports->client, agent, &smp, MAD_BYTES, BRIEF_MS, 0), -EIO);
}

static void a_route_that_breaks_further_on_times_out(void **state)
{
	const struct ports *ports = *state;
	struct message smp;

	make_smp(&smp, UMAD_SM_ATTR_NODE_INFO, (uint8_t[]){ ports->number, NO_SUCH_PORT }, 2);
	post(ports->client, add_smp_agent(ports->client, 0), &smp, BRIEF_MS, 0);
	expect_timeout(ports->client, UMAD_SM_ATTR_NODE_INFO);
}

static void sm_info_goes_to_the_program_that_serves_it(void **state)
{
	const struct ports *ports = *state;
	uint32_t agent = add_smp_agent(ports->client, 0);
	struct message smp;

	add_smp_agent(ports->server, METHOD(UMAD_METHOD_GET));
	make_smp(&smp, UMAD_SM_ATTR_NODE_INFO, NULL, 0);
	ask(ports->client, agent, &smp);
	make_smp(&smp, UMAD_SM_ATTR_SM_INFO, NULL, 0);
	post(ports->client, agent, &smp, 0, 0);
	take(ports->server, &smp);
	assert_int_equal(be16toh(smp.smp.attr_id), UMAD_SM_ATTR_SM_INFO);
}

/* The preload library hears of an open or a close a moment after it. */
static void expect_is_sm(int port, uint32_t agent, uint8_t wanted)
{
	struct message smp;

	for (int waited = 0; waited < PATIENT_MS; waited += BRIEF_MS) {
		make_smp(&smp, UMAD_SM_ATTR_PORT_INFO, NULL, 0);
		smp.hdr.tid = htobe64((uint64_t)waited << 2 | wanted);
		ask(port, agent, &smp);
		if ((smp.smp.data[PORT_INFO_CAPABILITIES_LOW] & IS_SM) == wanted)
			return;
		usleep(BRIEF_MS * 1000);
	}
	fail_msg("IsSM did not become %u", wanted);
}

static void is_sm_is_set_while_the_issm_file_is_open(void **state)
{
	const struct ports *ports = *state;
	uint32_t agent = add_smp_agent(ports->client, 0);
	char path[PATH_MAX];
	int issm;

	assert_int_equal(umad_get_issm_path(NULL, 0, path, sizeof(path)), 0);
	issm = open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC);
	assert_true(issm >= 0);
	expect_is_sm(ports->client, agent, IS_SM);
	close(issm);
	expect_is_sm(ports->client, agent, 0);
}

static void an_empty_route_is_answered_even_with_no_timeout(void **state)
{
	const struct ports *ports = *state;
	struct message smp;

	make_smp(&smp, UMAD_SM_ATTR_NODE_INFO, NULL, 0);
	post(ports->client, add_smp_agent(ports->client, 0), &smp, 0, 0);
	take(ports->client, &smp);
	assert_int_equal(smp.hdr.method, UMAD_METHOD_GET_RESP);
}

int test_smps(void)
{
	const struct CMUnitTest tests[] = {
		ON_PORTS(an_empty_route_asks_this_port),
		ON_PORTS(a_route_out_and_back_asks_this_port),
		ON_PORTS(a_route_that_cannot_start_is_refused),
		ON_PORTS(a_route_that_breaks_further_on_times_out),
		ON_PORTS(sm_info_goes_to_the_program_that_serves_it),
		ON_PORTS(is_sm_is_set_while_the_issm_file_is_open),
		ON_PORTS(an_empty_route_is_answered_even_with_no_timeout),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
