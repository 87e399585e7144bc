// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Ranks links by their traffic in the busier direction. */
#include "top.h"

#include <math.h>
#include <stdlib.h>

#include "columns.h"
#include "sweep.h"
#include "view.h"

enum {
	TOP_PORT,
	TOP_XMIT_RATE,
	TOP_RCV_RATE,
	TOP_LINK_USE,
	TOP_COLUMNS,
};

static const struct column columns[TOP_COLUMNS] = {
	[TOP_PORT] = { "port", "the port's number", COLUMN_RIGHT },
	[TOP_XMIT_RATE] = { "xmit_rate", "bytes sent a second", COLUMN_RIGHT },
	[TOP_RCV_RATE] = { "rcv_rate", "bytes received a second", COLUMN_RIGHT },
	[TOP_LINK_USE] = { "link_use", "the greater, as a percentage of what the link can carry",
			   COLUMN_RIGHT },
};

struct load {
	double rate;
	const struct port *port;
};

void top_layout_init(struct record_layout *layout)
{
	memcpy(layout->columns, columns, sizeof(columns));
	memcpy(layout->columns + TOP_COLUMNS, fabric_columns, sizeof(fabric_columns));
	layout->type = (struct record_type){
		.columns = layout->columns,
		.count = TOP_COLUMNS + COL_NOTE, /* which is about one counter */
		.brief = "node,port,xmit_rate,rcv_rate,link_use,wait_share,peer,peer_port",
	};
}

static struct value rate_of(const struct snapshot *snapshot, const struct port *port,
			    enum pma_counter counter)
{
	const struct sample sample = { snapshot, port, find_reading(snapshot, port, counter) };

	/* A 32-bit data counter fills in seconds, then stands still however busy the link. */
	if (!sample.reading || sample.reading->status == STATUS_SATURATED)
		return VALUE_NONE;
	return sample_rate(&sample);
}

static double greater(struct value a, struct value b)
{
	return fmax(a.kind == VALUE_REAL ? a.real : NAN, b.kind == VALUE_REAL ? b.real : NAN);
}

/* If both ends were read, the one that sends more comes first, and stands for the link. */
static double load_of(const struct map *map, const struct snapshot *snapshot,
		      const struct port *port)
{
	uint32_t peer = map->topo.ports[swept_port(map, port)].peer;
	bool alone = peer == TOPO_NONE || !map->ports[peer].wanted || map->ports[peer].pma_error;
	double rate = greater(rate_of(snapshot, port, PMA_XMIT_DATA),
			      value_if(alone, rate_of(snapshot, port, PMA_RCV_DATA)));

	return isnan(rate) ? -1 : rate;
}

static int busiest_first(const void *a, const void *b)
{
	const struct load *x = a, *y = b;

	if (x->rate != y->rate)
		return x->rate > y->rate ? -1 : 1;
	return port_order(x->port, y->port);
}

static void print_link(struct output *output, const struct map *map,
		       const struct snapshot *snapshot, const struct port *port)
{
	const struct sample wait = { snapshot, port, find_reading(snapshot, port, PMA_XMIT_WAIT) };
	struct value row[TOP_COLUMNS + FABRIC_COLUMNS] = {
		[TOP_PORT] = value_uint(port->number),
		[TOP_XMIT_RATE] = rate_of(snapshot, port, PMA_XMIT_DATA),
		[TOP_RCV_RATE] = rate_of(snapshot, port, PMA_RCV_DATA),
	};
	double use =
		greater(row[TOP_XMIT_RATE], row[TOP_RCV_RATE]) / (double)port->bytes_per_second;

	row[TOP_LINK_USE] = value_in(UNIT_PERCENT, value_real(round(use * 1e5) / 1e3));
	fabric_port_values(map, port, row + TOP_COLUMNS);
	if (wait.reading)
		row[TOP_COLUMNS + COL_WAIT_SHARE] = wait_share_value(map, &wait);
	output_row(output, row);
}

void top_print(struct output *output, const struct map *map, const struct snapshot *snapshot,
	       uint32_t count)
{
	struct load *loads = xcalloc(snapshot->port_count, sizeof(*loads));
	bool *listed = xcalloc(map->topo.port_count, sizeof(*listed));
	size_t load_count = 0;

	for (uint32_t i = 0; i < snapshot->port_count; i++) {
		const struct port *port = &snapshot->ports[i];

		if (!port->unreadable)
			loads[load_count++] = (struct load){ load_of(map, snapshot, port), port };
	}
	qsort(loads, load_count, sizeof(*loads), busiest_first);
	for (size_t i = 0; i < load_count && count; i++) {
		uint32_t index = swept_port(map, loads[i].port);
		uint32_t peer = map->topo.ports[index].peer;

		if (peer != TOPO_NONE && listed[peer])
			continue;
		listed[index] = true;
		print_link(output, map, snapshot, loads[i].port);
		count--;
	}
	free(listed);
	free(loads);
}
