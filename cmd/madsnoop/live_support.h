/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Fits the BPF programs to this kernel, and drops capabilities once they are attached. */
#pragma once

#include <stdbool.h>

struct bpf_program;

#ifdef __clang_analyzer__
/* The analyzer assumes that no system library frees its argument, and sees skeletons leak. */
struct bpf_object_skeleton;
// NOLINTNEXTLINE(readability-redundant-declaration)
void bpf_object__destroy_skeleton(struct bpf_object_skeleton *s)
	__attribute__((ownership_takes(malloc, 1)));
#endif

/* NULL, or why a classic tracepoint cannot be attached. */
const char *ebpf_tracefs_obstacle(void);

/*
 * One fentry or fexit program whose function the compiler has inlined would fail the whole load.
 * Call between open and load: it leaves such a program out and returns false.
 */
bool ebpf_keep_if_traceable(struct bpf_program *program);

/* Keeps the uid, and with keep_file_access the right to create and replace files anywhere. */
int ebpf_drop_capabilities(bool keep_file_access);
