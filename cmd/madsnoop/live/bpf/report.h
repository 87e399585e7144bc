/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What every hook does: find the port, ask the filter, and begin a record. */
#pragma once

#include <linux/bpf.h>
#include <linux/ptrace.h>
#include <stdbool.h>

#include <bpf/bpf_core_read.h>
#include <bpf/bpf_endian.h>
#include <bpf/bpf_helpers.h>
#include <bpf/bpf_tracing.h>

#include "cmd/madsnoop/live/record.h"
#include "kernel.h"

/*
 * A pointer whose type the verifier knows can be followed directly, which is many times faster.
 * Those that come from a kprobe cannot.
 */
enum pointer {
	UNTYPED,
	TYPED,
};
#define READ(pointer, base, member) \
	((pointer) == TYPED ? (base)->member : BPF_CORE_READ(base, member))

struct record_ring {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
	__uint(max_entries, 16 << 20);
};

extern struct record_ring records SEC(".maps");
extern const volatile struct live_filter filter;
extern bool capturing;
extern __u64 lost;

int is_chosen_interface(const struct live_envelope *envelope);

static __always_inline bool is_wanted(const struct live_envelope *envelope, __u8 mgmt_class)
{
	return filter.classes[mgmt_class] && filter.qps[envelope->qp & 1] &&
	       (!filter.interface_count || is_chosen_interface(envelope));
}

static __always_inline struct live_record *begin(enum live_kind kind,
						 const struct live_envelope *envelope)
{
	struct live_record *record;

	if (!capturing)
		return NULL;
	record = bpf_ringbuf_reserve(&records, sizeof(*record), 0);
	if (!record) {
		__sync_fetch_and_add(&lost, 1);
		return NULL;
	}
	record->boot_ns = bpf_ktime_get_boot_ns();
	record->envelope = *envelope;
	record->kind = kind;
	record->retries = 0;
	record->status = 0;
	return record;
}

static __always_inline void read_header(struct mad_header *header, const void *mad)
{
	bpf_probe_read_kernel(header, sizeof(*header), mad);
}

static __always_inline void name_device(struct live_envelope *envelope,
					const struct ib_device *device, enum pointer pointer)
{
	if (pointer == TYPED)
		__builtin_memcpy(envelope->device, __builtin_assume_aligned(device->name, 8),
				 sizeof(envelope->device));
	else
		BPF_CORE_READ_INTO(&envelope->device, device, name);
}

static __always_inline void locate_agent(struct live_envelope *envelope,
					 const struct ib_mad_agent *agent, enum pointer pointer)
{
	const struct ib_qp *qp = READ(pointer, agent, qp);

	name_device(envelope, READ(pointer, agent, device), pointer);
	envelope->port = READ(pointer, agent, port_num);
	envelope->qp = READ(pointer, qp, qp_num);
}

/* The verifier does not let a typed pointer step back to what lies before it; a copy may. */
static __always_inline const void *step_back(const void *pointer, __u32 bytes)
{
	const __u64 address = (__u64)pointer;
	__u64 copy;

	bpf_probe_read_kernel(&copy, sizeof(copy), &address);
	return (const void *)(copy - bytes);
}
