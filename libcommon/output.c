// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
// Record output: the choice of columns, and each format.
#include "output.h"

#include <ctype.h>
#include <err.h>
#include <libsmartcols.h>
#include <stdlib.h>
#include <unistd.h>

#include "grid.h"
#include "message.h"
#include "parse.h"

enum format {
	FORMAT_TABLE,
	FORMAT_TABS,
	FORMAT_JSON,
	FORMAT_CSV
};

#define KEY_MAX 48

struct shown {
	size_t column;
	size_t key_length;
	char key[KEY_MAX]; // ,"name":null ready to copy
};

struct output {
	const struct record_type *type;
	enum format format;
	FILE *stream;
	struct shown *shown;
	size_t shown_count;
	struct text line;
	struct grid *grid; // for a flat table that goes to a file or a pipe
	struct libscols_table *table;
	struct libscols_line *parent;
};

bool wants_colour(FILE *stream)
{
	const char *no_colour = getenv("NO_COLOR");

	return !(no_colour && *no_colour) && isatty(fileno(stream));
}

size_t record_column(const struct record_type *type, const char *name)
{
	struct near_names near = { .wanted = name };

	for (size_t i = 0; i < type->count; i++) {
		if (!strcasecmp(name, type->columns[i].name))
			return i;
		near_offer(&near, type->columns[i].name);
	}
	usage_error("unknown column \"%s\"%s", name, near_hint(&near));
}

bool output_shows(const struct output *output, size_t column)
{
	for (size_t i = 0; i < output->shown_count; i++)
		if (output->shown[i].column == column)
			return true;
	return false;
}

static void show(struct output *output, size_t column)
{
	struct shown *shown = &output->shown[output->shown_count];

	if (output_shows(output, column))
		return;
	shown->column = column;
	snprintf(shown->key, KEY_MAX, "%c\"%s\":null", output->shown_count ? ',' : '{',
		 output->type->columns[column].name);
	shown->key_length = strlen(shown->key) - strlen("null");
	output->shown_count++;
}

static void show_list(struct output *output, const char *list)
{
	char *copy, *rest;

	if (!list || !strcasecmp(list, "all")) {
		for (size_t i = 0; i < output->type->count; i++)
			show(output, i);
		return;
	}
	copy = xstrdup(list);
	for (char *name = strtok_r(copy, ", ", &rest); name; name = strtok_r(NULL, ", ", &rest))
		show(output, record_column(output->type, name));
	free(copy);
}

static void add_heading(struct output *output, size_t position)
{
	const struct column *column = &output->type->columns[output->shown[position].column];
	const bool renamed = column->heading && output->format != FORMAT_CSV;

	for (const char *c = renamed ? column->heading : column->name; *c; c++)
		text_char(&output->line,
			  (char)(output->format == FORMAT_CSV ? *c : toupper((uint8_t)*c)));
}

static void open_grid(struct output *output, bool headings)
{
	output->grid = grid_new(output->shown_count);
	for (size_t i = 0; i < output->shown_count; i++) {
		if (output->type->columns[output->shown[i].column].flags & COLUMN_RIGHT)
			grid_align_right(output->grid, i);
		add_heading(output, i);
		if (headings) {
			const struct value heading = value_text(text_string(&output->line));

			grid_add(output->grid, &heading);
		}
		output->line.length = 0;
	}
	grid_end_heading(output->grid);
}

static void grid_row(struct output *output, const struct value *row)
{
	for (size_t i = 0; i < output->shown_count; i++)
		grid_add(output->grid, &row[output->shown[i].column]);
}

static void open_table(struct output *output, bool headings)
{
	enum utf8_locale locale;

	if (!output->type->tree && !isatty(fileno(output->stream))) {
		open_grid(output, headings);
		return;
	}
	// libsmartcols loops for ever on a cell that it cannot decode.
	locale = use_utf8_locale();
	output->table = scols_new_table();
	if (!output->table)
		errx(EXIT_FAILURE, "out of memory");
	scols_table_set_stream(output->table, output->stream);
	scols_table_enable_noheadings(output->table, !headings);
	scols_table_enable_noencoding(output->table, locale != UTF8_UNAVAILABLE);
	scols_table_enable_ascii(output->table, locale != UTF8_NATIVE);
	scols_table_enable_colors(output->table, wants_colour(output->stream));
	scols_table_set_column_separator(output->table, "  ");
	for (size_t i = 0; i < output->shown_count; i++) {
		const unsigned int flags = output->type->columns[output->shown[i].column].flags;

		add_heading(output, i);
		if (!scols_table_new_column(output->table, text_string(&output->line), 0,
					    (flags & COLUMN_RIGHT ? SCOLS_FL_RIGHT : 0) |
						    (flags & COLUMN_TRUNCATE ? SCOLS_FL_TRUNC : 0) |
						    (flags & COLUMN_WRAP ? SCOLS_FL_WRAP : 0) |
						    (output->type->tree && !i ? SCOLS_FL_TREE : 0)))
			errx(EXIT_FAILURE, "out of memory");
		output->line.length = 0;
	}
}

static void end_field(struct output *output, size_t position)
{
	if (position + 1 == output->shown_count)
		text_char(&output->line, '\n');
	else
		text_char(&output->line, output->format == FORMAT_CSV ? ',' : '\t');
}

static enum format choose_format(const struct output_options *options, bool stream)
{
	if (options->json && options->csv)
		usage_error("choose one of --json and --csv");
	if (output_is_table(options))
		return stream ? FORMAT_TABS : FORMAT_TABLE;
	return options->json ? FORMAT_JSON : FORMAT_CSV;
}

struct output *output_open(const struct output_options *options, const struct record_type *type)
{
	struct output *output = xcalloc(1, sizeof(*output));
	const char *asked = options->columns;

	output->type = type;
	output->format = choose_format(options, type->stream);
	output->stream = options->stream ? options->stream : stdout;
	output->shown = xcalloc(type->count, sizeof(*output->shown));
	if (!asked || *asked == '+')
		show_list(output, output_is_table(options) ? type->brief : NULL);
	if (asked)
		show_list(output, asked + (*asked == '+'));
	if (!output->shown_count)
		usage_error("--output needs at least one column");

	if (output->format == FORMAT_TABLE) {
		open_table(output, !options->no_headings);
	} else if (output->format != FORMAT_JSON && !options->no_headings) {
		for (size_t i = 0; i < output->shown_count; i++) {
			add_heading(output, i);
			end_field(output, i);
		}
		text_write(&output->line, output->stream);
	}
	return output;
}

static struct libscols_line *table_row(struct output *output, const struct value *row,
				       struct libscols_line *parent)
{
	static const char *const colours[] = {
		[TONE_GOOD] = "green", [TONE_WARNING] = "brown", [TONE_BAD] = "red"
	};
	struct libscols_line *line = scols_table_new_line(output->table, parent);

	for (size_t i = 0; i < output->shown_count; i++) {
		const struct value *value = &row[output->shown[i].column];

		value_print_human(&output->line, value);
		if (!line || scols_line_set_data(line, i, text_string(&output->line)))
			errx(EXIT_FAILURE, "out of memory");
		if (value->tone != TONE_PLAIN)
			scols_cell_set_color(scols_line_get_cell(line, i), colours[value->tone]);
		output->line.length = 0;
	}
	return line;
}

void output_row_with(struct output *output, const struct value *row, const struct text *members)
{
	struct text *line = &output->line;

	for (const struct shown *shown = output->shown, *end = shown + output->shown_count;
	     shown < end; shown++) {
		const struct value *value = &row[shown->column];
		const size_t key_end = line->length + shown->key_length;

		// A copy of fixed size compiles to a few moves, and brings a null with it.
		memcpy(text_reserve(line, KEY_MAX), shown->key, KEY_MAX);
		if (value->kind == VALUE_UNKNOWN) {
			line->length = key_end + strlen("null");
		} else if (value->kind == VALUE_UINT && value->uint < 10) {
			line->data[key_end] = (char)('0' + value->uint);
			line->length = key_end + 1;
		} else {
			line->length = key_end;
			value_print_json(line, value);
		}
	}
	if (members && members->length)
		text_bytes(line, members->data, members->length);
	text_add(line, "}\n");
	text_write(line, output->stream);
}

void output_row(struct output *output, const struct value *row)
{
	if (output->grid) {
		grid_row(output, row);
		return;
	}
	if (output->format == FORMAT_TABLE) {
		output->parent = table_row(output, row, NULL);
		return;
	}
	if (output->format == FORMAT_JSON) {
		output_row_with(output, row, NULL);
		return;
	}
	for (size_t i = 0; i < output->shown_count; i++) {
		if (output->format == FORMAT_CSV)
			value_print_csv(&output->line, &row[output->shown[i].column]);
		else
			value_print_human(&output->line, &row[output->shown[i].column]);
		end_field(output, i);
	}
	text_write(&output->line, output->stream);
}

void output_child_row(struct output *output, const struct value *row)
{
	if (output->format == FORMAT_TABLE && output->type->tree)
		table_row(output, row, output->parent);
	else
		output_row(output, row);
}

void output_flush(struct output *output)
{
	if (output->grid)
		grid_print(output->grid, output->stream);
	if (output->table) {
		scols_print_table(output->table);
		scols_table_remove_lines(output->table);
		output->parent = NULL;
	}
	flush_stream(output->stream);
}

void output_close(struct output *output)
{
	if (!output)
		return;
	output_flush(output);
	grid_free(output->grid);
	scols_unref_table(output->table);
	text_free(&output->line);
	free(output->shown);
	free(output);
}
