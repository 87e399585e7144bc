# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# csquery fabric on ibsim, an SMA and PMA by other authors, loaded with a file that csquery saved.
load helper
load csquery-fabric

# umad2sim leaves files in the current folder.
on_fabric() { LD_PRELOAD=$UMAD2SIM "$@" 2> >(grep -v sim_connect >&2); }

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	export IBSIM_SOCKNAME=csquery-$$ SIM_HOST='node00000 HCA-1'
	UMAD2SIM=$(find /usr/lib*/ -maxdepth 3 -name libumad2sim.so -print -quit)
	export UMAD2SIM OSM_CACHE_DIR=$PWD OSM_TMP_DIR=$PWD
	smaagent run --fat-tree 40,8 --routed -- sh -c "smaagent ctl describe leaf1 'rack rows=12' &&
		csquery fabric --save-topology saved.topo"
	mkfifo console
	: >ibsim.log
	ibsim -s saved.topo <>console &>ibsim.log 3>&- &
	echo $! >ibsim.pid
	wait_until grep -q MaxMcastCap ibsim.log
	on_fabric opensm --once --log_file "$PWD/opensm.log" >/dev/null
}

teardown_file() { [[ ! -e $BATS_FILE_TMPDIR/ibsim.pid ]] || kill "$(<"$BATS_FILE_TMPDIR/ibsim.pid")"; }

# umad2sim copies 320 bytes out of its own buffers of 288.
setup() {
	cd "$BATS_FILE_TMPDIR" || return
	echo interceptor_via_lib:libumad2sim.so >asan.supp
	ASAN_OPTIONS+=:suppressions=$PWD/asan.supp
}

node_id() { grep -m 1 -E "^(Ca|Switch).*# \"$1[ \"]" saved.topo | cut -d '"' -f 2; }
has_errors() { on_fabric perfquery "$@" | grep -q '^SymbolErrorCounter:\.*[1-9]'; }
lid_of() { on_fabric csquery fabric --all --csv --no-headings -o lid "$1" | uniq; }

@test "finds what ibnetdiscover does" {
	assert_finds_what_ibnetdiscover_does
	assert_equal "$(on_fabric ibnetdiscover | grep -c '^\[')" "$(grep -c '^\[' saved.topo)"
}

@test "reads what perfquery and ibqueryerrors do, and resets it" {
	local leaf host
	leaf=$(lid_of leaf2) host=$(lid_of node00007)
	cat >console <<-EOF
		PerformanceSet "$(node_id leaf2)"[3] PortCounters.PortXmitDiscards=1234
		PerformanceSet "$(node_id leaf2)"[3] PortCounters.LocalLinkIntegrityErrors=9
		PerformanceSet "$(node_id leaf2)"[3] PortCountersExtended.PortRcvData=5000000000
		PerformanceSet "$(node_id node00007)"[1] PortCounters.SymbolErrorCounter=77
	EOF
	wait_until has_errors "$host" 1
	assert_reads_what_perfquery_does "$leaf" 3
	assert_reads_what_perfquery_does "$host" 1
	assert_lists_what_ibqueryerrors_does

	on_fabric csquery fabric --reset >/dev/null
	run -1 has_errors "$host" 1
}
