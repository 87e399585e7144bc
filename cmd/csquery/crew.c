// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
// Worker processes that claim jobs from a shared counter and send the results down pipes.

#include "crew.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "libcommon/watch.h"

#include "reserve.h"

/* How long a silence means that the workers are held up. */
#define PATIENCE_MS 50
#define READ_SIZE ((size_t)65536)

/* Shared with the workers. */
struct board {
	atomic_size_t next;
	_Atomic pid_t claimed_by[];
};

/* Each result follows one of these, and is padded to a multiple of its size. */
struct frame {
	alignas(max_align_t) uint32_t index;
	int error;
	size_t size;
};

struct shift {
	struct crew *crew;
	struct board *board;
	struct job *jobs;
	size_t count;
	const struct work *work;
};

static size_t padded(size_t size)
{
	return (size + sizeof(struct frame) - 1) / sizeof(struct frame) * sizeof(struct frame);
}

static bool do_job(const struct shift *shift, size_t index, FILE *pipe)
{
	static const struct frame padding;
	struct frame frame = { .index = (uint32_t)index };
	char *result = NULL;
	FILE *stream = open_memstream(&result, &frame.size);

	if (!stream)
		return false;
	frame.error = shift->work->do_job(index, stream, shift->work->ctx);
	if (fclose(stream))
		return false;
	fwrite(&frame, sizeof(frame), 1, pipe);
	fwrite(result, 1, frame.size, pipe);
	fwrite(&padding, 1, padded(frame.size) - frame.size, pipe);
	free(result);
	return !fflush(pipe);
}

static void close_all_but(int one, int other)
{
	int highest = one > other ? one : other;

	for (int fd = 0; fd < highest; fd++)
		if (fd != one && fd != other)
			close(fd);
	closefrom(highest + 1);
}

/* If it gets stuck, it must hold neither the state's lock nor a pipe that someone is reading. */
static _Noreturn void labour(const struct shift *shift, int fd)
{
	pid_t self = getpid();
	char buffer[READ_SIZE];
	FILE *pipe;

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	close_all_but(fd, shift->work->keep_fd);
	pipe = fdopen(fd, "w");
	if (!pipe || setvbuf(pipe, buffer, _IOFBF, sizeof(buffer)))
		_exit(EXIT_FAILURE);

	for (size_t index; (index = shift->board->next++) < shift->count;) {
		if (shift->jobs[index].error == -EBUSY)
			continue;
		shift->board->claimed_by[index] = self;
		if (!do_job(shift, index, pipe))
			_exit(EXIT_FAILURE);
	}
	_exit(EXIT_SUCCESS);
}

static int hire(struct shift *shift)
{
	struct crew *crew = shift->crew;
	int fds[2], err;
	pid_t pid;

	if (crew->count == CREW_MAX)
		return -EAGAIN;
	if (pipe2(fds, O_CLOEXEC))
		return -errno;
	pid = fork();
	if (!pid)
		labour(shift, fds[1]);
	err = pid < 0 ? -errno : 0;
	close(fds[1]);
	if (err)
		close(fds[0]);
	else
		crew->workers[crew->count++] = (struct worker){ .pid = pid, .fd = fds[0] };
	return err;
}

static int receive(struct worker *worker)
{
	ssize_t got;

	RESERVE(worker->output, worker->room, worker->size + READ_SIZE);
	got = read(worker->fd, worker->output + worker->size, worker->room - worker->size);
	if (got < 0)
		return errno == EINTR ? 0 : -errno;
	worker->size += (size_t)got;
	if (!got) {
		close(worker->fd);
		worker->fd = -1;
		waitpid(worker->pid, NULL, 0);
		worker->pid = 0;
	}
	return 0;
}

/* Returns how many workers spoke within @ms, -ECHILD if none is left, or another error. */
static int listen_to_workers(struct crew *crew, int ms)
{
	struct pollfd fds[CREW_MAX];
	bool anyone = false;
	int ready;

	for (size_t i = 0; i < crew->count; i++) {
		fds[i] = (struct pollfd){ .fd = crew->workers[i].fd, .events = POLLIN };
		anyone |= fds[i].fd >= 0;
	}
	if (!anyone)
		return -ECHILD;
	ready = poll(fds, crew->count, ms);
	if (ready < 0)
		return errno == EINTR ? 1 : -errno;
	for (size_t i = 0; i < crew->count; i++) {
		int err = fds[i].revents ? receive(&crew->workers[i]) : 0;

		if (err)
			return err;
	}
	return ready;
}

static int supervise(struct shift *shift, int64_t allowed_ns)
{
	int64_t deadline = clock_ns(CLOCK_MONOTONIC) + allowed_ns;
	size_t hires = 1;
	int err = hire(shift);

	while (!err) {
		int64_t left_ms = (deadline - clock_ns(CLOCK_MONOTONIC)) / NS_PER_MS;
		bool unclaimed;
		int spoke;

		if (left_ms <= 0)
			break;
		spoke = listen_to_workers(shift->crew,
					  left_ms < PATIENCE_MS ? (int)left_ms : PATIENCE_MS);
		unclaimed = shift->board->next < shift->count;
		if (spoke == -ECHILD && !unclaimed)
			break;
		if (spoke == -ECHILD) {
			err = hire(shift);
		} else if (spoke < 0) {
			err = spoke;
		} else if (!spoke && unclaimed) {
			/* One dead adapter stops all its functions, so hire ever faster. */
			for (size_t i = 0; i < hires && shift->board->next < shift->count; i++)
				hire(shift);
			hires = hires < CREW_MAX ? 2 * hires : hires;
		}
	}
	return err;
}

static void take_results(const struct worker *worker, struct job *jobs)
{
	for (size_t at = 0; worker->size - at >= sizeof(struct frame);) {
		const struct frame *frame = (const void *)(worker->output + at);

		at += sizeof(*frame);
		if (worker->size - at < padded(frame->size))
			return;
		jobs[frame->index].error = frame->error;
		jobs[frame->index].result = frame + 1;
		jobs[frame->index].size = frame->size;
		at += padded(frame->size);
	}
}

static void dismiss(const struct shift *shift, struct worker *worker)
{
	for (size_t i = 0; i < shift->count; i++) {
		if (shift->board->claimed_by[i] == worker->pid && shift->jobs[i].error == -ECHILD) {
			shift->jobs[i].error = -ETIME;
			worker->stuck_on = shift->jobs[i].key;
		}
	}
	kill(worker->pid, SIGKILL);
	close(worker->fd);
	worker->fd = -1;
}

/* Keeps only the workers that outlived SIGKILL, so that no more pile up behind them. */
static void tidy(struct crew *crew)
{
	size_t kept = 0;

	for (size_t i = 0; i < crew->count; i++) {
		const struct worker *worker = &crew->workers[i];

		free(worker->output);
		if (worker->pid && !waitpid(worker->pid, NULL, WNOHANG))
			crew->workers[kept++] = (struct worker){ .pid = worker->pid,
								 .fd = -1,
								 .stuck_on = worker->stuck_on };
	}
	crew->count = kept;
}

int crew_run(struct crew *crew, struct job *jobs, size_t count, const struct work *work,
	     int64_t allowed_ns)
{
	size_t board_size = sizeof(struct board) + count * sizeof(pid_t);
	struct shift shift = { .crew = crew, .jobs = jobs, .count = count, .work = work };
	int err;

	tidy(crew);
	for (size_t i = 0; i < count; i++) {
		jobs[i] = (struct job){ .key = jobs[i].key, .error = -ETIME };
		for (size_t w = 0; w < crew->count; w++)
			if (crew->workers[w].stuck_on == jobs[i].key)
				jobs[i].error = -EBUSY;
	}
	if (!count)
		return 0;
	shift.board =
		mmap(NULL, board_size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	if (shift.board == MAP_FAILED)
		return -errno;

	err = supervise(&shift, allowed_ns);
	/* A job that was claimed ended with its worker, unless what follows shows otherwise. */
	for (size_t i = 0; i < count; i++)
		if (shift.board->claimed_by[i])
			jobs[i].error = -ECHILD;
	for (size_t i = 0; i < crew->count; i++) {
		take_results(&crew->workers[i], jobs);
		if (crew->workers[i].fd >= 0)
			dismiss(&shift, &crew->workers[i]);
	}
	munmap(shift.board, board_size);
	return err;
}

void crew_free(struct crew *crew)
{
	tidy(crew);
}
