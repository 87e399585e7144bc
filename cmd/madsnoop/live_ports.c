// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
// Lists, checks and describes this machine's ports.
#include "live_ports.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "libcommon/message.h"
#include "libcommon/parse.h"
#include "libcommon/sysfs.h"
#include "libcommon/watch.h"
#include "live.h"

#define DEVICES "class/infiniband"
#define LIVE_DEVICES "/sys/" DEVICES
#define CACHED_PORTS_MAX 1024
#define PORT_LIFETIME_NS NS_PER_S
#define NO_LID_LIFETIME_NS (10 * NS_PER_MS)

static int open_port(int dir, const char *devices, const char *device, unsigned int port)
{
	char *path = xasprintf("%s/%s/ports/%u", devices, device, port);
	const int fd = sysfs_open_dir(dir, path);

	free(path);
	return fd;
}

// Channel adapters, switches and routers are types 1 to 3. iWARP, usNIC and EFA have no MADs.
static bool carries_mads(int dir, const char *devices, const char *device)
{
	char *path = xasprintf("%s/%s/node_type", devices, device);
	char type[32];
	const bool other = sysfs_read(dir, path, type, sizeof(type)) > 0 && type[0] > '3';

	free(path);
	return !other;
}

static int refuse_device(const char *device, const struct name_list *devices)
{
	struct near_names near = { .wanted = device };

	for (size_t i = 0; i < devices->count; i++)
		near_offer(&near, devices->names[i]);
	complain("%s: no such RDMA device (madsnoop -D lists them)%s", device, near_hint(&near));
	return -ENODEV;
}

static int check_interface(const struct live_interface *chosen, const struct name_list *devices)
{
	size_t i = 0;
	int port;

	while (i < devices->count && strcmp(devices->names[i], chosen->device) != 0)
		i++;
	if (i == devices->count)
		return refuse_device(chosen->device, devices);
	if (!carries_mads(AT_FDCWD, LIVE_DEVICES, chosen->device)) {
		complain("%s is not InfiniBand or RoCE, so it has no MADs", chosen->device);
		return -EOPNOTSUPP;
	}
	if (chosen->port == LIVE_ANY_PORT)
		return 0;
	port = open_port(AT_FDCWD, LIVE_DEVICES, chosen->device, chosen->port);
	if (port < 0) {
		complain("%s has no port %d (madsnoop -D lists them)", chosen->device,
			 chosen->port);
		return -ENODEV;
	}
	close(port);
	return 0;
}

static void parse_interface(const char *text, struct live_interface *chosen)
{
	const char *colon = strrchr(text, ':');
	const size_t length = colon ? (size_t)(colon - text) : strlen(text);

	if (!length || length >= sizeof(chosen->device))
		usage_error("-i: '%s' is not DEV or DEV:PORT", text);
	memcpy(chosen->device, text, length);
	chosen->port = colon ? (int)option_uint("-i's port", colon + 1, 0, 255) : LIVE_ANY_PORT;
}

static void warn_if_portless(const struct name_list *devices)
{
	for (size_t i = 0; i < devices->count; i++)
		if (carries_mads(AT_FDCWD, LIVE_DEVICES, devices->names[i]))
			return;
	complain("this machine has no InfiniBand or RoCE port yet");
}

int live_ports_choose(const char *const *interfaces, struct live_filter *filter)
{
	struct name_list devices;
	int error = 0;

	for (size_t i = 0; interfaces && interfaces[i]; i++) {
		if (i == LIVE_INTERFACES_MAX)
			usage_error("-i: more than %d ports; without -i, all are captured",
				    LIVE_INTERFACES_MAX);
		parse_interface(interfaces[i], &filter->interfaces[filter->interface_count++]);
	}
	// Without ib_core there is no such folder, and attaching has the better message.
	if (sysfs_list(AT_FDCWD, LIVE_DEVICES, &devices))
		return 0;
	for (size_t i = 0; i < filter->interface_count && !error; i++)
		error = check_interface(&filter->interfaces[i], &devices);
	if (!filter->interface_count)
		warn_if_portless(&devices);
	name_list_free(&devices);
	return error;
}

struct live_cached_port {
	char device[LIVE_DEVICE_SIZE];
	uint8_t number;
	uint16_t pkey_index;
	int64_t expires_ns; // on CLOCK_BOOTTIME, as records are
	struct live_port port;
};

static void refresh(struct live_cached_port *cached)
{
	const int dir = open_port(AT_FDCWD, LIVE_DEVICES, cached->device, cached->number);
	struct live_port *port = &cached->port;
	uint64_t number;
	char text[32];

	if (dir >= 0) {
		if (sysfs_read(dir, "link_layer", text, sizeof(text)) > 0)
			port->is_roce = !strcmp(text, "Ethernet");
		if (!port->is_roce && !sysfs_read_uint(dir, "lid", &number))
			port->lid = number < 0xc000 ? (uint16_t)number : 0;
		snprintf(text, sizeof(text), "pkeys/%u", cached->pkey_index);
		if (!sysfs_read_uint(dir, text, &number)) {
			port->has_pkey = true;
			port->pkey = (uint16_t)number;
		}
		close(dir);
	}
	cached->expires_ns = clock_ns(CLOCK_BOOTTIME) +
			     (port->is_roce || port->lid ? PORT_LIFETIME_NS : NO_LID_LIFETIME_NS);
}

static struct live_cached_port *find_or_add(struct live_port_cache *cache,
					    const struct live_envelope *envelope)
{
	struct live_cached_port *cached;

	for (size_t i = 0; i < cache->count; i++) {
		cached = &cache->ports[i];
		if (cached->number == envelope->port &&
		    cached->pkey_index == envelope->pkey_index &&
		    !strncmp(cached->device, envelope->device, LIVE_DEVICE_SIZE))
			return cached;
	}
	if (cache->count == CACHED_PORTS_MAX)
		cache->count = 0;
	cache->ports = grow_array(cache->ports, cache->count, &cache->capacity, sizeof(*cached));
	cached = &cache->ports[cache->count++];
	*cached = (struct live_cached_port){
		.number = envelope->port,
		.pkey_index = envelope->pkey_index,
		// If the device has already gone, it is better to leave LIDs out than to make them
		// up.
		.port.is_roce = envelope->flags & LIVE_HAS_GRH,
	};
	copy_string(cached->device, sizeof(cached->device), envelope->device);
	return cached;
}

const struct live_port *live_port_of(struct live_port_cache *cache,
				     const struct live_record *record)
{
	struct live_cached_port *cached = find_or_add(cache, &record->envelope);

	if ((int64_t)record->boot_ns >= cached->expires_ns)
		refresh(cached);
	return &cached->port;
}

void live_port_cache_free(struct live_port_cache *cache)
{
	free(cache->ports);
}

enum {
	COL_INTERFACE,
	COL_DEVICE,
	COL_PORT,
	COL_LINK_LAYER,
	COL_STATE,
	COL_QPS,
	COL_LID,
	COL_GID,
	COL_COUNT
};

static const struct column columns[] = {
	[COL_INTERFACE] = { "interface", "what -i takes" },
	[COL_DEVICE] = { "device", "RDMA device" },
	[COL_PORT] = { "port", "port number", COLUMN_RIGHT },
	[COL_LINK_LAYER] = { "link_layer", "InfiniBand, or Ethernet for RoCE" },
	[COL_STATE] = { "state", "logical port state" },
	[COL_QPS] = { "qps", "the management QPs that it has" },
	[COL_LID] = { "lid", "base LID", COLUMN_RIGHT },
	[COL_GID] = { "gid", "first GID" },
};

static const struct record_type port_type = { columns, COL_COUNT,
					      .brief = "interface,link_layer,state,qps,lid,gid" };

static const char *read_text(int dir, const char *path, char *text, size_t size)
{
	return sysfs_read(dir, path, text, size) > 0 ? text : NULL;
}

static void list_port(struct output *output, int sys, const char *device, unsigned int port)
{
	const int dir = open_port(sys, DEVICES, device, port);
	char layer_text[32], state_text[32], gid_text[48];
	const char *layer = read_text(dir, "link_layer", layer_text, sizeof(layer_text));
	const char *state = read_text(dir, "state", state_text, sizeof(state_text));
	const bool is_roce = layer && !strcmp(layer, "Ethernet");
	char *interface = xasprintf("%s:%u", device, port);
	uint64_t lid = 0;
	uint8_t gid[16];
	const bool has_lid = !sysfs_read_uint(dir, "lid", &lid) && lid && lid < 0xc000;
	const bool has_gid = read_text(dir, "gids/0", gid_text, sizeof(gid_text)) &&
			     !parse_address(gid_text, gid);
	const struct value row[COL_COUNT] = {
		[COL_INTERFACE] = value_text(interface),
		[COL_DEVICE] = value_text(device),
		[COL_PORT] = value_uint(port),
		[COL_LINK_LAYER] = value_text(layer),
		// As in "4: ACTIVE".
		[COL_STATE] = value_text(state ? state + strspn(state, "0123456789: ") : NULL),
		[COL_QPS] = value_if(layer, value_text(is_roce ? "1" : "0,1")),
		[COL_LID] = value_if(has_lid, value_uint(lid)),
		[COL_GID] = value_if(has_gid, value_address(gid)),
	};

	output_row(output, row);
	free(interface);
	if (dir >= 0)
		close(dir);
}

static size_t list_device(struct output *output, int sys, const char *device)
{
	char *path = xasprintf(DEVICES "/%s/ports", device);
	struct name_list ports;
	size_t listed = 0;
	uint64_t port;

	sysfs_list(sys, path, &ports);
	for (size_t i = 0; i < ports.count; i++) {
		if (!parse_uint(ports.names[i], UINT8_MAX, &port)) {
			list_port(output, sys, device, port);
			listed++;
		}
	}
	name_list_free(&ports);
	free(path);
	return listed;
}

int live_list_ports(const struct output_options *options, const char *sysroot)
{
	const int sys = sysfs_open_root(sysroot);
	struct name_list devices;
	struct output *output;
	size_t listed = 0;

	if (sys < 0)
		return sys;
	output = output_open(options, &port_type);
	sysfs_list(sys, DEVICES, &devices);
	for (size_t i = 0; i < devices.count; i++)
		if (carries_mads(sys, DEVICES, devices.names[i]))
			listed += list_device(output, sys, devices.names[i]);
	output_close(output);
	name_list_free(&devices);
	close(sys);
	if (!listed)
		complain("no InfiniBand or RoCE ports; madsnoop -r FILE needs none");
	return listed ? 0 : -ENODEV;
}
