#!/usr/bin/env bats
# The README's first command.
load helper

@test "the demo shows a reject, a trap and the bad cable" {
	run -0 --separate-stderr "$ROOT/scripts/demo"
	assert_contains "$output" "CM REJ reason 8 (invalid service ID: no listener)"
	assert_contains "$output" "trap 128 (link state changed)"
	assert_contains "$output" "SMP Set LinearForwardingTable"
	assert_matches "$output" 'leaf1 +5 +symbol_error +4182 +spine0 +3 +1xHDR of 4xHDR'
}
