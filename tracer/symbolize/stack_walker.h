/* Unwinds a stack copy, and interns its native and interpreted frames. */
#pragma once

#include "frame_table.h"
#include "unwind.h"

struct interned_stack {
    uint32_t id;              /* 0 if no frame can be unwound */
    uint32_t invocation_hash; /* as EVENT_SAMPLE stores it */
};

struct interned_stack stack_walker_intern(struct frame_table *table, struct code_map *code,
                                          const struct stack_copy *copy);

/* Caches all that is needed to symbolize `copy`, because the process may exit first. */
void stack_walker_prefetch(struct frame_table *table, struct code_map *code,
                           const struct stack_copy *copy);
