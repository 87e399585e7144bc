// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
// The main loop.
#include "snoop.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#include "libcommon/message.h"
#include "libcommon/watch.h"
#include "pairing.h"
#include "sa_tables.h"
#include "source.h"

// How often a run that is never idle, or always idle, looks at the clock and at its outputs.
#define EVENTS_PER_CHECK 4096
#define IDLE_MS 100

struct run {
	const struct snoop_options *options;
	struct source source;
	struct sa_tables *tables;
	struct pairing *pairing;
	struct nodes *nodes;
	struct printer printer;
	struct recorder recorder;
	struct report report;
	struct watch watch;
	uint64_t seen, kept;
	int64_t latest_ns;
};

static int handle(struct run *run, struct sighting *sighting)
{
	const struct snoop_options *options = run->options;
	bool kept;

	if (!options->show_keys)
		mad_hide_keys(sighting->event.mad);
	sa_tables_add(run->tables, sighting);
	pairing_add(run->pairing, sighting);
	nodes_learn(run->nodes, sighting);
	kept = filter_keeps(&options->filter, sighting);
	run->seen++;
	run->latest_ns = sighting->event.time_ns;
	if (options->report.kind)
		report_add(&run->report, sighting, kept);
	if (!kept)
		return 0;
	run->kept++;
	if (options->prints)
		printer_print(&run->printer, sighting);
	return options->record.path ? recorder_add(&run->recorder, &sighting->event) : 0;
}

static struct report_totals totals_of(const struct run *run)
{
	return (struct report_totals){ run->source.live ? clock_ns(CLOCK_REALTIME) : run->latest_ns,
				       source_lost(&run->source), pairing_evicted(run->pairing) };
}

static int print_report(struct run *run)
{
	const struct report_options *options = &run->options->report;
	const struct report_totals totals = totals_of(run);

	if (!options->file && output_is_table(&options->output) && !options->prometheus)
		watch_clear_screen(&run->watch);
	return report_print(&run->report, &totals);
}

static int flush_outputs(struct run *run)
{
	const struct report_totals totals = totals_of(run);
	const int error = recorder_flush(&run->recorder, totals.now_ns, totals.lost);

	return error ? error : deliver_stdout();
}

static int check_in(struct run *run)
{
	const int error = flush_outputs(run);

	return !error && watch_due(&run->watch) ? print_report(run) : error;
}

static int read_all(struct run *run)
{
	const uint64_t count = run->options->count;
	struct sighting sighting = { 0 };
	int result = 0;

	while (!result && (!count || run->kept < count)) {
		result = source_next(&run->source, &sighting.event);
		if (!result)
			break;
		if (result == -EAGAIN) {
			result = check_in(run);
			if (!result)
				source_wait(&run->source, IDLE_MS);
		} else if (result > 0) {
			result = handle(run, &sighting);
			if (!result && run->seen % EVENTS_PER_CHECK == 0)
				result = check_in(run);
		}
	}
	return result;
}

static int open_source(struct run *run)
{
	const struct snoop_options *options = run->options;
	const struct filter *filter = &options->filter;
	struct live_scope scope = { .interfaces = options->interfaces,
				    .creates_files = options->record.path || options->report.file };

	for (size_t qp = 0; qp < ARRAY_SIZE(scope.qps); qp++)
		scope.qps[qp] = filter_allows(filter, FILTER_QP, qp);
	for (size_t class = 0; class < ARRAY_SIZE(scope.classes); class ++)
		scope.classes[class] = filter_allows(filter, FILTER_CLASS, class);
	return source_open(&run->source, options->input, &scope);
}

static void print_totals(const struct run *run)
{
	const struct report_totals totals = totals_of(run);

	if (totals.evicted)
		complain(
			"forgot the oldest %" PRIu64
			" unanswered requests, as at most %d are kept; a late reply to one has no latency",
			totals.evicted, WAITING_MAX);
	if (run->source.live || stop_requested() || totals.lost)
		complain("%" PRIu64 " events seen, %" PRIu64 " kept, %" PRIu64 " lost", run->seen,
			 run->kept, totals.lost);
}

static void say_listening(const char *const *interfaces)
{
	struct text list = { 0 };

	for (; interfaces && *interfaces; interfaces++)
		text_printf(&list, "%s%s", list.length ? ", " : "", *interfaces);
	complain("listening on %s", list.length ? text_string(&list) : "all ports");
	text_free(&list);
}

// A file that is cut short still gets its report, of what was whole.
static bool run_source(struct run *run)
{
	const struct snoop_options *options = run->options;
	bool ok;

	if (options->record.path && recorder_open(&run->recorder, &options->record))
		return false;
	// A file that cannot be written should not wait for the first round to show.
	if (options->report.file && options->watch && print_report(run))
		return false;
	if (run->source.live)
		say_listening(options->interfaces);
	ok = !read_all(run);
	if (ok || run->seen)
		ok &= !print_report(run);
	ok &= !flush_outputs(run);
	ok &= !recorder_close(&run->recorder);
	print_totals(run);
	return ok && !(run->source.live && source_lost(&run->source));
}

int snoop(const struct snoop_options *options)
{
	struct run run = { options, .tables = sa_tables_open(), .pairing = pairing_open(),
			   .watch = watch_start(options->watch) };
	bool ok = !nodes_open(&options->names, &run.nodes);

	if (ok) {
		if (options->prints)
			printer_open(&run.printer, &options->print, run.nodes);
		report_open(&run.report, &options->report, run.nodes);
		stop_on_signals();
		ok = !open_source(&run) && run_source(&run);
		ok &= source_close(&run.source);
		recorder_close(&run.recorder);
		report_close(&run.report);
		if (options->prints)
			printer_close(&run.printer);
	}
	nodes_close(run.nodes);
	pairing_close(run.pairing);
	sa_tables_close(run.tables);
	return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
