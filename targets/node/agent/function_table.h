/* The names of one thread's JavaScript functions. All closures of a function share one entry. */
#pragma once

#include "script_table.h"

enum {
    FUNCTION_BUCKET_COUNT = 16384,
    MAX_NAME_BYTES = 256,
};

struct function_table {
    struct function_entry *buckets[FUNCTION_BUCKET_COUNT];
    uint32_t count;
    struct script_table scripts;
};

extern const char anonymous_name[];

/* These never fail. The table owns the result. */
const struct interpreted_function *function_table_intern(struct function_table *table, napi_env env,
                                                         napi_value function);
const struct interpreted_function *function_table_add_top_level(struct function_table *table,
                                                                napi_env env, napi_value file);
/* `name` is below MAX_NAME_BYTES, and names a call that has no function. */
const struct interpreted_function *function_table_intern_synthetic(struct function_table *table,
                                                                   const char *name);
/* Names a v8::StackFrame by its function, at the position that it is executing. */
const struct interpreted_function *function_table_intern_frame(struct function_table *table,
                                                               napi_env env, napi_value frame);
/* Returns the location of `original` with the name `alias`, which is below MAX_NAME_BYTES. */
const struct interpreted_function *
function_table_intern_alias(struct function_table *table,
                            const struct interpreted_function *original, const char *alias);

const char *function_get_file(const struct interpreted_function *function);
bool function_is_node_internal(const struct interpreted_function *function);
bool function_is_in_package(const struct interpreted_function *function);

/* Copies `value` to `text`, truncated to `size`; a non-string is empty. Returns the length. */
size_t read_js_string(napi_env env, napi_value value, char *text, size_t size);

void function_table_clear(struct function_table *table);
