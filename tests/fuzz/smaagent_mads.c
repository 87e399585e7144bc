// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* MADs that a program sends: through the SMI to any SMA or PMA, or round to its own RMPP agents. */
// Seeds: tests/data/smaagent/*.mads
#include "cmd/smaagent/preload/mad_port.h"
#include "tests/unit/smaagent.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* The input is a row of these, each followed by a MAD. */
struct record {
	uint8_t agent;
	uint8_t lid; /* 0 for the permissive one */
	uint8_t pkey_index;
	uint8_t flags;
};

enum {
	WITH_TIMEOUT = 1,
	WITH_GRH = 2,
	LONG_MESSAGE = 4,
	LONG_BYTES = 1000
};

static void add_agents(struct mad_port *port)
{
	static const struct umad_reg_attr agents[] = {
		{ .mgmt_class = 0 },
		{ UMAD_CLASS_SUBN_ADM, 2, .method_mask = { UINT64_MAX }, .rmpp_version = 1 },
		{ UMAD_CLASS_VENDOR_RANGE2_START, 1, .method_mask = { UINT64_MAX }, .oui = 1,
		  .rmpp_version = 1 },
		{ UMAD_CLASS_SUBN_LID_ROUTED, 1, .method_mask = { UINT64_MAX } },
	};

	for (size_t i = 0; i < ARRAY_SIZE(agents); i++)
		if (mad_port_register(port, &agents[i]) < 0)
			abort();
}

static void send_record(struct mad_port *port, struct record record, const uint8_t *mad)
{
	size_t length = record.flags & LONG_MESSAGE ? LONG_BYTES : MAD_SIZE;
	struct ib_user_mad *umad = xcalloc(1, sizeof(*umad) + length);

	memcpy(umad->data, mad, MAD_SIZE);
	umad->agent_id = record.agent % 5;
	umad->timeout_ms = record.flags & WITH_TIMEOUT ? 60000 : 0;
	umad->addr.lid = htobe16(record.lid ? record.lid : PERMISSIVE_LID);
	umad->addr.qpn = htobe32(!class_is_smp(((struct umad_hdr *)umad->data)->mgmt_class));
	umad->addr.pkey_index = record.pkey_index;
	umad->addr.grh_present = !!(record.flags & WITH_GRH);
	mad_port_send(port, umad, length);
	mad_port_advance(port);
	free(umad);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const size_t step = sizeof(struct record) + MAD_SIZE;
	struct instance instance;
	struct mad_port *port;

	make_fabric(&instance, 8, 8, true);
	if (mad_port_open(instance.fabric, instance.fabric->header->home_port, &port))
		abort();
	/* Holding the lock throughout keeps the port's worker thread out of it. */
	fabric_lock(instance.fabric);
	add_agents(port);
	for (; size >= step; data += step, size -= step)
		send_record(port, (struct record){ data[0], data[1], data[2], data[3] },
			    data + sizeof(struct record));
	fabric_unlock(instance.fabric);
	mad_port_close(port);
	instance_destroy(&instance);
	return 0;
}
