# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# siwstat on a real siw device, beside rdma, ss and what the programs themselves say.
# shellcheck disable=SC2154,SC2016 # bats sets stderr; the $names in quotes are jq's
load ../helper
load lab

HOST=10.79.0.1

setup_file() {
	lab_add_device siwstat0 siw $HOST
	ip address add fd79::1/64 dev net-siwstat0 nodad
}

teardown_file() {
	lab_remove_device siwstat0
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	started=()
}

teardown() {
	((${#started[@]} == 0)) || { kill "${started[@]}"; wait "${started[@]}"; } 2>/dev/null || true
	lab_remove_device siwstat1 siwstat2
}

start() { # log, command...
	"${@:2}" >"$1" 2>&1 3>&- &
	started+=($!)
}

scene() { # as for siw-peers; leaves what it says of itself in the file "told"
	start peers.log siw-peers "$@"
	lab_wait grep -q '^ready' peers.log || fail "$(<peers.log)"
	grep '^{' peers.log >told
}

as_nobody() { setpriv --reuid 65534 --regid 65534 --clear-groups "$@"; }

# holds FILE EXPRESSION [JQ-OPTION...]: the expression is true of the file's records.
holds() { jq -se "${@:3}" "$2" "$1" >/dev/null || fail "not true: $2" "of: $(head -n 40 "$1")"; }

shows() { # expression, arguments...
	siwstat "${@:2}" --json >shown && jq -se "$1" shown >/dev/null
}

@test "QPs, MRs and counts agree with the program, rdma and ss" {
	scene hold $HOST 7301 2
	siwstat qp --wide --json >qps
	holds qps 'map({qpn, local, peer}) == ($told | map(select(.qpn) |
			{qpn, local: "\($host):\(.local)", peer: "\($host):\(.peer)"})) and
		all(.device == "siwstat0" and .state == "RTS" and .cep_state == "RDMA_MODE" and
			.pid == $pid and .comm == "siw-peers" and .kernel == false and .refs > 0 and
			[.sq_size, .rq_size, .irq_size, .orq_size, .irq_used, .orq_used] == [16, 8, 4, 4, 0, 0] and
			.tx_busy == false and .rx_busy == false and .tx_cpu >= 0 and .rtt_us > 0) and
		map([.qpn, .tid, .pd]) == ($rdma[0] | map([.lqpn, .pid, .pdn]))' \
		--slurpfile told told --arg host $HOST --argjson pid "${started[0]}" \
		--slurpfile rdma <(rdma -j resource show qp link siwstat0)
	assert_equal "$(jq -r '"\(.tcp_state) \(.recv_q) \(.send_q) \(.local) \(.peer) \(.socket) \(.rx_bytes)"' qps | sort)" \
		"$(ss -HOtnei '( sport = 7301 or dport = 7301 )' | tr -s ' ' |
			sed -E 's/^(([^ ]+ ){5}).*ino:([0-9]+).*bytes_received:([0-9]+).*/\1\3 \4/' | sort)"

	siwstat mr --wide --json >mrs
	holds mrs 'map({stag, size}) == ($told | map(select(.stag) | {stag, size})) and
		all(.type == "UMEM" and .valid and .refs == 1 and .pd == $qps[0].pd)' \
		--slurpfile told told --slurpfile qps qps
	siwstat --wide --json --device siwstat0 >devices
	holds devices 'length == 1 and (.[0] | .netdev == "net-siwstat0" and .link == "up" and .cep == 5 and
		[.ctx, .pd, .qp, .cq, .srq, .mr, .cm_id] == ($rdma[0][0] | [.ctx, .pd, .qp, .cq, .srq, .mr, .cm_id]))' \
		--slurpfile rdma <(rdma -j resource show siwstat0)
}

@test "filters and sorting, over IPv6" {
	scene hold fd79::1 7302 2
	qpns() { siwstat qp --no-headings --csv -o qpn "$@" | paste -sd ' '; }
	assert_equal "$(qpns --sort=-qpn --address fd79::/64 --pid "${started[0]}")" "4 3 2 1"
	assert_equal "$(qpns --local '[fd79::1]:7302' --comm siw-peers --in-state rts)" "2 4"
	assert_equal "$(qpns --port 7302 --qpn 3)" 3
	assert_equal "$(qpns --address $HOST)$(qpns --pid 1)" ""
	run -0 siwstat cep --in-state listening
	assert_matches "${lines[1]}" '^siwstat0 +[0-9]+ +LISTENING .* \[fd79::1\]:7302 +- +LISTEN'
	run -1 siwstat qp --device absent
	assert_contains "$output" "absent is not a siw device"
}

@test "without privilege, the rest is unknown, the reason is given once, and no state is false" {
	scene hold $HOST 7303
	as_nobody siwstat qp --wide --json >qps 2>err
	assert_equal "$(grep -c 'run as root' err)/$(wc -l <err)" 1/1
	holds qps 'length == 2 and all(.tcp_state == "ESTAB" and .peer and .comm == "siw-peers" and
		has("sq_size") and .sq_size == null and .state == (if $kernel == "6.1" then null else "RTS" end))' \
		--arg kernel "$LAB_KERNEL"
	run as_nobody siwstat qp --in-state rts
	assert_equal "$status" "$([[ $LAB_KERNEL == 6.1 ]] && echo 1 || echo 0)"
	as_nobody siwstat mr --json >mrs
	holds mrs 'map([.size, .stag]) == [[12288, null]]'
	run -1 as_nobody siwstat trace -i lo
	assert_contains "$output" "run as root"
}

@test "a closed QP has no socket, and a new QP does not inherit a dead one's connection" {
	scene leftovers $HOST 7304
	siwstat qp --json >qps
	holds qps 'INDEX(.qpn) as $qp | length == 5 and ($told | all(.role as $role | .local as $port |
		$qp[.qpn | tostring] |
		if $role == "bare" then .state == "IDLE" and .local == null and .socket == null
		else (.local | endswith(":\($port)")) and (.socket != null) == ($role == "open") and
			(.state == "RTS") == ($role == "open") end))' --slurpfile told told
}

@test "stalled handshakes show their stage, the same with BPF as without" {
	# siw gives up on both after some seconds, so keep watch from before they begin.
	start plain siwstat cep --watch 0.3 --json
	start wide siwstat cep --watch 0.3 --json --wide
	start listener.log rping -s -p 7306
	lab_wait grep -q '"local":"0.0.0.0:7306".*"listen_queue":true' wide
	scene stall $HOST 7305
	exec 5<>/dev/tcp/$HOST/7306
	for file in plain wide; do
		lab_wait grep -q "AWAIT_MPAREQ.*\"comm\":\"rping\".*\"local\":\"$HOST:7306\"" $file
		lab_wait grep -q "RECVD_MPAREQ.*\"comm\":\"siw-peers\".*\"local\":\"$HOST:7305\"" $file
		lab_wait grep -q "AWAIT_MPAREP.*\"qpn\":1,.*\"peer\":\"$HOST:7305\"" $file
	done
	grep -q 'AWAIT_MPAREQ.*"has_listener":true' wide
}

@test "a thread's objects go to its process, whose name stays text" {
	scene thread $HOST 7307
	siwstat mr --json --pid "${started[0]}" >mrs
	holds mrs 'length == 1 and all(.pid == $pid and .tid != $pid and .comm == "=a\"\n\u001b[1m\ufffd")' \
		--argjson pid "${started[0]}"
	assert_contains "$(siwstat mr)" '=a"\x0a\x1b[1m\xff'
	assert_contains "$(siwstat mr --csv)" "\"'=a"
}

@test "a busy reader shows its ORQ in use, and throughput" {
	local perftest=(ib_read_bw -R -d siwstat0 -p 7308 -s 65536 -t 32 -o 8 --run_infinitely -F)
	start server.log "${perftest[@]}"
	lab_wait lab_listening 7308
	start client.log "${perftest[@]}" $HOST
	start rounds siwstat qp --watch 0.3 --json --pid "${started[1]}" -o comm,orq_used,sq_size,rx_rate
	lab_wait grep -Eq '"comm":"ib_read_bw","orq_used":[1-9][0-9]*,"sq_size":32,"rx_rate":[1-9][0-9]{4}' rounds ||
		fail "$(tail client.log rounds)"
	assert_contains "$(head -n 1 rounds)" '"rx_rate":null'
}

@test "nvme-rdma's QPs, listener and MRs go to their modules" {
	local target=/sys/kernel/config/nvmet name=nqn.2020-01.test:siwstat
	modprobe -a nvmet-rdma nvme-rdma
	mountpoint -q /sys/kernel/config || mount -t configfs none /sys/kernel/config
	mkdir $target/subsystems/$name $target/ports/79
	echo 1 >$target/subsystems/$name/attr_allow_any_host
	for setting in trtype=rdma adrfam=ipv4 traddr=$HOST trsvcid=4420; do
		echo "${setting#*=}" >"$target/ports/79/addr_${setting%=*}"
	done
	ln -s $target/subsystems/$name $target/ports/79/subsystems/
	echo "transport=rdma,traddr=$HOST,trsvcid=4420,nqn=$name,nr_io_queues=1,queue_size=16" >/dev/nvme-fabrics
	siwstat qp --json >qps
	siwstat cep --in-state listening >listeners
	siwstat mr --wide --json >mrs
	rdma -j resource show mr dev siwstat0 >rdma-mrs
	echo 1 | tee /sys/class/nvme-fabrics/ctl/nvme*/delete_controller >/dev/null
	rm $target/ports/79/subsystems/$name
	rmdir $target/subsystems/$name $target/ports/79
	modprobe -r nvmet-rdma nvme-rdma || true

	holds qps 'all(.kernel and .pid == null and .state == "RTS" and .tcp_state == "ESTAB") and
		(map([.comm, (.local | endswith(":4420"))]) | sort ==
			[["nvme_rdma", false], ["nvme_rdma", false], ["nvmet_rdma", true], ["nvmet_rdma", true]])'
	assert_matches "$(<listeners)" "\[nvmet_rdma\] +$HOST:4420"
	holds mrs 'length > 0 and all(.kernel and .type == "PBL" and .pd != null) and any(.valid | not) and
		map(.mrn) == ($rdma[0] | map(.mrn))' --slurpfile rdma rdma-mrs
}

@test "while connections come and go, the lasting ones are all listed with their own sockets" {
	# Enough for the dumps to take several pages.
	scene churn $HOST 7309 120
	has_rounds() { (($(grep -c "\"qpn\":$last," "$1") >= 8)); }
	last=$(jq -s 'map(.qpn) | max' told)
	start plain siwstat qp --watch 0.01 --json -o qpn,local,peer,socket
	start wide siwstat cep --watch 0.01 --json -o qpn,local,peer,socket,refs
	lab_wait has_rounds plain
	lab_wait has_rounds wide
	kill "${started[@]:1}"
	wait "${started[1]}"
	wait "${started[2]}"
	for file in plain wide; do
		holds $file '($told | map(select(.qpn)) | INDEX(.qpn)) as $lasting |
			(map(select($lasting[.qpn | tostring])) | group_by(.qpn) |
				length == 240 and (map(length) | unique | length) == 1 and
				all(unique_by([.local, .peer, .socket]) | length == 1 and (.[0] | .socket != null and
					($lasting[.qpn | tostring] as $is |
					[.local, .peer] == ["\($host):\($is.local)", "\($host):\($is.peer)"])))) and
			(map(select(.socket)) | group_by(.socket) | all(unique_by([.local, .peer]) | length == 1))' \
			--slurpfile told told --arg host $HOST
	done
}

@test "a live trace names the QPs, and ends on a signal with its totals" {
	start trace.log siwstat trace -i any --port 7310 --json
	lab_wait grep -q 'listening on any' trace.log
	scene bad-read $HOST 7310
	lab_wait grep -q terminate trace.log
	kill -INT "${started[0]}"
	wait "${started[0]}"
	assert_matches "$(tail -n 1 trace.log)" "^siwstat: 4 frames shown .* 0 dropped"
	grep '^{' trace.log >frames
	holds frames '($told | map(.qpn | values)) as [$client, $server] | all(.device == "siwstat0") and
		map([.op, .qpn]) == [["mpa_request", $client], ["mpa_reply", $server],
			["read_request", $client], ["terminate", $server]] and
		.[3].cause == "RDMAP: remote protection error: invalid STag"' --slurpfile told told
	run -1 siwstat trace -i absent0
	assert_contains "$output" "no such interface"
	run -1 siwstat trace -i lo --device absent
	assert_contains "$output" "absent is not a siw device"
}

@test "a live trace picks up a running rping, and stops at its count" {
	start server.log rping -s -a $HOST -p 7311
	lab_wait lab_listening 7311
	start client.log rping -c -a $HOST -p 7311
	lab_wait shows 'length == 2 and all(.rx_bytes > 1000 and .comm == "rping")' qp -o comm,rx_bytes
	timeout 60 siwstat trace -i lo --qpn 1 --op read_request,write -c 6 --json >frames
	holds frames 'length == 6 and all(.qpn and (.length == 64 or .read_size == 64)) and
		(map(.op) | unique | length) == 2'
}

@test "other drivers are left out, a link that is down shows, and a device may go mid-watch" {
	lab_add_device siwstat1 siw 10.79.1.1
	lab_add_device siwstat2 rxe 10.79.2.1
	ip link set net-siwstat1 down
	lab_wait shows 'map(select(.device | startswith("siwstat")) | [.device, .link]) ==
		[["siwstat0", "up"], ["siwstat1", "down"]]'
	start rounds siwstat --device siwstat1 --watch 0.05 --json
	lab_wait grep -q siwstat1 rounds
	rdma link delete siwstat1
	wait "${started[0]}" && fail "it claimed success"
	assert_contains "$(tail -n 1 rounds)" "siwstat1 is not a siw device"
}
