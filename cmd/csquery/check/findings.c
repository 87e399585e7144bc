// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The rules of csquery check. */

#include "findings.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>

#include "libcommon/util.h"

/* The port that is being looked at. */
struct subject {
	struct findings *findings;
	const struct inspection *inspection;
	const struct past_port *past;
	const char *name;
};

PRINTF_LIKE(3, 4)
static void add(const struct subject *subject, enum check_status status, const char *format, ...)
{
	struct findings *findings = subject->findings;
	struct text words = { 0 };
	char predicate[256];
	va_list args;

	va_start(args, format);
	vsnprintf(predicate, sizeof(predicate), format, args);
	va_end(args);
	text_terminal(&words, subject->name);
	if (subject->past && subject->past->number != WHOLE_DEVICE)
		text_printf(&words, ":%" PRIu32, subject->past->number);
	text_char(&words, ' ');
	text_terminal(&words, predicate);

	findings->list = grow_array(findings->list, findings->count, &findings->room,
				    sizeof(*findings->list));
	findings->list[findings->count] =
		(struct finding){ status, findings->count, xstrdup(text_string(&words)) };
	findings->count++;
	text_free(&words);
}

static void judge_link(const struct subject *subject, const struct port *port)
{
	const struct past_port *past = subject->past;

	if (port->unreadable)
		add(subject, CHECK_CRITICAL, "does not answer");
	else if (port->state == PORT_DOWN && past->was_active)
		add(subject, CHECK_CRITICAL, "went down");
	else if ((port->state == PORT_INIT || port->state == PORT_ARMED) && past->was_active)
		add(subject, CHECK_CRITICAL, "is no longer active but %s",
		    port_state_name(port->state));
	else if (port->state == PORT_ACTIVE && port->mbps && port->mbps < past->best_mbps)
		add(subject, CHECK_WARNING, "slowed from %g to %g Gb/s", past->best_mbps / 1e3,
		    port->mbps / 1e3);
}

/* Rounded up, so that one flap in a long gap between polls is still seen. */
static uint64_t growth_of(const struct subject *subject, uint16_t counter)
{
	const struct inspection *inspection = subject->inspection;
	const struct past_port *past = subject->past;
	double sum = 0;

	for (uint32_t i = 0; i < past->growth_count; i++)
		if (past->growth[i].counter == counter)
			sum += history_growth_within(inspection->history, &past->growth[i],
						     inspection->window_us);
	return sum < 0x1p64 ? (uint64_t)ceil(sum) : UINT64_MAX;
}

static void judge_growth(const struct subject *subject, uint16_t counter)
{
	const struct inspection *inspection = subject->inspection;
	struct tally *tally = &subject->findings->tallies[counter];
	uint64_t growth = growth_of(subject, counter);
	enum check_status status = growth > tally->limits.critical ? CHECK_CRITICAL : CHECK_WARNING;

	tally->seen = true;
	if (growth > tally->worst_growth)
		tally->worst_growth = growth;
	if (growth <= tally->limits.warning && growth <= tally->limits.critical)
		return;
	if (counter == PMA_LINK_DOWNED)
		add(subject, status, "flapped: link_downed +%" PRIu64 " in %s", growth,
		    inspection->window_name);
	else
		add(subject, status, "%s +%" PRIu64 " in %s",
		    inspection->snapshot->catalog->counters[counter].name, growth,
		    inspection->window_name);
}

static void judge_counters(const struct subject *subject, const struct port *port)
{
	const struct snapshot *snapshot = subject->inspection->snapshot;
	const struct reading *readings = port_readings(snapshot, port);

	/* Flaps are tallied under this counter whether the port has it or not. */
	judge_growth(subject, PMA_LINK_DOWNED);
	for (const struct reading *reading = readings; reading < readings + port->count;
	     reading++) {
		const struct limits *limits = &subject->findings->tallies[reading->counter].limits;
		const struct counter *counter = reading_counter(snapshot, reading);

		if (limits->warning == NO_LIMIT && limits->critical == NO_LIMIT)
			continue;
		if (reading->status == STATUS_SATURATED)
			add(subject, CHECK_WARNING,
			    "%s is saturated: stuck at %" PRIu64 " until it is reset",
			    counter->name, reading->raw);
		if (!counter_is_link_downed(counter) &&
		    (reading->status != STATUS_UNAVAILABLE || growth_of(subject, reading->counter)))
			judge_growth(subject, reading->counter);
	}
}

static int worst_first(const void *a, const void *b)
{
	const struct finding *x = a, *y = b;

	if (x->status != y->status)
		return x->status == CHECK_CRITICAL ? -1 : 1;
	return x->order < y->order ? -1 : 1;
}

void findings_gather(struct findings *findings, const struct inspection *inspection)
{
	struct subject subject = { .findings = findings, .inspection = inspection };
	const struct snapshot *snapshot = inspection->snapshot;
	const struct history *history = inspection->history;
	const struct source *source = inspection->source;
	uint32_t idle_ports = 0;

	*findings = (struct findings){ .tallies = xcalloc(snapshot->catalog->count,
							  sizeof(struct tally)) };
	for (uint16_t i = 0; i < snapshot->catalog->count; i++)
		findings->tallies[i].limits =
			thresholds_for(inspection->thresholds, &snapshot->catalog->counters[i]);

	for (uint32_t i = 0; i < history->port_count; i++) {
		subject.past = &history->ports[i];
		subject.name = subject.past->name;
		if (!subject.past->present && subject.past->was_active && subject.name &&
		    source->ops->covers(source, subject.past))
			add(&subject, CHECK_CRITICAL, "is gone");
	}
	for (uint32_t i = 0; i < snapshot->port_count; i++) {
		const struct port *port = &snapshot->ports[i];

		subject.past = history_find(history, port->id, port->number);
		subject.name = port->name;
		findings->ports += port->number != WHOLE_DEVICE;
		findings->active_ports += port->state >= PORT_ACTIVE;
		idle_ports += port->state != PORT_STATE_UNKNOWN && port->state < PORT_ACTIVE;
		judge_link(&subject, port);
		judge_counters(&subject, port);
	}
	/* A spare port may be down, but then some other should be up. */
	if (idle_ports && !findings->active_ports && !findings->count)
		add(&(struct subject){ .findings = findings, .name = "no port" }, CHECK_WARNING,
		    "is active");
	if (findings->count)
		qsort(findings->list, findings->count, sizeof(*findings->list), worst_first);
}

void findings_free(struct findings *findings)
{
	for (size_t i = 0; i < findings->count; i++)
		free(findings->list[i].words);
	free(findings->list);
	free(findings->tallies);
}
