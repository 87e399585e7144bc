// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
// Loads the BPF programs that read siw's own state, and collects what they report.
#include "driver.h"

#include <bpf/libbpf.h>
#include <sys/stat.h>
#include <unistd.h>

#include "index.h"
#include "libcommon/bpf_support.h"
#include "siwstat_driver.skel.h"

/* QPs and MRs are collected page by page, but all of a device's CEPs come at once. */
#define RING_SIZE_PAGED (512U << 10)
#define RING_SIZE_CEPS (16U << 20)

struct driver {
	struct siwstat_driver *skeleton;
	struct ring_buffer *ring;
	struct driver_record *records;
	size_t count, room;
	struct guid_map by_id;
};

static int take_record(void *ctx, void *data, size_t size)
{
	const struct driver_record *record = data;
	struct driver *driver = ctx;

	if (size < sizeof(*record))
		return 0;
	driver->records =
		grow_array(driver->records, driver->count, &driver->room, sizeof(*record));
	if (record->kind == DRIVER_QP || record->kind == DRIVER_MR)
		index_add(&driver->by_id,
			  1ULL + (record->kind == DRIVER_QP ? record->qp.qpn : record->mr.mrn),
			  driver->count);
	driver->records[driver->count++] = *record;
	return 0;
}

static int load(struct driver *driver, enum driver_record_kind kind)
{
	struct siwstat_driver *skeleton;
	struct stat pidns;
	int err;

	if (stat("/proc/self/ns/pid", &pidns))
		return -errno;
	driver->skeleton = skeleton = siwstat_driver__open();
	if (!skeleton)
		return -errno;
	skeleton->rodata->our_pid = (uint32_t)getpid();
	skeleton->rodata->our_pidns_dev = pidns.st_dev;
	skeleton->rodata->our_pidns_inode = pidns.st_ino;
	bpf_program__set_autoload(skeleton->progs.on_qp, kind == DRIVER_QP);
	bpf_program__set_autoload(skeleton->progs.on_mr, kind == DRIVER_MR);
	bpf_program__set_autoload(skeleton->progs.on_port, kind == DRIVER_CEP);
	bpf_map__set_max_entries(skeleton->maps.records,
				 kind == DRIVER_CEP ? RING_SIZE_CEPS : RING_SIZE_PAGED);
	err = siwstat_driver__load(skeleton);
	if (!err)
		err = siwstat_driver__attach(skeleton);
	if (err)
		return err;
	driver->ring =
		ring_buffer__new(bpf_map__fd(skeleton->maps.records), take_record, driver, NULL);
	return driver->ring ? 0 : -errno;
}

struct driver *driver_open(enum driver_record_kind kind, char **reason)
{
	static const char *const modules[] = { "ib_core", "siw", NULL };
	struct driver *driver;
	int err;

	*reason = ebpf_prepare(modules);
	if (*reason)
		return NULL;
	driver = xcalloc(1, sizeof(*driver));
	err = load(driver, kind);
	if (!err)
		return driver;
	*reason = ebpf_explain(err);
	driver_close(driver);
	return NULL;
}

void driver_close(struct driver *driver)
{
	if (!driver)
		return;
	ring_buffer__free(driver->ring);
	siwstat_driver__destroy(driver->skeleton);
	guid_map_free(&driver->by_id);
	free(driver->records);
	free(driver);
}

void driver_forget(struct driver *driver)
{
	ring_buffer__consume(driver->ring);
	guid_map_free(&driver->by_id);
	driver->count = 0;
	driver->skeleton->bss->records_lost = 0;
}

const struct driver_record *driver_find(struct driver *driver, uint32_t id)
{
	uint32_t position;

	ring_buffer__consume(driver->ring);
	position = guid_map_find(&driver->by_id, 1ULL + id);
	return position == GUID_MAP_NONE ? NULL : &driver->records[position];
}

bool driver_ceps(struct driver *driver, const struct driver_record **ceps, size_t *count)
{
	const struct driver_record *last;

	ring_buffer__consume(driver->ring);
	if (!driver->count || driver->skeleton->bss->records_lost)
		return false;
	*ceps = driver->records;
	*count = driver->count - 1;
	last = &driver->records[*count];
	return last->kind == DRIVER_WALK_END && last->walk_is_whole;
}
