// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
// Stand-ins for the functions of libpcap that siwstat calls.
#include <pcap/pcap.h>

#include "lazy.h"

/* Debian gives the same interface an older name. */
static const char *const libpcap[] = { "libpcap.so.1", "libpcap.so.0.8", NULL };

/* clang-format off */
FORWARD(libpcap, int, pcap_activate, (pcap_t *p), p)
FORWARD(libpcap, void, pcap_close, (pcap_t *p), p)
FORWARD(libpcap, int, pcap_compile,
	(pcap_t *p, struct bpf_program *program, const char *text, int optimize, bpf_u_int32 mask),
	p, program, text, optimize, mask)
FORWARD(libpcap, pcap_t *, pcap_create, (const char *interface, char *why), interface, why)
FORWARD(libpcap, int, pcap_datalink, (pcap_t *p), p)
FORWARD(libpcap, void, pcap_freecode, (struct bpf_program *program), program)
FORWARD(libpcap, int, pcap_get_selectable_fd, (pcap_t *p), p)
FORWARD(libpcap, char *, pcap_geterr, (pcap_t *p), p)
FORWARD(libpcap, int, pcap_next_ex, (pcap_t *p, struct pcap_pkthdr **header, const u_char **data),
	p, header, data)
FORWARD(libpcap, int, pcap_set_buffer_size, (pcap_t *p, int size), p, size)
FORWARD(libpcap, int, pcap_set_timeout, (pcap_t *p, int ms), p, ms)
FORWARD(libpcap, int, pcap_set_tstamp_precision, (pcap_t *p, int precision), p, precision)
FORWARD(libpcap, int, pcap_setfilter, (pcap_t *p, struct bpf_program *program), p, program)
FORWARD(libpcap, int, pcap_setnonblock, (pcap_t *p, int nonblock, char *why), p, nonblock, why)
FORWARD(libpcap, int, pcap_stats, (pcap_t *p, struct pcap_stat *stats), p, stats)
FORWARD(libpcap, const char *, pcap_statustostr, (int status), status)
/* clang-format on */
