# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# Builds sysfs trees under $TREE in the layouts of RTRS and IBTRS.
# shellcheck shell=bash

put() { # folder, then file=content...
	local dir=$1 pair
	[[ -d $dir/stats ]] || mkdir -p "$dir/stats"
	for pair in "${@:2}"; do printf '%s\n' "${pair#*=}" >"$dir/${pair%%=*}"; done
}

# add_session CLASS NAME: sets $SESSION to its folder.
add_session() {
	SESSION=$TREE/sys/devices/virtual/$1/$2
	mkdir -p "$SESSION/paths" "$TREE/sys/class/$1"
	ln -s "../../devices/virtual/$1/$2" "$TREE/sys/class/$1/$2"
	[[ $1 == *server ]] && return
	echo 'min-inflight (MI: 1)' >"$SESSION/mpath_policy"
	echo -1 >"$SESSION/max_reconnect_attempts"
	echo 'Usage: echo [<source addr>@]<destination addr> > add_path' >"$SESSION/add_path"
}

# add_path NAME HCA [FILE=CONTENT...]: a path of the last session, in that session's layout.
add_path() {
	local files=("hca_name=$2" hca_port=1 'disconnect=Usage: echo 1 > disconnect')
	case ${SESSION%/*} in
	*/rtrs-server) files+=('stats/rdma=10 40960 20 81920') ;;
	*/ibtrs-server)
		files+=('stats/rdma=10 40960 20 81920 3' 'stats/wc_completion=90 30'
			'stats/reset_all=echo 1 to reset all statistics')
		;;
	*/rtrs-client)
		files+=('cur_latency=12500 ns' 'stats/cpu_migration_from=3 4 '
			'stats/cpu_migration_to=4 3 ')
		;;&
	*/ibtrs-client)
		files+=(stats/wc_completion=2 $'stats/cpu_migration=     CPU0 CPU1\nfrom: 5 6\nto  : 6 5'
			$'stats/rdma_lat=<      1 ms: 0 0\n>=     1 ms: 0 0\n maximum ms: 0 0'
			$'stats/sg_entries=n\\cpu:    0    1\n=   1: 100.0    0\ntotal: 30 0')
		;;&
	*client)
		files+=(state=connected 'stats/rdma=10 40960 20 81920 3 7' 'stats/reconnects=2 5'
			'stats/reset_all=echo 1 to reset all statistics'
			'reconnect=Usage: echo 1 > reconnect' 'remove_path=Usage: echo 1 > remove_path')
		;;
	esac
	put "$SESSION/paths/$1" "${files[@]}" "${@:3}"
}

# add_disk rnbd|ibnbd NUMBER SESSION REMOTE [STATE]
add_disk() {
	local disk=$TREE/sys/block/$1$2
	mkdir -p "$TREE/sys/class/$1-client/ctl"
	echo Usage >"$TREE/sys/class/$1-client/ctl/map_device"
	put "$disk" size=32768 'stat=  63  0  504  179  20  0  2560  118  0  248  298'
	put "$disk/$1" "session=$3" "mapping_path=$4" access_mode=rw "state=${5:-open}"
}
