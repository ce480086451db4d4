/* The layout of the V8 objects that name a frame. Offsets are in bytes from an object's start. */
#pragma once

#include "tracer/symbolize/module.h"

#include <sys/types.h>

/* Constant in all versions built without pointer compression. layout.c checks what it can. */
enum {
    V8_WORD = 8,
    V8_ARRAY_LENGTH = 8,
    V8_ARRAY_DATA = 16,
    V8_FRAME_CONTEXT = -8, /* or the type of a frame that is not a function's */
    V8_FRAME_FUNCTION = -16,
    V8_FRAME_BYTECODE = -32,
    V8_FRAME_BYTECODE_OFFSET = -40,
    V8_HANDLER_OFFSET = -24, /* a bytecode handler saves that offset here while it calls C */
    V8_SCRIPT_LINE_OFFSET = 24,
    V8_SCRIPT_COLUMN_OFFSET = 32,
    V8_SCRIPT_LINE_ENDS = 56,
    V8_SCRIPT_ID = 64,
    V8_SCOPE_FLAGS = 8,
};

/* The low bits of a string's instance type. */
enum {
    V8_STRING_REPRESENTATION_MASK = 7,
    V8_STRING_SEQUENTIAL = 0,
    V8_STRING_CONS = 1,
    V8_STRING_EXTERNAL = 2,
    V8_STRING_SLICED = 3,
    V8_STRING_THIN = 5,
    V8_STRING_ONE_BYTE = 8,
    V8_STRING_UNCACHED = 16, /* only a virtual call returns this external string's address */
    V8_FIRST_NONSTRING_TYPE = 128,
};

enum v8_support : int {
    V8_UNSUPPORTED, /* no JavaScript frame can be read */
    V8_NAMES_ONLY,  /* as V8_DERIVED, but a constant that lines depend on has changed */
    V8_DERIVED,     /* from the binary's constants; each function is validated when it is read */
    V8_VERIFIED,    /* a version in versions.c, whose constants all have the listed values */
};

/* All fields are int. A field that a version does not have is 0. */
struct v8_layout {
    enum v8_support support;
    int map_type;
    int type_shared, type_script, type_scope, type_bytecode, type_code, type_function;
    int type_interpreter_data, type_debug_info, type_shared_wrapper;
    int type_bytes, type_trusted_bytes, type_oddball;
    int frame_regexp, frame_wasm, frame_stub;

    int string_length, string_characters, string_first, string_second, string_resource;
    int function_shared;
    int shared_data, shared_scope, shared_script, shared_parameters, shared_flags;
    int debug_info_script, interpreter_data_bytecode, wrapper_shared;
    int script_source, script_name;
    int scope_local_count_index, scope_locals_index;
    int bytecode_positions, bytecode_data;
    int position_flag_bits; /* below the code offset in a source position table's entry */
    int stream_code, stream_instructions;
    int code_data, code_table, code_start, code_flags, code_size, kind_baseline;
    int deopt_literals_index, deopt_shared_index, deopt_inlinings_index;
};

/* The offset of a SharedFunctionInfo's function_literal_id, which follows its 32-bit flags. */
static inline int v8_layout_get_literal_id_offset(const struct v8_layout *layout)
{
    return layout->shared_flags + 4;
}

struct v8_build {
    int major; /* 0 if the binary does not export its version */
    int minor;
    struct v8_layout layout;
};

struct v8_build v8_inspect_build(struct module *node);

/* Returns "14.6", or "" if the version is unknown. The caller frees it. */
char *v8_format_version(const struct v8_build *build);
