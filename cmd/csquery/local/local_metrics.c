// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The metrics and labels that only this host's ports have. */

#include "cmd/csquery/report/records.h"

#include "local.h"

size_t local_labels(const struct source *source, const struct port *port,
		    struct label labels[PORT_LABELS_MAX])
{
	(void)source;
	labels[0] = (struct label){ "device", value_text(port->name) };
	labels[1] = (struct label){ "port", port_number_value(port->number) };
	return 2;
}

static struct value physical_state(const struct port_record *port)
{
	return value_if(port->physical_state, value_uint(port->physical_state));
}

static struct value lifespan(const struct port_record *port)
{
	return value_if(port->lifespan_ms != NOT_KNOWN, value_real(port->lifespan_ms / 1e3));
}

static void add_port_gauge(struct text *text, const struct snapshot *snapshot, const char *metric,
			   const char *help, struct value (*value_of)(const struct port_record *))
{
	for (uint32_t i = 0; i < snapshot->port_count; i++) {
		const struct local_port *detail = snapshot->ports[i].detail;
		struct value value = value_of(detail->record);
		struct label labels[PORT_LABELS_MAX];

		if (value.kind == VALUE_UNKNOWN)
			continue;
		if (help)
			prometheus_heading(text, metric, "gauge", help);
		help = NULL;
		prometheus_sample(text, metric, labels,
				  local_labels(NULL, &snapshot->ports[i], labels), value);
	}
}

static void add_device_info(struct text *text, const struct snapshot *snapshot)
{
	static const char metric[] = "node_infiniband_info";

	for (uint32_t i = 0; i < snapshot->port_count; i++) {
		const struct port *port = &snapshot->ports[i];
		const struct device_record *device =
			((const struct local_port *)port->detail)->device;
		const struct label labels[] = {
			{ "board_id", value_text(device->board) },
			{ "device", value_text(port->name) },
			{ "firmware_version", value_text(device->firmware) },
			{ "hca_type", value_text(device->model) },
		};

		if (!i)
			prometheus_heading(text, metric, "gauge", "What the device is; always 1");
		if (!i || port[-1].id != port->id)
			prometheus_sample(text, metric, labels, ARRAY_SIZE(labels), value_uint(1));
	}
}

static void add_device_health(struct text *text, const struct local_source *local)
{
	static const char metric[] = "csquery_device_readable";

	if (local->chosen_count)
		prometheus_heading(text, metric, "gauge", "Whether the device answered in time");
	for (size_t i = 0; i < local->chosen_count; i++) {
		const struct label label = { "device", value_text(local->chosen[i]) };
		const struct device_record *device = local->jobs[i].result;

		if (local->jobs[i].error || !device->skipped)
			prometheus_sample(text, metric, &label, 1,
					  value_bool(!local->jobs[i].error));
	}
}

void local_metrics(const struct source *source, const struct snapshot *snapshot, struct text *text)
{
	add_port_gauge(text, snapshot, "node_infiniband_physical_state_id",
		       "The link's state: 2 polling, 3 disabled, 4 training, 5 up, 6 recovering",
		       physical_state);
	add_port_gauge(text, snapshot, "node_infiniband_lifespan_seconds",
		       "How long sysfs caches the driver's counters", lifespan);
	add_device_info(text, snapshot);
	add_device_health(text, (const struct local_source *)source);
}
