# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# Helpers for tests on the virtual HCA. Load ../helper and lab first. They keep their state in
# files, so what setup_file starts, any test or teardown_file can stop.
# shellcheck shell=bash

VHCA_DIR=$BATS_FILE_TMPDIR/vhca
export SMAAGENT_DIR=$VHCA_DIR/fabrics

# vhca_up [START_OPTION...]: starts the default fabric and attaches its home node as vhca0.
# With --routed the port is Active at once; otherwise see vhca_opensm.
vhca_up() {
	vhca_load
	smaagent start "$@" >/dev/null 3>&-
	vhca_attach vhca0
}

# The long timeout keeps a busy machine from passing for a stalled agent.
vhca_load() {
	[[ -d $VHCA_DIR ]] || mkdir "$VHCA_DIR"
	[[ -d /sys/module/ib_umad && -d /sys/module/ib_uverbs ]] || modprobe -a ib_umad ib_uverbs
	[[ -e /dev/vhca ]] || lab_insmod vhca agent_timeout=120
}

# vhca_attach DEVICE [ATTACH_OPTION...]: returns once the device is there.
vhca_attach() {
	local name
	read -r -t 60 name < <(exec smaagent attach --name "$@" 2>"$VHCA_DIR/$1.err" 3>&-) || true
	echo $! >"$VHCA_DIR/$1.pid"
	[[ $name == "$1" ]] || fail "$(<"$VHCA_DIR/$1.err")"
}

# vhca_opensm [OPENSM_OPTION...]: runs OpenSM on vhca0, with no preload, until SUBNET UP.
vhca_opensm() {
	local log=$VHCA_DIR/opensm.log guid
	guid=$(ibstat --port_list vhca0 | head -n 1)
	: >"$log"
	OSM_CACHE_DIR=$VHCA_DIR OSM_TMP_DIR=$VHCA_DIR \
		opensm --guid "$guid" --log_file "$log" -d2 --sweep 0 --timeout 2000 "$@" &>/dev/null 3>&- &
	echo $! >"$VHCA_DIR/opensm.pid"
	lab_wait grep -q 'SUBNET UP' "$log" || fail "$(<"$log")"
}

# vhca_signal SIGNAL DEVICE|opensm
vhca_signal() { kill "-$1" "$(<"$VHCA_DIR/$2.pid")"; }

# vhca_end DEVICE|opensm [SIGNAL]: ends that program, if it runs, and waits for it.
vhca_end() {
	local pid
	[[ -s $VHCA_DIR/$1.pid ]] || return 0
	read -r pid <"$VHCA_DIR/$1.pid"
	kill "-${2:-TERM}" "$pid" 2>/dev/null || true
	kill -CONT "$pid" 2>/dev/null || true
	# Polling is dear here, so it is left for a process that another shell started.
	wait "$pid" 2>/dev/null || true
	lab_wait vhca_has_exited "$pid"
	: >"$VHCA_DIR/$1.pid"
}

# The first thread is a zombie before the others have gone and the files are closed.
vhca_has_exited() {
	local status=
	read -r -d '' status 2>/dev/null <"/proc/$1/status" || true
	[[ ! $status || $status == *$'State:\tZ'*$'Threads:\t1\n'* ]]
}

# Ends the programs and the fabric, and leaves the module loaded.
vhca_stop() {
	local file
	vhca_end opensm KILL
	for file in "$VHCA_DIR"/*.pid; do
		file=${file##*/}
		vhca_end "${file%.pid}"
	done
	[[ ! -d $SMAAGENT_DIR/default.fabric ]] || smaagent stop &>/dev/null || true
}

vhca_down() {
	vhca_stop
	[[ ! -e /dev/vhca ]] || rmmod vhca
}

# vhca_port FILE [DEVICE [PORT]]: prints one of the port's sysfs files.
vhca_port() {
	local line
	read -r line <"/sys/class/infiniband/${2:-vhca0}/ports/${3:-1}/$1" && echo "$line"
}

# vhca_state_is DOWN|INIT|ARMED|ACTIVE [DEVICE [PORT]]
vhca_state_is() { [[ $(vhca_port state "${@:2}") == *": $1" ]]; }

# vhca_user_qps LID ud|uc|rc...: makes user QPs on vhca0; their numbers are in $VHCA_DIR/qps.out.
# `vhca_signal USR1 qps` sends a MAD to LID from each UD QP, and `vhca_end qps` destroys them.
vhca_user_qps() {
	local device
	device=$(grep -lx vhca0 /sys/class/infiniband_verbs/*/ibdev | cut -d/ -f5)
	: >"$VHCA_DIR/qps.out"
	vhca-user-qp "/dev/infiniband/$device" "$@" >"$VHCA_DIR/qps.out" 3>&- &
	echo $! >"$VHCA_DIR/qps.pid"
	lab_wait test -s "$VHCA_DIR/qps.out"
}
