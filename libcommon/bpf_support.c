// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
// Says what keeps BPF from loading, and drops capabilities afterwards.
#include "bpf_support.h"

#include <bpf/libbpf.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/capability.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "util.h"

static bool holds(cap_t capabilities, cap_value_t capability)
{
	cap_flag_value_t value;

	return !cap_get_flag(capabilities, capability, CAP_EFFECTIVE, &value) && value == CAP_SET;
}

// CAP_BPF with CAP_PERFMON loads programs, but may not look up a module's BTF.
static bool is_privileged(void)
{
	cap_t own = cap_get_proc();
	const bool privileged = own && holds(own, CAP_SYS_ADMIN);

	cap_free(own);
	return privileged;
}

static bool exists(const char *folder, const char *name, const char *suffix)
{
	char *path = xasprintf("%s/%s%s", folder, name, suffix);
	const bool found = !access(path, F_OK);

	free(path);
	return found;
}

bool ebpf_module_loaded(const char *module)
{
	return exists("/sys/module", module, "");
}

static char *module_obstacle(const char *module)
{
	if (!ebpf_module_loaded(module))
		return xasprintf("the %s module is not loaded; try modprobe %s", module, module);
	// A built-in module has no initstate, and the kernel's own BTF describes it.
	if (exists("/sys/module", module, "/initstate") && !exists("/sys/kernel/btf", module, ""))
		return xasprintf(
			"the %s module has no BTF (/sys/kernel/btf/%s), as with some vendor drivers; use one built with CONFIG_DEBUG_INFO_BTF_MODULES",
			module, module);
	return NULL;
}

char *ebpf_prepare(const char *const *modules)
{
	char *obstacle = NULL;

	if (!getenv("LIBBPF_LOG_LEVEL"))
		libbpf_set_print(NULL);
	if (!is_privileged())
		return xstrdup("BPF on a kernel module needs CAP_SYS_ADMIN; run as root");
	if (!exists("/sys/kernel/btf", "vmlinux", ""))
		return xstrdup(
			"the kernel has no BTF (/sys/kernel/btf/vmlinux); use one built with CONFIG_DEBUG_INFO_BTF");
	while (*modules && !obstacle)
		obstacle = module_obstacle(*modules++);
	return obstacle;
}

char *ebpf_explain(int error)
{
	if (error == -EPERM)
		return xstrdup(
			"the kernel forbids BPF tracing here, as it does in a container or under lockdown");
	return xasprintf("the kernel refused the BPF program (%s); LIBBPF_LOG_LEVEL=info shows why",
			 strerror(-error));
}

const char *ebpf_tracefs_obstacle(void)
{
	if (!access("/sys/kernel/tracing/events", F_OK) ||
	    (errno == ENOENT && !access("/sys/kernel/debug/tracing/events", F_OK)))
		return NULL;
	if (errno == EACCES)
		return "tracefs is not readable; run as root";
	return "tracefs is not mounted; try mount -t tracefs none /sys/kernel/tracing";
}

bool ebpf_keep_if_traceable(struct bpf_program *program)
{
	const char *function = strchr(bpf_program__section_name(program), '/') + 1;
	const bool found = !bpf_program__set_attach_target(program, 0, function);

	bpf_program__set_autoload(program, found);
	return found;
}

int ebpf_drop_capabilities(bool keep_file_access)
{
	static const cap_value_t file_access[] = { CAP_DAC_OVERRIDE, CAP_FOWNER };
	cap_t own = cap_get_proc(), kept = cap_init();
	int error = own && kept ? 0 : -ENOMEM;

	for (size_t i = 0; !error && keep_file_access && i < ARRAY_SIZE(file_access); i++) {
		if (holds(own, file_access[i])) {
			cap_set_flag(kept, CAP_PERMITTED, 1, &file_access[i], CAP_SET);
			cap_set_flag(kept, CAP_EFFECTIVE, 1, &file_access[i], CAP_SET);
		}
	}
	// Without no_new_privs, uid 0 would get everything back from exec.
	if (!error && (cap_set_proc(kept) || prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L)))
		error = -errno;
	cap_free(own);
	cap_free(kept);
	return error;
}
