// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
// Chooses between lines and records.
#include "print.h"

#define WRITE_SIZE 65536

void printer_open(struct printer *printer, const struct print_options *options, struct nodes *nodes)
{
	*printer = (struct printer){ options,
				     nodes,
				     layouts_open(),
				     .colour = wants_colour(stdout),
				     .previous_ns = NOT_TIMED,
				     .clock_second = -1 };
	if (!output_is_table(&options->output) || options->output.columns)
		start_records(printer);
}

void printer_print(struct printer *printer, const struct sighting *sighting)
{
	const uint8_t *mad = sighting->event.mad;
	const struct subject subject = { .sighting = sighting,
					 .mad = mad,
					 .data = attribute_data(sighting),
					 .title = title_of(&printer->titles, mad),
					 .nodes = printer->nodes,
					 .layouts = printer->layouts };

	(printer->output ? print_record : print_line)(printer, &subject);
	if (printer->text.length >= WRITE_SIZE)
		printer_write(printer);
}

void printer_write(struct printer *printer)
{
	if (printer->output)
		output_flush(printer->output);
	else
		text_write(&printer->text, stdout);
}

void printer_close(struct printer *printer)
{
	output_close(printer->output);
	layouts_close(printer->layouts);
	text_free(&printer->text);
	text_free(&printer->members);
}
