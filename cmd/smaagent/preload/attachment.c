// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The fabric and port that this process was started on. */
#include "attachment.h"

#include <errno.h>
#include <string.h>

static struct fabric *fabric;
static struct port *default_port;

static void attach(void)
{
	const char *directory = getenv(ENV_FABRIC), *port = getenv(ENV_PORT);
	int err = directory ? fabric_open(directory, &fabric) : -ENOENT;
	unsigned long index;

	if (err) {
		fprintf(stderr, "smaagent: %s cannot reach the simulated fabric: %s\n",
			program_invocation_short_name,
			!directory     ? ENV_FABRIC " is not set" :
			err == -ENOENT ? "it has stopped" :
					 strerror(-err));
		return;
	}
	index = port ? strtoul(port, NULL, 10) : fabric->header->home_port;
	if (index < fabric->header->size.ports)
		__atomic_store_n(&default_port, end_port(&fabric->ports[index]), __ATOMIC_RELEASE);
	else
		fprintf(stderr, "smaagent: " ENV_PORT " names no port of this fabric\n");
}

struct fabric *attached_fabric(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	if (!__atomic_load_n(&default_port, __ATOMIC_ACQUIRE))
		pthread_once(&once, attach);
	return default_port ? fabric : NULL;
}

struct port *attached_port(const char *device, int number)
{
	const struct node *node;

	if (!attached_fabric() || (device && strcmp(device, DEVICE_NAME) != 0))
		return NULL;
	node = port_node(fabric, default_port);
	if (number == UMAD_ANY_PORT)
		return default_port;
	if (number < 0 || number > node->port_count || node_is_switch(node))
		return NULL;
	return node_port(fabric, node, number);
}
