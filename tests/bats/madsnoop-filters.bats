#!/usr/bin/env bats
# Each filter keeps exactly what it should. An event's modifier is its number.
load madsnoop

setup_file() {
	mad-craft >"$BATS_FILE_TMPDIR/mixed" <<-END
		mod=1 tx device=a port=1 pid=10 comm=opensm path=0,1 method=1 attr=0x11 tid=0x500000001
		mod=2 rx device=a port=1 path=0,1 method=0x81 status=0x8000 attr=0x11 tid=0x500000001
		mod=3 tx device=a port=2 pid=11 comm=smpquery dlid=7 class=1 method=1 attr=0x15 tid=2
		mod=4 rx device=a port=2 slid=7 class=1 method=0x81 status=0x1c attr=0x15 tid=2
		mod=5 rx device=b port=1 slid=8 $(path_record 8 9) method=1 tid=3
		mod=6 tx device=b port=1 dlid=8 class=3 version=2 attr=0x35 method=0x81 status=0x300 tid=3
		mod=7 tx device=b port=1 dlid=8 class=3 version=2 attr=0x11 method=0x12 tid=4
		mod=8 tx device=b port=1 dlid=8 class=3 version=2 attr=0x11 method=0x12 tid=4 timeout
		mod=9 tx device=b port=1 dlid=9 class=0x32 method=1 attr=0x10 tid=5 @37=001405
		mod=10 tx device=b port=1 dlid=9 class=0x32 method=1 attr=0x10 tid=5 @37=001405 cancel
		mod=11 tx device=b port=1 dlid=9 class=4 method=1 attr=0x12 tid=6 error
		mod=12 rx device=c port=1 sgid=::ffff:192.0.2.1 class=7 version=2 method=3 attr=0x12
		mod=13 rx device=c port=1 sgid=fe80::5 class=7 version=2 method=3 attr=0x18 @28=01
		mod=14 rx device=c port=1 sgid=fe80::5 class=7 version=2 method=3 attr=0x18 @27=01
		mod=15 rx device=b port=1 slid=8 class=3 version=2 attr=0x11 method=0x92 tid=7 @24=0104017e
		mod=16 tx device=b port=1 dlid=8 class=3 version=2 attr=0x11 method=0x92 tid=8 status=1 @24=010201
	END
}

keeps() { assert_equal "$(columns attr_mod -r "$BATS_FILE_TMPDIR/mixed" "${@:2}")" "$1"; }

@test "an attribute's name implies its class, and its number does not" {
	keeps "1 2" -a nodeinfo
	keeps "7 8 15 16" -a NODE_RECORD
	keeps "1 2 7 8 15 16" -a 0x11
	keeps "12" -a rej
	keeps "12" --attr-id ConnectReject
	keeps "3 4 11" -a 'PortInfo, PortCounters'
	keeps "3 4 11" -a PortInfo -a PortCounters
	keeps "1 2" --class smp -a ^PortInfo
}

@test "--errors keeps failures of every kind, and never a cancel" {
	keeps "4 6 8 11 12 13 15" -e
	keeps "4 12 13 15" --errors --direction rx
}

@test "class, version, OUI and QP" {
	keeps "1 2 3 4" --class SMP
	keeps "1 2" --class dr
	keeps "3 4" --class smp,^0x81
	keeps "9 10 11" --class vendor,pma
	keeps "12 13 14" --class-version 2 --class ^SubnAdm
	keeps "9 10" --oui 0x1405
	keeps "1 2 3 4" --qp 0
	keeps "" --qp gsi --class smp
}

@test "method and status, without the direction bit" {
	keeps "7 8" --method gettable
	keeps "2 4 6" --method 0x81
	keeps "4 6 16" --status ^0
	keeps "4" --status invalid-value
	keeps "6 16" --status no-records,busy
	keeps "2" --status success --method GetResp
}

@test "LID, host, transaction, process, direction and device" {
	keeps "3 4" --lid 7
	keeps "1 2 12 13 14" --lid ^7,^8,^9
	keeps "12" --host 192.0.2.1
	keeps "5 13 14" --host FE80:0::5,fe80::9
	keeps "1 2" --tid 1
	keeps "1 2" --tid 0x500000001
	keeps "" --tid 0x600000001
	keeps "3 4" --pid 11
	keeps "1 3" --direction TX -i a
	keeps "3 4 12 13 14" -i a:2 --hca c
}

@test "-w keeps what would be printed, also where a filter needs the request" {
	local filter
	for filter in --pid=11 --host=fe80::9 -e --class=sa; do
		assert_equal "$(madsnoop -r "$BATS_FILE_TMPDIR/mixed" $filter -w - | columns attr_mod -r -)" \
			"$(columns attr_mod -r "$BATS_FILE_TMPDIR/mixed" $filter)"
	done
	assert_equal "$(madsnoop -r "$CAPTURES/roce-rping.pcap" --slower-than 9ms -w - | columns attr -r -)" "REP DREP"
}

@test "-c counts what the filter keeps" {
	keeps "4 6" -e -c 2
}

@test "an unknown name is a usage error that offers near ones" {
	run -2 madsnoop -r /dev/null -a PortInf
	assert_contains "$output" '"PortInf" is not an attribute; did you mean PortInfo'
	run -2 madsnoop -r /dev/null --status unheard-of
	assert_contains "$output" '"--status help" lists the names'
	run -2 madsnoop -r /dev/null --lid 70000
	run -2 madsnoop -r /dev/null --class sa,,cm
	run -2 madsnoop -r /dev/null --host node7
	run -2 madsnoop -r /dev/null --slower-than soon
	run -2 madsnoop -r /dev/null -o tme
	assert_contains "$output" "did you mean time"
	run -2 madsnoop sniffer.pcap
	assert_contains "$output" "-r reads a file"
	run -2 madsnoop --erors
	assert_contains "$output" "did you mean --errors?"
}
