// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* ctl's commands for cables. */
#include "cmd/smaagent/fabric/link.h"
#include "cmd/smaagent/fabric/timers.h"
#include "verbs.h"

static int cabled_ports(struct ctl *ctl, const char *text, struct port_range *range)
{
	int err = ctl_port_range(ctl, text, range);

	if (err)
		return err;
	for (struct port *port = range->first; port < range->end; port++)
		if (port->peer != NONE)
			return 0;
	return ctl_refuse(ctl, "%s has no cable", text);
}

static int plug(struct ctl *ctl, const char *text, bool plugged)
{
	struct fabric *fabric = ctl->names.fabric;
	struct port_range range;
	int err = cabled_ports(ctl, text, &range);

	if (err)
		return err;
	links_stop_flapping(fabric, range.first, range.end);
	for (struct port *port = range.first; port < range.end; port++)
		if (port->peer != NONE)
			link_set_plugged(fabric, port, plugged);
	return 0;
}

int ctl_link_down(struct ctl *ctl, const char *const *args)
{
	return plug(ctl, args[0], false);
}

int ctl_link_up(struct ctl *ctl, const char *const *args)
{
	return plug(ctl, args[0], true);
}

int ctl_link_flap(struct ctl *ctl, const char *const *args)
{
	struct fabric *fabric = ctl->names.fabric;
	uint64_t count = 1, period = NS_PER_S;
	struct port *port;

	if (ctl_port(ctl, args[0], &port) ||
	    (args[1] && ctl_number(ctl, args[1], 1, UINT32_MAX / 2, &count)) ||
	    (args[1] && args[2] && ctl_duration(ctl, args[2], &period)))
		return -EINVAL;
	if (port->peer == NONE)
		return ctl_refuse(ctl, "%s has no cable", args[0]);
	if (period < 2 * NS_PER_MS)
		return ctl_refuse(ctl, "a flap takes at least 2ms");
	links_stop_flapping(fabric, port, port + 1);
	for (size_t i = 0; i < FABRIC_FLAPS; i++) {
		struct flap *flap = &fabric->header->flaps[i];

		if (flap->changes_left)
			continue;
		*flap = (struct flap){ .port = port_index(fabric, port),
				       .half_period_ns = period / 2 };
		store_barrier();
		flap->changes_left = 2 * count;
		links_flap(fabric);
		return 0;
	}
	return ctl_refuse(ctl, "at most %d links can flap at once", FABRIC_FLAPS);
}

/* An unknown width or speed stays as it is. */
static int change_rate(struct ctl *ctl, const char *text, enum link_width width,
		       enum link_speed speed)
{
	struct fabric *fabric = ctl->names.fabric;
	struct port_range range;
	int err = cabled_ports(ctl, text, &range);

	if (err)
		return err;
	for (struct port *port = range.first; port < range.end; port++)
		if (port->peer != NONE)
			link_set_cable(fabric, port, width ? width : port->cable_width,
				       speed ? speed : port->cable_speed);
	return 0;
}

int ctl_link_width(struct ctl *ctl, const char *const *args)
{
	enum link_width width = link_width_parse(args[1], strlen(args[1]));

	if (!width)
		return ctl_refuse(ctl, "\"%s\" is not a width: use 1x, 2x, 4x, 8x or 12x", args[1]);
	return change_rate(ctl, args[0], width, LINK_SPEED_UNKNOWN);
}

int ctl_link_speed(struct ctl *ctl, const char *const *args)
{
	enum link_speed speed = link_speed_parse(args[1], strlen(args[1]));

	if (!speed)
		return ctl_refuse(
			ctl,
			"\"%s\" is not a speed: use SDR, DDR, QDR, FDR10, FDR, EDR, HDR, NDR or XDR",
			args[1]);
	return change_rate(ctl, args[0], LINK_WIDTH_UNKNOWN, speed);
}

int ctl_link_add(struct ctl *ctl, const char *const *args)
{
	struct fabric *fabric = ctl->names.fabric;
	struct port *ends[2];

	for (size_t i = 0; i < 2; i++) {
		if (ctl_port(ctl, args[i], &ends[i]))
			return -EINVAL;
		if (ends[i]->peer != NONE)
			return ctl_refuse(ctl, "%s has a cable; `link remove` takes it away",
					  args[i]);
	}
	if (ends[0] == ends[1])
		return ctl_refuse(ctl, "a cable needs two ports");
	for (size_t i = 0; i < 2; i++) {
		ends[i]->cable_width = LINK_12X;
		ends[i]->cable_speed = link_speed_decode(port_speeds_supported(ends[0]));
		ends[i]->unplugged = false;
		ends[i]->peer = port_index(fabric, ends[!i]);
	}
	link_update(fabric, ends[0]);
	for (size_t i = 0; i < 2; i++)
		ends[i]->cable_width = port_width(ends[i]);
	return 0;
}

int ctl_link_remove(struct ctl *ctl, const char *const *args)
{
	struct fabric *fabric = ctl->names.fabric;
	struct port_range range;

	if (ctl_link_down(ctl, args) || ctl_port_range(ctl, args[0], &range))
		return -EINVAL;
	for (struct port *port = range.first; port < range.end; port++) {
		if (port->peer != NONE)
			port_peer(fabric, port)->peer = NONE;
		port->peer = NONE;
	}
	return 0;
}
