#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# What ibtrsctl would write, and what it refuses to. The kernel tests make the writes.
# shellcheck disable=SC2154 # bats sets stderr
load helper
load ibtrsctl

A=ip:10.1.0.1@ip:10.1.0.2
B=ip:10.2.0.1@ip:10.2.0.2
CLIENT=/sys/class/rtrs-client

setup() {
	TREE=$BATS_TEST_TMPDIR/tree
	add_disk rnbd 0 vm /dev/vg/vm
	add_session rtrs-client vm
	add_path "$A" hca0
	add_path "$B" hca1
}

dry() { ibtrsctl --sysroot "$TREE" "$1" -n "${@:2}"; }

writes() { # expected output, arguments...
	run -0 --separate-stderr dry "${@:2}"
	assert_equal "$output" "$1"
}

refuses() { # part of the message, arguments...
	run ! --separate-stderr dry "${@:2}"
	((status <= 2)) || fail "exit status $status"
	assert_equal "$output" ''
	assert_contains "$stderr" "$1"
}

@test "one of two paths may go, by any of its names" {
	for selection in "vm $A" 'vm 10.1.0.2' 10.1.0.1 '--hca hca0' '--hca hca0:1 vm' '--host 10.1.0.2'; do
		# shellcheck disable=SC2086
		writes "echo 1 > $CLIENT/vm/paths/$A/disconnect" disconnect $selection
	done
	writes "echo 1 > $CLIENT/vm/paths/$B/remove_path" remove-path vm "$B"
}

@test "the last working path is kept, also when several are selected" {
	for command in disconnect remove-path; do
		refuses 'no other working path' "$command" vm
		refuses 'no other working path' "$command" vm "$A" "$B"
		refuses 'no other working path' "$command" --all
	done
	for state in disconnected garbled; do
		add_path "$B" hca1 state=$state
		for command in disconnect remove-path reconnect readd-path; do
			refuses 'use --force' "$command" vm "$A"
		done
	done
	writes "echo 1 > $CLIENT/vm/paths/$A/disconnect" disconnect --force vm "$A"
}

@test "a drain that one session cannot take changes no session" {
	add_session rtrs-client z-single
	add_path "$A" hca0
	refuses "z-single $A: refused" disconnect --hca hca0
	assert_contains "$stderr" 'nothing was changed'
}

@test "a drain also stops a path that is retrying, and an idle port is already drained" {
	add_path "$A" hca0 state=disconnected
	writes "echo 1 > $CLIENT/vm/paths/$A/disconnect" disconnect --hca hca0
	mkdir -p "$TREE/sys/class/infiniband/hca2/ports/1"
	writes '' disconnect --hca hca2:1
	refuses 'no such RDMA device or port' disconnect --hca hca2:2
}

@test "names match exactly, and what is ambiguous is refused" {
	refuses 'name a session or a path' disconnect
	for name in v VM 'v*' '' . vm/ ../rtrs-client/vm; do
		refuses 'no session is named' disconnect -f "$name"
	done
	refuses 'no selected path matches' disconnect vm 10.1.0.20
	refuses 'not an IP address' disconnect vm 10.1.0
	refuses 'not an IP address' disconnect vm "../paths/ip:10.1.0.1"
	add_path ip:10.1.0.1@ip:10.1.0.3 hca0
	refuses '10.1.0.1 matches 2 paths' disconnect vm 10.1.0.1
	run -0 dry disconnect --all vm 10.1.0.1
	assert_equal "${#lines[@]}" 2
	add_session rtrs-server vm
	add_path "$A" hca0
	refuses 'add --client or --server' disconnect vm "$A"
	add_session ibtrs-client vm
	refuses 'add --layout' set vm --policy rr
	writes "echo rr > $CLIENT/vm/mpath_policy" set vm --policy rr --layout rtrs
}

@test "reconnect takes the paths that are down first" {
	add_path "$B" hca1 state=disconnected
	writes "echo 1 > $CLIENT/vm/paths/$B/reconnect
echo 1 > $CLIENT/vm/paths/$A/reconnect" reconnect vm
	echo 0 >"$SESSION/max_reconnect_attempts"
	refuses 'while the limit is 0' reconnect --force vm
	refuses 'only a client can do this' reconnect --server vm
}

@test "a server's drain says that it does not hold, and gives the client's commands" {
	add_session ibtrs-server "it's"
	add_path ip:10.1.0.1 hca0
	add_path ip:10.2.0.1 hca1
	writes "echo 1 > '/sys/class/ibtrs-server/it'\\''s/paths/ip:10.1.0.1/disconnect'
# ibtrsctl disconnect --client 'it'\\''s' ip:10.1.0.1" disconnect --server --hca hca0
	assert_contains "$stderr" 'clients reconnect by themselves'
	refuses 'no other working path' disconnect --server "it's"
}

@test "what a dry run prints does the same in a shell, whatever the name" {
	local name
	# shellcheck disable=SC2016
	for name in '$(false)' "a'b\\" $'new\nline\'\\' '*' $'\xff' 'ü'; do
		add_session rtrs-client "$name"
		dry set "$name" --max-reconnects 7 | sed "s|/sys/|$TREE&|" | bash -e
		assert_equal "$(<"$SESSION/max_reconnect_attempts")" 7
	done
}

@test "add-path takes plain addresses and keeps a session to one kind" {
	writes "echo ip:10.3.0.1@ip:10.3.0.2 > $CLIENT/vm/add_path" add-path vm 10.3.0.1@::ffff:10.3.0.2
	writes "echo ip:127.0.0.1 > $CLIENT/vm/add_path" add-path vm localhost
	refuses 'already has this path' add-path vm 10.3.0.2 10.1.0.2
	refuses 'given twice' add-path vm 10.3.0.2 ip:10.3.0.2
	refuses 'one kind, here IPv4' add-path vm fd00::2
	refuses 'takes no port' add-path vm 10.3.0.2:1234
	refuses 'not an IP address' add-path vm $'10.3.0.2\n'
	add_session ibtrs-client ib
	add_path gid:fec0:0000:0000:0000:0000:0000:0000:0002 hca0
	writes 'echo gid:fec0::1,gid:fec0::3 > /sys/class/ibtrs-client/ib/add_path' add-path ib fec0::1@FEC0::3
	writes 'echo 1 > /sys/class/ibtrs-client/ib/paths/gid:fec0:0000:0000:0000:0000:0000:0000:0002/remove_path
echo gid:fec0::2 > /sys/class/ibtrs-client/ib/add_path' readd-path -f ib
}

@test "set checks its values" {
	writes "echo ml > $CLIENT/vm/mpath_policy
echo -1 > $CLIENT/vm/max_reconnect_attempts" set vm --policy Min-Latency --max-reconnects unlimited
	refuses 'not round-robin' set vm --policy min
	refuses 'from 0 to 9999' set vm --max-reconnects 10000
	refuses 'give --policy' set vm
}

@test "reset never writes reset_all, and does not switch on IBTRS's histogram" {
	files() { dry reset "$@" | sed 's|.*/||' | xargs; }
	assert_equal "$(files vm "$A")" 'rdma reconnects cpu_migration_from'
	add_session ibtrs-client old
	add_path ip:10.0.0.2 hca0
	assert_equal "$(files old)" 'rdma reconnects cpu_migration wc_completion sg_entries'
	add_path ip:10.0.0.2 hca0 $'stats/rdma_lat=<      1 ms: 0 4\n maximum ms: 0 0'
	assert_contains "$(files old)" rdma_lat
	add_session ibtrs-server far
	add_path ip:10.0.0.1 hca0
	assert_equal "$(files far)" 'rdma wc_completion'
}

@test "recover writes only to what is broken" {
	writes '' recover
	add_path "$B" hca1 state=disconnected
	add_disk rnbd 1 vm /dev/vg/other closed
	writes "echo 1 > $CLIENT/vm/paths/$B/reconnect
echo 1 > /sys/block/rnbd1/rnbd/remap_device" recover
	add_session rtrs-client bare
	refuses 'give it one with add-path' recover bare
}

@test "map puts the port before the paths, and tells a GID from IPv6" {
	local to='> /sys/class/rnbd-client/ctl/map_device'
	writes "echo 'dest_port=99 sessname=new path=ip:fd00::1@ip:fd00::2 device_path=/dev/a nr_poll_queues=-1 access_mode=ro' $to" \
		map new /dev/a fd00::1@fd00:0::2 --port 99 --access RO --poll-queues all
	writes "echo 'sessname=new path=gid:fe80::2 device_path=/dev/a access_mode=rw' $to" map new /dev/a fe80::2
	writes "echo 'sessname=new path=ip:fe80::2%eth0 device_path=a access_mode=rw' $to" map new a fe80::2%eth0
	writes "echo 'sessname=vm device_path=/dev/a access_mode=rw' $to" map vm /dev/a
}

@test "no value can add options to map, or be cut short or ignored" {
	refuses 'holds a space' map 'new access_mode=rw' /dev/a 10.0.0.2
	refuses 'holds a space' map new '/dev/a device_path=/dev/b' 10.0.0.2
	refuses 'control character' map new $'/dev/a\n' 10.0.0.2
	refuses 'not an IP address' map new /dev/a '10.0.0.2 path=ip:10.0.0.3'
	refuses 'not ro, rw or migration' map new /dev/a 10.0.0.2 --access 'ro sessname=x'
	refuses 'RTRS forbids' map a.b /dev/a 10.0.0.2
	refuses "holds '..'" map new ../a 10.0.0.2
	refuses 'longer than 254' map "$(printf '%0255d' 0)" /dev/a 10.0.0.2
	refuses 'at most 6 paths' map new /dev/a 10.0.0.{1..7}
	refuses 'one kind' map new /dev/a 10.0.0.2 fd00::2
	refuses "give the server's address" map new /dev/a
	refuses 'exists and has no path ip:10.9.0.2' map vm /dev/a 10.9.0.2
}

@test "devices go by local or remote name, and only if that is unique" {
	for name in rnbd0 /dev/rnbd0 /dev/vg/vm; do
		writes 'echo normal > /sys/block/rnbd0/rnbd/unmap_device' unmap "$name"
	done
	writes 'echo force > /sys/block/rnbd0/rnbd/unmap_device' unmap --force --session vm
	refuses 'no device matches rnbd' unmap rnbd
	add_disk rnbd 1 other /dev/vg/vm
	refuses 'matches 2 devices' unmap /dev/vg/vm
	writes 'echo normal > /sys/block/rnbd1/rnbd/unmap_device' unmap /dev/vg/vm --session other
}

@test "resize counts sectors in 64 bits and does not shrink unasked" {
	writes 'echo 34359738368 > /sys/block/rnbd0/rnbd/resize' resize rnbd0 16T
	writes 'echo 4294967297 > /sys/block/rnbd0/rnbd/resize' resize rnbd0 4294967297s
	refuses 'use --force to shrink' resize rnbd0 8M
	writes 'echo 16384 > /sys/block/rnbd0/rnbd/resize' resize rnbd0 8MiB --force
	refuses 'not a multiple of 512' resize rnbd0 1000
	refuses 'not a size' resize rnbd0 20GB
	refuses 'not a size' resize rnbd0 16E
}

@test "remap --force unmaps nothing that it could not map again" {
	refuses 'give --port' remap --force rnbd0
	writes "echo normal > /sys/block/rnbd0/rnbd/unmap_device
echo 'dest_port=99 sessname=vm path=$A path=$B device_path=/dev/vg/vm access_mode=rw' > /sys/class/rnbd-client/ctl/map_device
echo mi > $CLIENT/vm/mpath_policy
echo -1 > $CLIENT/vm/max_reconnect_attempts" remap --force --port 99 rnbd0
	add_path ip:fe80::1@ip:fd00::2 hca0
	refuses 'none link-local' remap --force --port 99 rnbd0
	rm "$TREE/sys/block/rnbd0/rnbd/access_mode"
	refuses 'could not all be read' remap --force --port 99 rnbd0
}

@test "readd-path removes a path that is down only once it has shown that it can connect" {
	files() { dry readd-path vm "$B" "$@" | sed 's|.*/||' | xargs; }
	add_path "$B" hca1 state=disconnected
	assert_equal "$(files)" 'reconnect remove_path add_path'
	assert_equal "$(files --force)" 'remove_path add_path'
}

@test "a saved tree is never written to" {
	run -1 ibtrsctl --sysroot "$TREE" set vm --max-reconnects 3
	assert_contains "$output" 'is a saved tree'
	assert_equal "$(<"$SESSION/max_reconnect_attempts")" -1
}
