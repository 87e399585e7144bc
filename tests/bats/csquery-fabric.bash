# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# Compares csquery fabric with the diags, on whatever fabric the commands reach. Tests that need
# a prefix for that, such as a preload, define on_fabric.
# shellcheck shell=bash

# From csquery's names to perfquery's. libibmad misreads QP1Dropped, so it is left out.
IBA_NAMES='{
	"port_xmit_wait": "PortXmitWait", "symbol_error": "SymbolErrorCounter",
	"link_error_recovery": "LinkErrorRecoveryCounter", "link_downed": "LinkDownedCounter",
	"port_rcv_errors": "PortRcvErrors", "port_xmit_discards": "PortXmitDiscards",
	"port_rcv_remote_physical_errors": "PortRcvRemotePhysicalErrors",
	"port_rcv_switch_relay_errors": "PortRcvSwitchRelayErrors",
	"port_xmit_constraint_errors": "PortXmitConstraintErrors",
	"port_rcv_constraint_errors": "PortRcvConstraintErrors",
	"local_link_integrity_errors": "LocalLinkIntegrityErrors",
	"excessive_buffer_overrun_errors": "ExcessiveBufferOverrunErrors",
	"VL15_dropped": "VL15Dropped", "port_xmit_data": "PortXmitData",
	"port_rcv_data": "PortRcvData", "port_xmit_packets": "PortXmitPkts",
	"port_rcv_packets": "PortRcvPkts"}'

on_fabric() { "$@"; }

# A record a line, in an order that does not depend on the order of discovery. csquery leaves "="
# out of a peer's description.
sorted_records() { grep -v '^#' | tr '=' ' ' | awk -v RS= '{ gsub(/\n/, "|"); print }' | sort; }

assert_finds_what_ibnetdiscover_does() {
	local ours theirs
	ours=$(on_fabric csquery fabric --save-topology - "$@")
	theirs=$(on_fabric ibnetdiscover)
	assert_contains "$ours" 'Switch'
	diff <(sorted_records <<<"$theirs") <(sorted_records <<<"$ours")

	ours=$(on_fabric csquery fabric --all --csv --no-headings -o guid,port "$@" | uniq | wc -l)
	assert_equal "$ours" "$(grep -c '^\[' <<<"$theirs")"
}

# LID PORT [CSQUERY_OPTION...]: each of csquery's values lies between perfquery's before and after.
assert_reads_what_perfquery_does() {
	local before ours after
	before=$(perfquery_values "$1" "$2")
	ours=$(on_fabric csquery fabric --all --json "$1:$2" "${@:3}")
	after=$(perfquery_values "$1" "$2")
	assert_equal "$(jq -sr --argjson names "$IBA_NAMES" --argjson before "$before" \
		--argjson after "$after" '
		map($names[.counter] as $name | select($name) |
			if $before[$name] <= .raw and .raw <= $after[$name] then "same" else $name end) |
		"\(length) \(unique)"' <<<"$ours")" '17 ["same"]'
}

# The extended counters come last, and so win.
perfquery_values() {
	{
		on_fabric perfquery "$@"
		on_fabric perfquery -x "$@" 2>/dev/null || true
	} | jq -Rn '[inputs | capture("^(?<key>\\w+):\\.+(?<value>[0-9]+)$") |
		.value |= tonumber] | from_entries'
}

# [CSQUERY_OPTION...]: prints the errors that both list, as "PORT NAME VALUE".
assert_lists_what_ibqueryerrors_does() {
	local ours theirs
	ours=$(on_fabric csquery fabric --json "$@" | jq -r --argjson names "$IBA_NAMES" \
		'select(.raw > 0) | "\(.port) \($names[.counter]) \(.raw)"' | sort)
	theirs=$(on_fabric ibqueryerrors --skip-sl --threshold-file /dev/null -s PortXmitWait |
		jq -Rr 'capture("port (?<port>[0-9]+):(?<rest>.*)") | .port as $port |
			.rest | scan("\\[(\\w+) == ([0-9]+)") | "\($port) \(.[0]) \(.[1])"' | sort)
	[[ $ours ]] || fail 'no errors to compare'
	assert_equal "$ours" "$theirs"
}

# For tests on smaagent, each with a lasting fabric of its own.
simulator_setup() {
	cd "$BATS_TEST_TMPDIR" || return
	export SMAAGENT_DIR=$BATS_TEST_TMPDIR/fabrics
	# shellcheck disable=SC2317 # the functions above call it
	on_fabric() { smaagent exec -- "$@"; }
}
simulator_teardown() { smaagent stop &>/dev/null || true; }
start() { smaagent start "$@" >/dev/null 3>&-; }
ctl() { smaagent ctl "$@"; }
fabric() { on_fabric csquery fabric "$@"; }
rows() { fabric --csv --no-headings -o "$@"; } # COLUMNS [OPTION...]
swap_lids() { printf 'lid node00001:1 99\nlid node00002:1 2\nlid node00001:1 3\n' | smaagent ctl; }
