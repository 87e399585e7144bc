# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# What watching costs the traffic: a storm of 200,000 MADs on the virtual HCA, in the kernel lab.
# It comes in fifths, each more than the ring holds; a figure is five times the median fifth.
# shellcheck shell=bash

(
	cd "$ROOT" || exit
	tests/lab/kernel-lab module cmd/smaagent/vhca
	LAB_TIMEOUT=3600 tests/lab/kernel-lab run bench/madsnoop-live-guest $((3 * ${RUNS:-5})) 40000
) >storms || { cat storms >&2 && exit 1; }

storm_seconds() {
	sed -n "s/^$1 //p" storms | sort -n |
		awk '{ at[NR] = $1 } END { print 5 * (at[int((NR + 1) / 2)] + at[int(NR / 2) + 1]) / 2 }'
}

row 'madsnoop live: the 200,000-MAD storm, unwatched (emulated)' s "$(storm_seconds unwatched)"
row 'madsnoop live -w: the storm, none lost' s "$(storm_seconds madsnoop_file)" \
	'ftrace to files' "$(storm_seconds ftrace_file)" 1
row 'madsnoop live to text: the storm, none lost' s "$(storm_seconds madsnoop_text)" \
	'ftrace to text' "$(storm_seconds ftrace_text)" 1
