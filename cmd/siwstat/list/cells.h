/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Groups of columns that several listings have: the owner, and the TCP connection. */
#pragma once

#include "listing.h"

/* Each group fills the cells from a first column on, in the order of its columns. */
enum {
	OWNER_COLUMN_COUNT = 4,
	ENDS_COLUMN_COUNT = 2,
	TCP_COLUMN_COUNT = 14
};

/* clang-format off */
#define DEVICE_COLUMN { "device", "the siw device", 0, "dev" }

#define OWNER_COLUMNS \
	{ "pid", "the owning process", COLUMN_RIGHT }, \
	{ "tid", "its thread that made the object", COLUMN_RIGHT }, \
	{ "comm", "the name of the process or kernel module", 0 }, \
	{ "kernel", "whether the kernel owns it", 0 }

#define ENDS_COLUMNS \
	{ "local", "local address and port", 0 }, \
	{ "peer", "remote address and port", 0 }

#define TCP_COLUMNS \
	{ "socket", "the TCP socket's inode, as ss -e shows it", COLUMN_RIGHT }, \
	{ "tcp_state", "its state", 0, "tcp" }, \
	{ "rtt_us", "smoothed round-trip time", COLUMN_RIGHT }, \
	{ "retrans", "segments sent again", COLUMN_RIGHT, "retr" }, \
	{ "recv_q", "bytes not yet read; of a listener, connections not yet accepted", COLUMN_RIGHT }, \
	{ "send_q", "bytes not yet acknowledged; of a listener, the backlog", COLUMN_RIGHT }, \
	{ "unacked", "segments in flight", COLUMN_RIGHT }, \
	{ "cwnd", "congestion window, in segments", COLUMN_RIGHT }, \
	{ "mss", "segment size", COLUMN_RIGHT }, \
	{ "idle_ms", "time since data last moved", COLUMN_RIGHT }, \
	{ "tx_bytes", "bytes sent and acknowledged", COLUMN_RIGHT }, \
	{ "rx_bytes", "bytes received", COLUMN_RIGHT }, \
	{ "tx_rate", "the same a second, with --watch", COLUMN_RIGHT }, \
	{ "rx_rate", "likewise", COLUMN_RIGHT }
/* clang-format on */

/* @cep and @socket may be NULL. */
void fill_owner(struct row *row, size_t first, const struct owner *owner);
void fill_ends(struct row *row, size_t first, const struct cep *cep);
void fill_tcp(struct row *row, size_t first, const struct tcp_socket *socket);
