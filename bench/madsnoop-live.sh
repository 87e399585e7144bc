# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# What watching costs the traffic: a storm of 200,000 MADs on the virtual HCA, in the kernel lab.
# shellcheck shell=bash

(
	cd "$ROOT" || exit
	tests/lab/kernel-lab module cmd/smaagent/vhca
	LAB_TIMEOUT=3600 tests/lab/kernel-lab run bench/madsnoop-live-guest "${RUNS:-5}"
) >storms || { cat storms >&2 && exit 1; }

storm_seconds() { awk -v mode="$1" '$1 == mode { sum += $2 } END { print sum }' storms; }

row 'madsnoop live: the 200,000-MAD storm, unwatched (emulated)' s "$(storm_seconds unwatched)"
row 'madsnoop live -w: the storm, none lost' s "$(storm_seconds madsnoop_file)" \
	'ftrace to files' "$(storm_seconds ftrace_file)" 1
row 'madsnoop live to text: the storm, none lost' s "$(storm_seconds madsnoop_text)" \
	'ftrace to text' "$(storm_seconds ftrace_text)" 1
