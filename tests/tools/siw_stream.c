// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Builds one direction of an iWARP connection, byte by byte as the RFCs lay it out. */
#include "siw_stream.h"

#include <isa-l/crc.h>
#include <sys/param.h>

void stream_add_startup(struct stream *stream, bool is_reply)
{
	const char parameters[] = {
		(char)((stream->markers ? 0x80 : 0) | (stream->crc ? 0x40 : 0)),
		1,
		0,
		3,
		'a',
		'b',
		'c',
	};

	text_add(&stream->bytes, is_reply ? "MPA ID Rep Frame" : "MPA ID Req Frame");
	text_bytes(&stream->bytes, parameters, sizeof(parameters));
	stream->origin = stream->dropped + stream->bytes.length;
}

static size_t since_marker(const struct stream *stream)
{
	return (stream->dropped + stream->bytes.length - stream->origin) % 512;
}

static void add_marker_if_due(struct stream *stream, size_t length_field)
{
	uint8_t marker[4];

	if (!stream->markers || since_marker(stream))
		return;
	store_be32(marker, (uint32_t)(stream->bytes.length - length_field));
	text_bytes(&stream->bytes, (char *)marker, sizeof(marker));
}

static void add(struct stream *stream, size_t length_field, const uint8_t *data, size_t len)
{
	while (len) {
		size_t step;

		add_marker_if_due(stream, length_field);
		step = MIN(len, 512 - since_marker(stream));
		text_bytes(&stream->bytes, (const char *)data, step);
		data += step;
		len -= step;
	}
}

static size_t put_header(uint8_t header[48], struct stream *stream, struct sent_fpdu *fpdu)
{
	const bool is_read = fpdu->opcode == 1, tagged = fpdu->opcode == 0 || fpdu->opcode == 2;

	header[2] = tagged ? 0xc1 : 0x41;
	header[3] = 0x40 | fpdu->opcode;
	if (tagged || fpdu->opcode == 4 || fpdu->opcode == 6)
		store_be32(header + 4, fpdu->stag);
	if (tagged) {
		store_be64(header + 8, fpdu->offset);
		return 16;
	}
	fpdu->msn = ++stream->msn[is_read];
	store_be32(header + 8, is_read);
	store_be32(header + 12, fpdu->msn);
	if (!is_read)
		return 20;
	store_be32(header + 20, fpdu->stag);
	store_be64(header + 24, fpdu->offset);
	store_be32(header + 32, fpdu->payload_len);
	store_be32(header + 36, ~fpdu->stag);
	store_be64(header + 40, ~fpdu->offset);
	fpdu->payload_len = 0;
	return 48;
}

void stream_add_fpdu(struct stream *stream, struct sent_fpdu *fpdu, const uint8_t *payload)
{
	uint8_t header[48] = { 0 }, trailer[4] = { 0 };
	size_t header_len = put_header(header, stream, fpdu), length_field;

	store_be16(header, (uint16_t)(header_len - 2 + fpdu->payload_len));
	fpdu->start = stream->bytes.length;
	add_marker_if_due(stream, fpdu->start);
	length_field = stream->bytes.length;
	add(stream, length_field, header, header_len);
	add(stream, length_field, payload, fpdu->payload_len);
	add(stream, length_field, trailer, -(size_t)fpdu->payload_len % 4);
	add_marker_if_due(stream, length_field);
	if (stream->crc)
		store_be32(trailer,
			   __builtin_bswap32(~crc32_iscsi(
				   (uint8_t *)stream->bytes.data + fpdu->start,
				   (int)(stream->bytes.length - fpdu->start), UINT32_MAX)));
	add(stream, length_field, trailer, sizeof(trailer));
	fpdu->end = stream->bytes.length;
}

void put_tcp_header(uint8_t *at, const uint16_t ports[2], uint32_t seq, uint32_t ack, uint8_t flags)
{
	memset(at, 0, TCP_HEADER_SIZE);
	store_be16(at, ports[0]);
	store_be16(at + 2, ports[1]);
	store_be32(at + 4, seq);
	store_be32(at + 8, ack);
	at[12] = TCP_HEADER_SIZE / 4 << 4;
	at[13] = flags;
	store_be16(at + 14, UINT16_MAX);
}
