#!/usr/bin/env bats
# Many clients, many MADs, threads, and sudden death.
# shellcheck disable=SC2016,SC2154 # scripts for inner shells; smaagent.bash sets background
load helper
load smaagent

@test "256 clients at once" {
	smaagent start --fat-tree 256 --routed
	for lid in {1..256}; do
		in_background smaagent exec --node "lid:$lid" -- ibping -S
	done
	all_serving() { [[ $(ctl clients -o agents --csv | grep -cx 2) == 256 ]]; }
	wait_until all_serving
	inside sh -c 'for lid in $(seq 256); do ibping -f -c 1 -t 60000 $lid; done' >pings
	assert_equal "$(grep -c ' 1 received' pings)" 256
	kill "${background[@]}"
	wait_until clients_are 0
}

@test "10,000 MADs outstanding, at an SMA, at the SA and in the void" {
	smaagent start --sm-option max_msg_fifo_timeout=0
	assert_equal "$(load_result -d 0,1,5 -n 30000 -w 10000)" 'answered 30000 failed 0 timed_out 0'
	assert_equal "$(load_result --sa -l 1 -n 10000 -w 10000)" 'answered 10000 failed 0 timed_out 0'
	assert_equal "$(load_result -l 99 -n 10000 -w 10000 -t 50 -r 1)" 'answered 0 failed 0 timed_out 10000'
}

@test "past the limit on outstanding MADs a send fails at once" {
	smaagent start --routed
	run -1 inside mad-load -l 99 -n 300000 -w 300000 -t 600000
	assert_contains "$output" 'Cannot allocate memory'
}

@test "a thousand clients are killed at random while OpenSM sweeps" {
	smaagent start --fat-tree 108,12 --sm
	in_background smaagent tap -w /dev/null
	# Each change makes OpenSM sweep. A flapping link would never let a sweep finish.
	printf 'link %s leaf3:7\nwait active\n' down up >cycle
	in_background bash -c 'exec smaagent ctl < <(yes "$(<cycle)")'
	sweeps() { sm_log | grep -c 'SUBNET UP'; }
	kill_a_thousand() {
		for target in '-d 0,1,7' '-l 50' '-l 60 --pma' '-l 1 --sa'; do
			# shellcheck disable=SC2086
			in_background smaagent exec -- mad-load --victims 250 -w 16 $target
		done >killed
		wait "${background[@]: -4}"
		assert_equal "$(grep -c 'killed 250' killed)" 4
	}
	# Until a whole sweep has been made in the midst of it.
	for _ in {1..20}; do
		before=$(sweeps)
		kill_a_thousand
		(($(sweeps) < before + 2)) || break
	done
	(($(sweeps) >= before + 2))
	kill -KILL "${background[@]:0:2}"
	wait "${background[@]:0:2}" || true

	ctl link up leaf3:7
	wait_until all_active
	wait_until clients_are 1
	assert_equal "$(inside ibhosts | wc -l)" 108
	assert_contains "$(inside sminfo -t 60000)" SMINFO_MASTER
}

@test "a client that is stopped in the middle of a MAD holds nobody up" {
	smaagent start --routed
	in_background smaagent exec -- mad-load -l 8 -w 64 -n 4000000000
	wait_until clients_are 1
	stopped() { grep -q '^State:.T' "/proc/${background[0]}/status"; }
	for _ in {1..8}; do
		kill -STOP "${background[0]}"
		wait_until stopped
		timeout 60 smaagent exec -- smpquery nodeinfo 9 >/dev/null
		wait_until stopped
		kill -CONT "${background[0]}"
	done
}

@test "the shared state is clean under ThreadSanitizer" {
	# Old sanitizer runtimes cannot cope with a new kernel's address randomization.
	run -0 smaagent run --routed -- setarch -R fabric-threads
	assert_equal "$output" 'done'
}
