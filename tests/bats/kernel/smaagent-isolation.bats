#!/usr/bin/env bats
# On a machine with real umad devices, a rehearsal cannot reach them.
# shellcheck disable=SC2016 # scripts for inner shells
load ../helper
load lab

setup_file() {
	modprobe ib_umad
	lab_add_device hide0 rxe 10.77.0.1
	lab_wait test -e /sys/class/infiniband_mad/umad0
	# Somewhere that another user can read.
	PREFIX=$(mktemp -d /tmp/smaagent-prefix.XXXXXX)
	mkdir "$PREFIX/bin"
	cp "$BUILD_DIR/bin/smaagent" "$PREFIX/bin"
	cp -r "$BUILD_DIR/lib" "$PREFIX"
	chmod -R a+rX "$PREFIX"
	export PREFIX NAMESPACES
	NAMESPACES=$(</proc/sys/user/max_user_namespaces)
}

teardown_file() {
	echo "$NAMESPACES" >/proc/sys/user/max_user_namespaces
	lab_remove_device hide0
	rm -rf "$PREFIX"
}

as_nobody() {
	(cd / && setpriv --reuid=65534 --regid=65534 --clear-groups "$PREFIX/bin/smaagent" "$@")
}

look='ibstat -l; env -u LD_PRELOAD ibstat -l 2>/dev/null
	find /dev/infiniband /sys/class/infiniband /sys/class/infiniband_mad -mindepth 1'

@test "root's command sees no real device, even without the preload" {
	run -0 smaagent run -- sh -c "$look"
	assert_equal "$output" sma0
	assert_contains "$(ibstat -l)" hide0
}

@test "nor does a user's, through run or exec" {
	run -0 as_nobody run --sm -- sh -c "$look"
	assert_equal "$output" sma0
	as_nobody start
	run as_nobody exec -- sh -c "$look"
	as_nobody stop
	assert_equal "$output" sma0
}

@test "one user cannot use another's fabric" {
	smaagent start private
	path=$(smaagent list -j | jq -r 'select(.name == "private").path')
	SMAAGENT_FABRIC=$path run as_nobody ctl ports
	smaagent stop private
	assert_equal "$status" 1
}

@test "where the devices cannot be hidden the command is refused" {
	echo 0 >/proc/sys/user/max_user_namespaces
	run -1 as_nobody run -- echo ran
	assert_contains "$output" "cannot be hidden"
	refute_contains "$output" $'\nran'
}

@test "a folder too small for the fabric is refused before anything can crash" {
	mount -t tmpfs -o size=1m,mode=700 small "$BATS_TEST_TMPDIR"
	SMAAGENT_DIR=$BATS_TEST_TMPDIR smaagent run --fat-tree 648 -- true 2>"$PREFIX/error" || status=$?
	umount "$BATS_TEST_TMPDIR"
	assert_equal "$status" 1
	assert_contains "$(<"$PREFIX/error")" "No space left on device"
}
