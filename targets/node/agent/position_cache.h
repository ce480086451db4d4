/* Finds the source position that a JavaScript frame is executing, with one stack trace for each. */
#pragma once

#include "function_table.h"
#include "stack_cursor.h"

enum {
    POSITION_CACHE_SIZE = 4096,
};

/* An instruction of machine code or of bytecode. It is valid until the next full collection. */
struct code_position {
    uintptr_t pc;
    uintptr_t bytecode;
    uintptr_t bytecode_offset;
};

struct position_cache {
    struct function_table *functions;
    void *isolate;
    uintptr_t interpreter_pc; /* that of every interpreted frame; 0 if unknown. Set by the owner. */
    uint64_t collection_count;
    struct cached_position {
        struct code_position key;
        uint64_t collection_count;
        const struct interpreted_function *position;
    } entries[POSITION_CACHE_SIZE];
};

/* `cache` is zeroed. Returns false if Node lacks a function that the cache needs. */
bool position_cache_start(struct position_cache *cache, struct function_table *functions);
void position_cache_stop(struct position_cache *cache);

/*
 * Returns the function and position of the innermost JavaScript frame outside the running promise
 * hook, or NULL if there is none. `cursor` is at that frame; if its walk has ended, the result is
 * not cached.
 */
const struct interpreted_function *position_cache_find(struct position_cache *cache, napi_env env,
                                                       struct stack_cursor cursor);
