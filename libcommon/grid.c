// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
// An aligned table for files and pipes.
#include "grid.h"

#include <stdlib.h>
#include <sys/param.h>
#include <wchar.h>

#define GAP 2
#define WRITE_SIZE 32768

struct cell {
	uint32_t length;
	uint32_t width;
};

struct grid {
	struct text bytes;
	struct cell *cells;
	size_t count, capacity;
	size_t heading_bytes, heading_count;
	size_t column_count;
	struct {
		size_t width;
		bool right;
	} columns[];
};

struct grid *grid_new(size_t columns)
{
	struct grid *grid = xcalloc(1, sizeof(*grid) + columns * sizeof(grid->columns[0]));

	grid->column_count = columns;
	return grid;
}

void grid_free(struct grid *grid)
{
	if (grid) {
		text_free(&grid->bytes);
		free(grid->cells);
	}
	free(grid);
}

void grid_align_right(struct grid *grid, size_t column)
{
	grid->columns[column].right = true;
}

static bool is_ascii(const char *cell, size_t length)
{
	uint64_t seen = 0, word;

	for (; length >= sizeof(word); cell += sizeof(word), length -= sizeof(word)) {
		memcpy(&word, cell, sizeof(word));
		seen |= word;
	}
	while (length--)
		seen |= (uint8_t)*cell++;
	return !(seen & 0x8080808080808080);
}

static size_t width_of(const char *cell, size_t length)
{
	size_t width = 0;

	if (is_ascii(cell, length))
		return length;
	for (size_t at = 0; at < length;) {
		size_t size = 1;
		wchar_t wide = L' ';

		if (cell[at] & 0x80)
			size = mbrtowc(&wide, cell + at, length - at, &(mbstate_t){ 0 });
		at += size <= length - at ? size : 1;
		width += wide == L' ' ? 1 : (size_t)abs(wcwidth(wide));
	}
	return width;
}

void grid_add(struct grid *grid, const char *cell, size_t length)
{
	if (grid->count == grid->capacity)
		grid->cells =
			grow_array(grid->cells, grid->count, &grid->capacity, sizeof(struct cell));
	grid->cells[grid->count++] =
		(struct cell){ (uint32_t)length, (uint32_t)width_of(cell, length) };
	text_bytes(&grid->bytes, cell, length);
}

void grid_end_heading(struct grid *grid)
{
	grid->heading_bytes = grid->bytes.length;
	grid->heading_count = grid->count;
}

// Returns the width of a whole line.
static size_t measure(struct grid *grid)
{
	size_t total = 0;

	for (size_t column = 0; column < grid->column_count; column++) {
		size_t width = 0;

		for (size_t i = column; i < grid->count; i += grid->column_count)
			width = MAX(width, grid->cells[i].width);
		grid->columns[column].width = width;
		total += width + GAP;
	}
	return total;
}

// Returns where the next row's bytes start.
static const char *add_row(const struct grid *grid, const struct cell *cell, const char *bytes,
			   size_t line_width, struct text *out)
{
	size_t room = line_width;
	char *at, *end;

	for (size_t i = 0; i < grid->column_count; i++)
		room += cell[i].length - MIN(cell[i].length, cell[i].width);
	at = end = memset(text_reserve(out, room), ' ', room);
	for (size_t i = 0; i < grid->column_count; bytes += cell++->length, i++) {
		const size_t padding = grid->columns[i].width - cell->width;

		end = mempcpy(at + (grid->columns[i].right ? padding : 0), bytes, cell->length);
		at += cell->length + padding + GAP;
	}
	*end++ = '\n';
	out->length = (size_t)(end - out->data);
	return bytes;
}

void grid_print(struct grid *grid, FILE *stream)
{
	const size_t line_width = measure(grid);
	const char *bytes = grid->bytes.data;
	struct text out = { 0 };

	if (grid->count == grid->heading_count)
		return;
	for (size_t i = 0; i < grid->count; i += grid->column_count) {
		bytes = add_row(grid, &grid->cells[i], bytes, line_width, &out);
		if (out.length >= WRITE_SIZE)
			text_write(&out, stream);
	}
	text_write(&out, stream);
	text_free(&out);
	grid->bytes.length = grid->heading_bytes;
	grid->count = grid->heading_count;
}
