/*
 * The kernel emulates a push or a branch under a uprobe, but single-steps any other instruction,
 * which takes seven times as long. So a uprobe is placed on a function's first push or branch,
 * provided that all earlier instructions are known to preserve the stack and the first two
 * arguments.
 */
#pragma once

#include "tracer/symbolize/module.h"

/*
 * Advances `*offset` from a function's entry to that instruction. Returns false if there is none.
 */
bool find_emulated_instruction(const struct module *module, uint64_t *offset);
