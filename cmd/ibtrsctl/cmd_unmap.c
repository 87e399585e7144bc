// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
// unmap, remap and close: the commands that let go of devices.
#include <errno.h>
#include <unistd.h>

#include "change.h"
#include "commands.h"
#include "mapping.h"

#define CLOSE_TRIES 20
#define CLOSE_PAUSE_US 50000

struct release {
	struct control control;
	char *session;
	uint16_t port;
};

typedef int (*device_action)(struct release *release, const struct device *device);

static int run(struct release *release, enum side side, struct args args, device_action action)
{
	struct machine *machine = &release->control.machine;
	struct devices devices = { 0 };
	int error, result = 0;

	if (!args.count && !release->session)
		usage_error("name a device, or give --session");
	machine_require_side(machine, side);
	error = control_open(&release->control);
	if (!error)
		error = devices_select(machine, release->session, args.values[0], args.count,
				       &devices);
	for_each_device(device, &devices)
		if (!error && action(release, device))
			result = -EIO;
	devices_free(&devices);
	return machine_status(machine, error ? error : result);
}

static int unmap(struct release *release, const struct device *device)
{
	return device_unmap(&release->control, device, release->control.force);
}

int cmd_unmap(int argc, const char **argv)
{
	struct release release = { 0 };
	const struct poptOption options[] = {
		SESSION_OPTION(&release.session),
		FORCE_OPTION(&release.control, "even if it is in use"),
		CONTROL_OPTIONS(&release.control),
		POPT_TABLEEND,
	};
	const struct cli cli = {
		.usage = "[OPTION...] [DEVICE]",
		.about = "Unmap a device, named as here or as on the server.",
		.options = options,
		.examples = "  ibtrsctl unmap /dev/rnbd0\n"
			    "  ibtrsctl unmap --session vm1@store\n",
		.max_args = 1,
	};

	return run(&release, SIDE_CLIENT, cli_parse(&cli, argc, argv), unmap);
}

static bool can_be_made_again(const struct session *session)
{
	for_each_path(path, session)
		if (path->state != PATH_CONNECTED || !route_is_complete(&path->route))
			return false;
	return session->path_count && session->path_count <= MAP_PATHS_MAX;
}

// The session ends with its last device, so all that it takes to make it again is noted first.
static int map_afresh(struct release *release, const struct device *device,
		      const struct session *session)
{
	struct control *control = &release->control;
	const struct target target = device_target(device);
	const struct tuning tuning = session_read_tuning(&control->machine, session);
	struct mapping mapping = { device->layout, device->session,	  device->remote,
				   device->access, .port = release->port, .just_unmapped = true };
	struct count queues;
	int error = mapping_check(&mapping);

	if (!error && !can_be_made_again(session)) {
		target_complain(
			&target,
			"its session could not be made again as it is: it needs 1 to 6 paths, all connected and none link-local IPv6; use recover, or unmap and map");
		error = -EINVAL;
	}
	if (error)
		return error;
	for_each_path(path, session)
		mapping.routes[mapping.route_count++] = path->route;
	machine_read_counts(&control->machine, device->dir, "nr_poll_queues", &queues, 1);
	mapping.poll_queues = (int)queues.value;

	error = device_unmap(control, device, false);
	if (error)
		return error;
	error = device_map(control, &mapping);
	if (!error) {
		struct control quietly = *control;

		quietly.quiet = true;
		return session_tune(&quietly, session, &tuning);
	}
	target_complain(&target,
			"it is now unmapped; it was %s with access %s, over:", device->remote,
			device->access);
	for_each_path(path, session)
		complain("  %s", path->name);
	return error;
}

static int remap(struct release *release, const struct device *device)
{
	const struct target target = device_target(device);
	struct sessions sessions;
	int error = -ENOENT;

	if (!release->control.force) {
		if (device_is_closed(device))
			return device_reopen(&release->control, device);
		control_report(&release->control, &target,
			       "already open; if the server has closed it, use --force");
		return 0;
	}
	sessions_scan(&release->control.machine, device->session, &sessions);
	for_each_session(session, &sessions)
		if (session->layout == device->layout)
			error = map_afresh(release, device, session);
	if (!sessions.count)
		complain_no_session(&release->control.machine, device->session);
	sessions_free(&sessions);
	return error;
}

int cmd_remap(int argc, const char **argv)
{
	struct release release = { 0 };
	char *port = NULL;
	const struct poptOption options[] = {
		SESSION_OPTION(&release.session),
		FORCE_OPTION(&release.control, "unmap it, if not in use, and map it again"),
		PORT_OPTION(&port),
		CONTROL_OPTIONS(&release.control),
		POPT_TABLEEND,
	};
	const struct cli cli = {
		.usage = "[OPTION...] [DEVICE]",
		.about = "Open a closed device again.",
		.options = options,
		.examples = "  ibtrsctl remap --session vm1@store\n"
			    "  ibtrsctl remap --force rnbd0    after the server has closed it\n",
		.max_args = 1,
	};
	const struct args args = cli_parse(&cli, argc, argv);

	release.port = port ? (uint16_t)option_uint("--port", port, 1, UINT16_MAX) : 0;
	return run(&release, SIDE_CLIENT, args, remap);
}

// A server cannot see whether the client is using the device, so it has to assume so.
static int force_close(struct release *release, const struct device *device)
{
	const struct target target = device_target(device);
	int error = 0;

	if (!release->control.force) {
		target_complain(
			&target,
			"refused: the client has it mapped, and its I/O would fail; unmap it there, or use --force");
		return -EBUSY;
	}
	// The kernel takes the write and does nothing if the session is busy at that moment.
	for (int tries = release->control.dry_run ? 1 : CLOSE_TRIES; tries && !error; tries--) {
		error = control_write(&release->control, &target, "force_close", "1");
		if (!machine_has(&release->control.machine, device->dir, "."))
			break;
		usleep(CLOSE_PAUSE_US);
	}
	return error ? error : control_confirm_gone(&release->control, &target, "closed");
}

int cmd_close(int argc, const char **argv)
{
	struct release release = { 0 };
	const struct poptOption options[] = {
		SESSION_OPTION(&release.session),
		FORCE_OPTION(&release.control, "required, as the client's I/O will fail"),
		CONTROL_OPTIONS(&release.control),
		POPT_TABLEEND,
	};
	const struct cli cli = {
		.usage = "[OPTION...] [DEVICE]",
		.about = "On a server, take a device from a client that cannot unmap it.",
		.options = options,
		.examples = "  ibtrsctl close --force --session vm1@store /dev/vg/vm1\n",
		.max_args = 1,
	};

	return run(&release, SIDE_SERVER, cli_parse(&cli, argc, argv), force_close);
}
