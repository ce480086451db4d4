/* Finds what can be recorded on this machine, and of one program, without running it. */
#pragma once

#include "common/base/error.h"
#include "common/base/feature_list.h"

#include <sys/types.h>

struct feature_list *probe_system_features(bool *has_ebpf);

struct feature_list *probe_process_features(pid_t pid, bool has_ebpf, GError **error);

/* `name` is searched for as a shell would. */
struct feature_list *probe_program_features(const char *name, bool has_ebpf, GError **error);
