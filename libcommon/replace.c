// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
// Atomic replacement of a file.
#include "replace.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "message.h"

// The name is hidden and has another ending, so that no *.prom reader picks it up.
static int open_temporary(struct replacement *file, mode_t mode)
{
	const char *base = basename(file->target);
	const mode_t mask = umask(0);
	char *name =
		xasprintf("%.*s.%.200s.XXXXXX", (int)(base - file->target), file->target, base);
	int fd;

	umask(mask);
	fd = mkostemp(name, O_CLOEXEC);
	if (fd < 0) {
		free(name);
		return -1;
	}
	file->temporary = name;
	fchmod(fd, mode & ~mask);
	return fd;
}

int replacement_open(struct replacement *file, const char *path, mode_t mode)
{
	struct stat status;
	int fd, error;

	*file = (struct replacement){ .name = path };
	if (!strcmp(path, "-")) {
		file->stream = stdout;
		return 0;
	}
	if (!stat(path, &status) && !S_ISREG(status.st_mode)) {
		fd = open(path, O_WRONLY | O_CLOEXEC);
	} else {
		// A symbolic link stays, and what it points to is replaced.
		file->target = realpath(path, NULL);
		if (!file->target)
			file->target = xstrdup(path);
		fd = open_temporary(file, mode);
	}
	file->stream = fd < 0 ? NULL : fdopen(fd, "w");
	if (file->stream)
		return 0;
	error = -errno;
	if (fd >= 0)
		close(fd);
	replacement_abandon(file);
	return complain_errno(error, "cannot write %s", path);
}

int replacement_commit(struct replacement *file)
{
	int error = 0;

	if (file->stream == stdout)
		return deliver_stdout();
	if (!flush_stream(file->stream) ||
	    (file->temporary &&
	     (fsync(fileno(file->stream)) || rename(file->temporary, file->target)))) {
		error = complain_errno(errno ? -errno : -EIO, "cannot write %s", file->name);
	} else {
		free(file->temporary);
		file->temporary = NULL;
	}
	replacement_abandon(file);
	return error;
}

void replacement_abandon(struct replacement *file)
{
	if (file->stream && file->stream != stdout)
		fclose(file->stream);
	if (file->temporary)
		unlink(file->temporary);
	free(file->temporary);
	free(file->target);
	*file = (struct replacement){ 0 };
}
