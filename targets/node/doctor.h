/* What `doctor` checks of the preload, and of a build of Node. See struct loop_kind_ops. */
#pragma once

#include "tracer/loops/inspection.h"

void node_inspect_system(bool has_ebpf, struct feature_list *list);
char *node_inspect_program(const struct inspected_program *program, struct feature_list *list);
