/* Copies the scripts that one thread's records refer to into its script area, each once. */
#pragma once

#include "node_symbols.h"
#include "runtime/emitter/emitter.h"

enum {
    SCRIPT_BUCKET_COUNT = 1024,
};

struct script_table {
    const struct emitter *emitter;                          /* set by the owner */
    struct script_entry *buckets[SCRIPT_BUCKET_COUNT];      /* by id */
    struct script_entry *hash_buckets[SCRIPT_BUCKET_COUNT]; /* the copied scripts, by their hash */
    uint32_t count;
    size_t used_bytes; /* of the script area */
};

/* Each returns a location whose `script` is 0 if the script cannot be copied. */
struct script_location script_table_locate_function(struct script_table *table, napi_env env,
                                                    napi_value function);

/* Call before any other function on the v8::StackFrame `frame`, which may drop its function. */
struct script_location script_table_locate_frame(struct script_table *table, napi_env env,
                                                 napi_value frame);

void script_table_clear(struct script_table *table);
