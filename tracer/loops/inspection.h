/* A program that `doctor` inspects, and the checks that several loop kinds share. */
#pragma once

#include "common/base/feature_list.h"
#include "tracer/symbolize/module.h"

struct inspected_program {
    pid_t pid;          /* 0 unless it is running */
    GPtrArray *modules; /* the executable, then its libraries */
    struct module_cache *module_cache;
    bool has_ebpf;
};

/* Returns the first module for which `predicate` is true, or NULL. */
struct module *inspection_find_module(const struct inspected_program *program,
                                      bool (*predicate)(struct module *module));

bool inspection_has_uprobe(const struct inspected_program *program, enum uprobe_kind kind);

/* Like feature_list_check(), for a feature that also needs eBPF. */
void inspection_check_with_ebpf(const struct inspected_program *program, struct feature_list *list,
                                bool is_available, const char *name, const char *remedy);

/* Adds whether the executable's functions have names and lines. */
void inspection_check_debug_info(const struct inspected_program *program,
                                 struct feature_list *list);
