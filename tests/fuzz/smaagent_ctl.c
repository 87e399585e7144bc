// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Scripts for `smaagent ctl`. Whatever they do, both ends of each link must agree afterwards. */
// Seeds: tests/data/smaagent/*.ctl
#include "cmd/smaagent/ctl/ctl.h"
#include "tests/unit/smaagent.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check_links(const struct fabric *fabric)
{
	for (uint32_t i = 0; i < fabric->header->size.ports; i++) {
		const struct port *port = &fabric->ports[i], *peer = port_peer(fabric, port);
		bool down = port->info.state == PORT_DOWN;

		if (peer ? peer->peer != i || down != (peer->info.state == PORT_DOWN) :
			   port->number && !down)
			abort();
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct ctl ctl = { .never_waits = true };
	struct instance instance;
	struct file_error error;
	struct text_file file;
	struct span line;

	make_fabric(&instance, 8, 8, size % 2);
	ctl.names.fabric = instance.fabric;
	ctl.format.json = size % 4 < 2;
	text_file_from_memory(&file, "fuzz", (const char *)data, size, &error);
	while (text_file_next(&file, &line) > 0)
		ctl_run_line(&ctl, line);
	check_links(instance.fabric);
	text_file_close(&file);
	instance_destroy(&instance);
	return 0;
}
