// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
// Connects a survey to the code that csquery shares between its sources.
#include "fabric_source.h"

#include "libcommon/message.h"

#include "../records.h"
#include "sweep.h"
#include "view.h"

#define ALLOWED_NS (60 * NS_PER_S)
#define GUID_DIGITS 16

enum {
	COL_NODE,
	COL_GUID,
	COL_LID,
	COL_TYPE,
	COL_STATE,
	COL_PEER,
	COL_PEER_PORT,
	COL_PEER_GUID,
	COL_LINK,
	COL_DEGRADED,
	COL_COULD_BE,
	COL_WAIT_SHARE,
	COL_COUNT,
};

static const struct column columns[COL_COUNT] = {
	[COL_NODE] = { "node", "the node's name from the map, or its description" },
	[COL_GUID] = { "guid", "its node GUID" },
	[COL_LID] = { "lid", "the LID at which the port was read", COLUMN_RIGHT },
	[COL_TYPE] = { "type", "ca, switch or router" },
	[COL_STATE] = { "state", "the port's state" },
	[COL_PEER] = { "peer", "the node at the cable's far end" },
	[COL_PEER_PORT] = { "peer_port", "its port", COLUMN_RIGHT },
	[COL_PEER_GUID] = { "peer_guid", "its node GUID" },
	[COL_LINK] = { "link", "the link's width and speed" },
	[COL_DEGRADED] = { "degraded", "whether that is below what both ends support" },
	[COL_COULD_BE] = { "could_be", "if so, what they support" },
	[COL_WAIT_SHARE] = { "wait_share", "port_xmit_wait as a percentage of the time",
			     COLUMN_RIGHT },
};

#define SPEEDS(width)                                                                    \
	{                                                                                \
		NULL, width "SDR", width "DDR", width "QDR", width "FDR10", width "FDR", \
			width "EDR", width "HDR", width "NDR", width "XDR"               \
	}

/* Whole names, since a value does not own its text. */
static const char *const rate_names[LINK_12X + 1][LINK_XDR + 1] = {
	[LINK_1X] = SPEEDS("1x"), [LINK_2X] = SPEEDS("2x"),   [LINK_4X] = SPEEDS("4x"),
	[LINK_8X] = SPEEDS("8x"), [LINK_12X] = SPEEDS("12x"),
};

static const struct map *map_of(const struct source *source)
{
	return &((const struct fabric_source *)source)->survey.map;
}

static int read_round(struct source *source, const struct read_request *request,
		      struct snapshot *snapshot)
{
	return survey_read(&((struct fabric_source *)source)->survey, request, snapshot);
}

static void arrange(struct source *source, struct snapshot *snapshot)
{
	const struct fabric_source *fabric = (struct fabric_source *)source;
	uint32_t read = 0;

	for (uint32_t i = 0; i < snapshot->port_count; i++)
		read += !snapshot->ports[i].unreadable;
	if (fabric->all) {
		view_all(snapshot);
	} else if (fabric->top) {
		view_busiest(map_of(source), snapshot, fabric->top);
	} else {
		view_errors(map_of(source), snapshot);
		if (fabric->summarise && read && !snapshot->port_count)
			complain("no errors on %u %s; --all shows every counter", read,
				 read == 1 ? "port" : "ports");
	}
}

static int delivered(struct source *source, struct snapshot *snapshot)
{
	struct fabric_source *fabric = (struct fabric_source *)source;

	return fabric->reset ? survey_reset(&fabric->survey, snapshot, ALLOWED_NS) : 0;
}

static bool covers(const struct source *source, const struct past_port *port)
{
	const struct survey *survey = &((const struct fabric_source *)source)->survey;

	return targets_cover(&survey->selection, &survey->map, port);
}

static struct value peer_port_value(const struct map *map, const struct topo_port *port)
{
	return port->peer == TOPO_NONE ? VALUE_NONE :
					 value_uint(map->topo.ports[port->peer].number);
}

static void port_values(const struct source *source, const struct port *port, struct value *values)
{
	const struct map *map = map_of(source);
	const struct topo_port *own = port->detail;
	uint32_t index = swept_port(map, port);
	struct link_rate best = map_best_rate(map, index);
	bool degraded = map_is_degraded(map, index);
	struct peer peer = map_peer(map, index);
	enum value_tone tone = degraded ? TONE_WARNING : TONE_PLAIN;

	values[COL_NODE] = value_text(port->name);
	values[COL_GUID] = value_hex(port->id, GUID_DIGITS);
	values[COL_LID] = value_uint(topo_address_port(&map->topo, index)->lid);
	values[COL_TYPE] = value_text(topo_type_name(map->topo.nodes[own->node].type));
	values[COL_STATE] = value_if(port->state, value_text(port_state_name(port->state)));
	values[COL_PEER] = value_text(peer.name);
	values[COL_PEER_PORT] = peer_port_value(map, own);
	values[COL_PEER_GUID] = value_if(peer.name, value_hex(peer.guid, GUID_DIGITS));
	values[COL_LINK] = value_toned(
		tone,
		value_text(port->state == PORT_DOWN ? "down" : rate_names[own->width][own->speed]));
	values[COL_DEGRADED] = value_if(best.width && best.speed, value_bool(degraded));
	values[COL_COULD_BE] = value_if(degraded, value_text(rate_names[best.width][best.speed]));
}

static void sample_values(const struct source *source, const struct sample *sample,
			  struct value *values)
{
	values[COL_WAIT_SHARE] =
		value_in(UNIT_PERCENT, value_real(100 * wait_share(map_of(source), sample)));
}

/* arrange() has already left only what is to be seen, for every format alike. */
static bool shows(const struct source *source, const struct sample *sample)
{
	(void)source;
	(void)sample;
	return true;
}

/* No LID: a new one would start new series. */
static size_t port_labels(const struct source *source, const struct port *port,
			  struct label labels[PORT_LABELS_MAX])
{
	const struct map *map = map_of(source);
	size_t count = 0;

	labels[count++] = (struct label){ "guid", value_hex(port->id, GUID_DIGITS) };
	labels[count++] = (struct label){ "port", value_uint(port->number) };
	labels[count++] = (struct label){ "node", value_text(port->name) };
	labels[count++] =
		(struct label){ "peer", value_text(map_peer(map, swept_port(map, port)).name) };
	labels[count++] = (struct label){ "peer_port", peer_port_value(map, port->detail) };
	return count;
}

static void metrics(const struct source *source, const struct snapshot *snapshot, struct text *text)
{
	static const char name[] = "csquery_fabric_link_degraded";
	const struct map *map = map_of(source);
	struct label labels[PORT_LABELS_MAX];
	bool first = true;

	for (uint32_t i = 0; i < snapshot->port_count; i++) {
		const struct port *port = &snapshot->ports[i];

		if (!map_is_degraded(map, swept_port(map, port)))
			continue;
		if (first)
			prometheus_heading(
				text, name, "gauge",
				"Present, and 1, for a link below what both ends support");
		first = false;
		prometheus_sample(text, name, labels, port_labels(source, port, labels),
				  value_uint(1));
	}
}

void fabric_source_init(struct fabric_source *fabric, bool rates)
{
	static const struct source_ops ops = {
		.read = read_round,
		.arrange = arrange,
		.delivered = delivered,
		.covers = covers,
		.port_values = port_values,
		.sample_values = sample_values,
		.shows = shows,
		.labels = port_labels,
		.metrics = metrics,
	};

	fabric->source = (struct source){
		.ops = &ops,
		.kind = "fabric",
		.default_allowed_ns = ALLOWED_NS,
		.columns = columns,
		.column_count = COL_COUNT,
		.table_first = "node,port",
		.table_last = rates ? "wait_share,peer,peer_port,link,could_be" :
				      "peer,peer_port,link,could_be",
		.metric_prefix = "csquery_fabric_",
		.own_metric_prefix = "csquery_fabric_",
	};
}
