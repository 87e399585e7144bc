// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
// Finds the process behind a thread ID, reading /proc once for each.
#include "owners.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>

#include "index.h"
#include "libcommon/sysfs.h"

static bool read_proc(pid_t pid, const char *file, char *text, size_t size)
{
	char path[64];

	snprintf(path, sizeof(path), "/proc/%d/%s", pid, file);
	return sysfs_read(AT_FDCWD, path, text, size) >= 0;
}

static struct owner read_owner(pid_t tid)
{
	static const char label[] = "\nTgid:";
	struct owner owner = { .tid = tid, .pid = tid };
	char status[4096];
	const char *tgid;

	/* The name above it cannot forge this line: status escapes newlines. */
	if (read_proc(tid, "status", status, sizeof(status)) && (tgid = strstr(status, label)))
		owner.pid = (pid_t)strtol(tgid + strlen(label), NULL, 10);
	if (!read_proc(owner.pid, "comm", owner.name, sizeof(owner.name)))
		owner.name[0] = '\0';
	return owner;
}

struct owner owners_find(struct owners *owners, pid_t tid)
{
	uint32_t index;

	if (!tid)
		return (struct owner){ 0 };
	index = guid_map_find(&owners->by_tid, (uint64_t)tid);
	if (index != GUID_MAP_NONE)
		return owners->known[index];
	owners->known =
		grow_array(owners->known, owners->count, &owners->room, sizeof(struct owner));
	owners->known[owners->count] = read_owner(tid);
	index_add(&owners->by_tid, (uint64_t)tid, owners->count);
	return owners->known[owners->count++];
}

void owners_free(struct owners *owners)
{
	guid_map_free(&owners->by_tid);
	free(owners->known);
	*owners = (struct owners){ 0 };
}
