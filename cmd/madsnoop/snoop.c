// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
// The main loop.
#include "snoop.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#include "libcommon/message.h"
#include "libcommon/watch.h"

struct run {
	const struct snoop_options *options;
	struct source source;
	struct nodes *nodes;
	struct printer printer;
	struct recorder recorder;
	struct report report;
	struct watch watch;
	struct feed_totals totals;
};

static int handle(struct run *run, const struct sighting *sighting)
{
	const struct snoop_options *options = run->options;

	if (!options->feed.only_copies)
		nodes_learn(run->nodes, sighting);
	if (options->report.kind)
		report_add(&run->report, sighting);
	if (!sighting->kept)
		return 0;
	if (options->prints)
		printer_print(&run->printer, sighting);
	return options->record.path ? recorder_add(&run->recorder, &sighting->event) : 0;
}

static struct report_totals totals_of(const struct run *run)
{
	const int64_t now_ns = run->source.live ? clock_ns(CLOCK_REALTIME) : run->totals.latest_ns;

	return (struct report_totals){ now_ns, run->totals.lost, run->totals.evicted };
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

static int handle_batch(struct run *run, const struct batch *batch)
{
	int error = 0;

	for (size_t i = 0; i < batch->count && !error; i++) {
		batch_prefetch(batch, i, false);
		error = handle(run, &batch->sightings[i]);
	}
	printer_write(&run->printer);
	run->totals = batch->totals;
	if (!error && (batch->result == -EAGAIN || ferror_unlocked(stdout)))
		error = flush_outputs(run);
	return !error && watch_due(&run->watch) ? print_report(run) : error;
}

static int read_all(struct run *run)
{
	struct feed *feed = feed_start(&run->source, &run->options->feed);
	int error, result;

	do {
		const struct batch *batch = feed_next(feed);

		error = handle_batch(run, batch);
		result = batch->result;
	} while (!error && (result > 0 || result == -EAGAIN));
	feed_stop(feed);
	if (!error && result)
		source_complain(&run->source, result);
	return error ? error : result;
}

static int open_source(struct run *run)
{
	const struct snoop_options *options = run->options;
	const struct filter *filter = &options->feed.filter;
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
	if (run->totals.evicted)
		complain(
			"forgot the oldest %" PRIu64
			" unanswered requests, as at most %d are kept; a late reply to one has no latency",
			run->totals.evicted, WAITING_MAX);
	if (run->source.live || stop_requested() || run->totals.lost)
		complain("%" PRIu64 " events seen, %" PRIu64 " kept, %" PRIu64 " lost",
			 run->totals.seen, run->totals.kept, run->totals.lost);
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
	if (ok || run->totals.seen)
		ok &= !print_report(run);
	ok &= !flush_outputs(run);
	ok &= !recorder_close(&run->recorder);
	print_totals(run);
	return ok && !(run->source.live && run->totals.lost);
}

int snoop(const struct snoop_options *options)
{
	struct run run = { options, .watch = watch_start(options->watch) };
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
	return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
