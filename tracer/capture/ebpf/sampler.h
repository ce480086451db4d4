/* A periodic perf event on each CPU, from which eBPF samples the stalled loops. */
#pragma once

#include <bpf/libbpf.h>
#include <glib.h>

/* Sampling continues until the array is freed. Returns NULL, with errno, on failure. */
GPtrArray *samplers_start(const struct bpf_program *program);
