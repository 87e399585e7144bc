# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# Runs the commands of docs/runbooks.md as they are printed there. A step is a ### heading with
# one sh block. Load helper first.
# shellcheck shell=bash disable=SC2154 # bats sets output

RUNBOOKS=$ROOT/docs/runbooks.md

commands_of() { # heading
	awk -v heading="### $1" '
		/^```/ { copying = here && $0 == "```sh"; fenced = !fenced; next }
		copying { print; found = 1 }
		/^#/ && !fenced { here = $0 == heading }
		END { exit !found }' "$RUNBOOKS" || fail "no commands under: $1"
}

# With RUNBOOK_LOG set, that file gets each step's output, from which the page's samples are cut.
log_step() { printf '### %s\n%s\n' "$1" "$output" >>"${RUNBOOK_LOG:-/dev/null}"; }

# step HEADING [STATUS]: leaves what it printed in $output. AS is a command to run it under.
step() {
	local commands
	commands=$(commands_of "$1")
	run "-${2:-0}" "${AS[@]}" bash -e -o pipefail -c "$commands" 3>&-
	log_step "$1"
}

# start_step HEADING: for one that runs until Ctrl-C. It writes to step.out.
start_step() {
	local commands
	commands=$(commands_of "$1")
	: >step.out
	env --default-signal=INT setsid bash -e -o pipefail -c "$commands" &>step.out 3>&- &
	step_pid=$! step_heading=$1
}

await_step() { wait_until grep -Eq "$1" step.out || fail "$(<step.out)"; }

# Presses Ctrl-C, if a step is running, and leaves what it printed in $output.
interrupt_step() {
	local pid=${step_pid:-}
	[[ $pid ]] || return 0
	step_pid=
	kill -INT -- "-$pid"
	wait "$pid" || fail "$(<step.out)" || return
	output=$(<step.out)
	log_step "$step_heading"
}
