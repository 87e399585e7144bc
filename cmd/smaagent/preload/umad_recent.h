/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What libibumad gained after release 44, under C names that newer headers do not declare. */
#pragma once

#include <infiniband/umad.h>

struct ca_pair {
	char smi_name[UMAD_CA_NAME_LEN];
	uint32_t smi_preferred_port;
	char gsi_name[UMAD_CA_NAME_LEN];
	uint32_t gsi_preferred_port;
};

int open_smi_port(const char *ca_name, int portnum) __asm__("umad_open_smi_port");
int get_pairs(struct ca_pair pairs[], size_t max) __asm__("umad_get_smi_gsi_pairs");
int get_pair_by_name(const char *devname, uint8_t portnum, struct ca_pair *pair,
		     unsigned int enforce_smi) __asm__("umad_get_smi_gsi_pair_by_ca_name");
