/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* smaagent's commands. Each returns an exit status. */
#pragma once

int cmd_run(int argc, const char **argv);
int cmd_start(int argc, const char **argv);
int cmd_exec(int argc, const char **argv);
int cmd_list(int argc, const char **argv);
int cmd_stop(int argc, const char **argv);
int cmd_attach(int argc, const char **argv);
int cmd_ctl(int argc, const char **argv);
int cmd_tap(int argc, const char **argv);
int cmd_route(int argc, const char **argv);
int cmd_dump(int argc, const char **argv);
int cmd_validate(int argc, const char **argv);
