/*
 * The control flow graph of a function, without its back edges. Block 0 is the entry, and each
 * block comes after its predecessors, so one forward pass computes reachability.
 */
#pragma once

#include <glib.h>

constexpr guint NO_BLOCK = G_MAXUINT;

struct control_flow_block {
    guint predecessors[2]; /* block indexes, or NO_BLOCK */
};

struct control_flow {
    GArray *blocks;   /* struct control_flow_block; empty for a function without a body */
    guint exit_index; /* NO_BLOCK if the function never returns */
};

/* Whether block `index` is the entry, or `is_marked` is true for one of its predecessors. */
static inline bool control_flow_has_marked_predecessor(const struct control_flow *flow, guint index,
                                                       const bool *is_marked)
{
    const guint *from = g_array_index(flow->blocks, struct control_flow_block, index).predecessors;
    return index == 0 || is_marked[from[0]] || (from[1] != NO_BLOCK && is_marked[from[1]]);
}
