// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * The least that a reader of sysfs can do: open, read and close each file named on standard input.
 * usage: read-files ROUNDS <LIST
 */
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void read_file(int dir, const char *name)
{
	const int fd = openat(dir, name, O_RDONLY);
	char value[64];

	if (fd < 0 || read(fd, value, sizeof(value)) < 0)
		err(EXIT_FAILURE, "%s", name);
	close(fd);
}

/* A line that ends in a slash is the folder of the files that follow it. */
static void read_all(const char *list, const char *end)
{
	int dir = open(".", O_PATH);

	for (const char *name = list; name < end; name += strlen(name) + 1) {
		if (name[strlen(name) - 1] != '/') {
			read_file(dir, name);
			continue;
		}
		close(dir);
		dir = open(name, O_PATH);
	}
	close(dir);
}

int main(int argc, char **argv)
{
	char *list = NULL;
	size_t room = 0;
	ssize_t length;

	if (argc != 2)
		errx(2, "usage: read-files ROUNDS <LIST");
	length = getdelim(&list, &room, '\0', stdin);
	for (ssize_t i = 0; i < length; i++)
		if (list[i] == '\n')
			list[i] = '\0';
	for (long rounds = strtol(argv[1], NULL, 10); rounds > 0 && length > 0; rounds--)
		read_all(list, list + length);
	free(list);
	return 0;
}
