/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* siwstat's commands. Each returns the exit status. */
#pragma once

int dev_command(int argc, const char **argv);
int qp_command(int argc, const char **argv);
int mr_command(int argc, const char **argv);
int cep_command(int argc, const char **argv);
int trace_command(int argc, const char **argv);
