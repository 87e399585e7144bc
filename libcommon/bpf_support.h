/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * What surrounds a BPF skeleton: why it cannot load, and giving up privilege once it has.
 * Link with $libbpf and $libcap. Reasons are clauses that fit after "cannot ...: ".
 */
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

/*
 * Call before opening a skeleton; modules ends with NULL. Returns NULL, or what is missing and how
 * to get it, to be freed. It also silences libbpf, unless LIBBPF_LOG_LEVEL is set.
 */
char *ebpf_prepare(const char *const *modules);
/* Why loading or attaching failed with this negative errno value. To be freed. */
char *ebpf_explain(int error);
/* NULL, or why a classic tracepoint cannot be attached. */
const char *ebpf_tracefs_obstacle(void);
bool ebpf_module_loaded(const char *module);

/*
 * One fentry or fexit program whose function the compiler has inlined would fail the whole load.
 * Call between open and load: it leaves such a program out and returns false.
 */
bool ebpf_keep_if_traceable(struct bpf_program *program);

/* Keeps the uid, and with keep_file_access the right to create and replace files anywhere. */
int ebpf_drop_capabilities(bool keep_file_access);
