# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# csquery fabric through the kernel's own ib_umad and ib_mad, on the virtual HCA.
# shellcheck disable=SC2154 # bats sets stderr
load ../helper
load lab
load vhca
load ../csquery-fabric

# Emulation is slow.
PATIENT=(--mad-timeout 2)

teardown_file() {
	vhca_down
	lab_remove_device csqfab
}

@test "an Ethernet port and an unconfigured fabric are explained" {
	lab_add_device csqfab rxe 10.77.0.1
	run -1 csquery fabric -C csqfab
	assert_contains "$output" 'csqfab:1: this port is Ethernet and has no subnet manager'
	lab_remove_device csqfab

	vhca_up
	run -1 csquery fabric
	assert_contains "$output" 'vhca0:1: no subnet manager has configured this fabric'
}

@test "finds and reads what the diags do, with SLs through the kernel's RMPP" {
	local lid
	printf 'qos-ulps\ndefault : 0\nany, target-port-guid 0x0002c90300000081 : 5\nend-qos-ulps\n' \
		>"$VHCA_DIR/qos"
	vhca_opensm --qos --qos_policy_file "$VHCA_DIR/qos"
	smaagent ctl <<-EOF
		counter set leaf1:3 SymbolErrorCounter 70000
		counter set node00000:1 VL15Dropped 77
	EOF
	assert_finds_what_ibnetdiscover_does "${PATIENT[@]}"
	lid=$(csquery fabric "${PATIENT[@]}" --csv --no-headings -o lid leaf1)
	assert_reads_what_perfquery_does "$lid" 3 "${PATIENT[@]}"
	assert_lists_what_ibqueryerrors_does "${PATIENT[@]}"

	smaagent tap >"$VHCA_DIR/mads" 2>/dev/null 3>&- &
	sent_on_sl_5() {
		csquery fabric "${PATIENT[@]}" node00007 >/dev/null &&
			madsnoop -r "$VHCA_DIR/mads" --csv -o class,sl 2>/dev/null | grep -qx PerfMgt,5
	}
	lab_wait sent_on_sl_5
	kill $!
}

@test "the kernel's timeouts leave a named, partial result" {
	smaagent ctl drop node00005 100%
	run -1 --separate-stderr csquery fabric --mad-timeout 0.5 --retries 2 --csv -o node,value
	assert_contains "$output" leaf1,70000
	assert_matches "$stderr" 'beyond leaf1:2.* does not answer'
	smaagent ctl clear
}

@test "without privilege, the module or the device it says what is missing" {
	run -1 setpriv --reuid 65534 --regid 65534 --clear-groups csquery fabric
	assert_contains "$output" 'Permission denied; run as root'

	vhca_end opensm KILL
	rmmod ib_umad
	run -1 csquery fabric
	assert_contains "$output" 'modprobe ib_umad'
	modprobe ib_umad

	csquery fabric "${PATIENT[@]}" --watch 0.2 >"$VHCA_DIR/out" 2>"$VHCA_DIR/err" 3>&- &
	lab_wait test -s "$VHCA_DIR/out"
	vhca_end vhca0
	wait $! && fail 'it outlived its device'
	assert_matches "$(<"$VHCA_DIR/err")" 'vhca0:1: (the port is gone|cannot exchange MADs)'
}
