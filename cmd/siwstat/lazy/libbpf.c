// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
// Stand-ins for the functions of libbpf that siwstat, its skeleton and libcommon call.
#include <bpf/libbpf.h>

#include "lazy.h"

static const char *const libbpf[] = { "libbpf.so.1", NULL };

/* clang-format off */
FORWARD(libbpf, int, bpf_map__fd, (const struct bpf_map *map), map)
FORWARD(libbpf, int, bpf_map__set_max_entries, (struct bpf_map *map, __u32 max_entries),
	map, max_entries)
FORWARD(libbpf, int, bpf_object__attach_skeleton, (struct bpf_object_skeleton *s), s)
FORWARD(libbpf, void, bpf_object__destroy_skeleton, (struct bpf_object_skeleton *s), s)
FORWARD(libbpf, int, bpf_object__load_skeleton, (struct bpf_object_skeleton *s), s)
FORWARD(libbpf, int, bpf_object__open_skeleton,
	(struct bpf_object_skeleton *s, const struct bpf_object_open_opts *opts), s, opts)
FORWARD(libbpf, const char *, bpf_program__section_name, (const struct bpf_program *prog), prog)
FORWARD(libbpf, int, bpf_program__set_attach_target,
	(struct bpf_program *prog, int attach_prog_fd, const char *attach_func_name),
	prog, attach_prog_fd, attach_func_name)
FORWARD(libbpf, int, bpf_program__set_autoload, (struct bpf_program *prog, bool autoload),
	prog, autoload)
FORWARD(libbpf, libbpf_print_fn_t, libbpf_set_print, (libbpf_print_fn_t fn), fn)
FORWARD(libbpf, int, ring_buffer__consume, (struct ring_buffer *rb), rb)
FORWARD(libbpf, void, ring_buffer__free, (struct ring_buffer *rb), rb)
FORWARD(libbpf, struct ring_buffer *, ring_buffer__new,
	(int map_fd, ring_buffer_sample_fn sample_cb, void *ctx, const struct ring_buffer_opts *opts),
	map_fd, sample_cb, ctx, opts)
/* clang-format on */
