/*
 * The two facts that V8's API lacks: the script of a function, and where a frame's function starts.
 */
#pragma once

#include "common/abi/script.h"
#include "node_symbols.h"

struct v8_script {
    napi_value source; /* NULL if the script cannot be read */
    napi_value name;
    int32_t line_offset;
    int32_t column_offset;
};

/* `owner` is a function that is not bound, or a v8::StackFrame. */
struct v8_script v8_read_script(napi_env env, napi_value owner);

/* An offset that cannot be read is UNKNOWN_SCRIPT_OFFSET. */
int32_t v8_read_definition_offset(napi_value function);
struct script_offsets v8_read_frame_offsets(napi_value frame);
