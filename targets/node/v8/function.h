/* A cache of the JavaScript functions of a process. Each is read once, and outlives the process. */
#pragma once

#include "scope_info.h"
#include "script.h"

struct v8_function {
    tagged_t shared;                /* its SharedFunctionInfo */
    uint64_t tag;                   /* from compute_function_tag() */
    char *name;                     /* NULL if it has none */
    const struct v8_script *script; /* NULL for one of V8's builtins */
    struct source_range range;
    bool is_top_level;
    uint16_t parameter_count; /* including `this` */
    tagged_t bytecode;
    uint32_t bytecode_size;
    GBytes *positions;      /* of its bytecode; may be NULL */
    int position_flag_bits; /* of its source position tables; 0 while its lines are unknown */
    bool has_invalid_positions;
    GPtrArray *jit_codes; /* cached by jit_code_find(); may be NULL */
};

/*
 * Returns `position`, or UNKNOWN_SCRIPT_OFFSET if it is invalid. Maglev gives some code position 0.
 */
static inline int32_t function_check_position(const struct v8_function *function, int32_t position)
{
    return function->position_flag_bits && source_range_contains(function->range, position)
               ? position
               : UNKNOWN_SCRIPT_OFFSET;
}

/* Returns the source position of the bytecode at `bytecode_offset`, or -1. */
int32_t function_find_position(const struct v8_function *function, int64_t bytecode_offset);

struct function_table;

struct function_table *function_table_new(struct v8_heap *heap);
void function_table_free(struct function_table *table);

/*
 * Returns the function that eBPF tagged, owned by `table`; NULL if it moved before its first read.
 */
struct v8_function *function_table_get(struct function_table *table, tagged_t shared, uint64_t tag);

/* Returns the function that is currently at `shared`, or NULL. */
struct v8_function *function_table_get_current(struct function_table *table, tagged_t shared);

/* Rereads the bytecode's address and positions: the garbage collector moves or flushes bytecode. */
void function_refresh(struct v8_function *function, struct v8_heap *heap);
