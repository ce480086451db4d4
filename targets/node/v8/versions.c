/*
 * Instance types and frame types depend on the build, so they come only from the binary's v8dbg_*
 * constants. The offsets here are those that the tests have verified for each version.
 */
#include "versions.h"

static const struct v8_version versions[] = {
    {.node_major = 20,
     .major = 11,
     .minor = 3,
     .changes = {.map_type = 12,
                 .string_length = 12,
                 .string_characters = 16,
                 .string_first = 16,
                 .string_second = 24,
                 .string_resource = 16,
                 .function_shared = 24,
                 .shared_data = 8,
                 .shared_scope = 16,
                 .shared_script = 32,
                 .shared_parameters = 42,
                 .shared_flags = 48,
                 .debug_info_script = 24,
                 .interpreter_data_bytecode = 8,
                 .script_source = 8,
                 .script_name = 16,
                 .scope_local_count_index = 2,
                 .scope_locals_index = 3,
                 .bytecode_positions = 32,
                 .bytecode_data = 54,
                 .position_flag_bits = 1,
                 .stream_code = 8,
                 .stream_instructions = 16,
                 .code_data = 16,
                 .code_table = 24,
                 .code_start = 40,
                 .code_flags = 48,
                 .code_size = 56,
                 .deopt_literals_index = 2,
                 .deopt_shared_index = 6,
                 .deopt_inlinings_index = 7}},
    {.node_major = 22,
     .major = 12,
     .minor = 4,
     .changes = {.function_shared = 32,
                 .bytecode_positions = 24,
                 .bytecode_data = 64,
                 .stream_instructions = 32,
                 .code_data = 8,
                 .code_table = 16,
                 .code_size = 52}},
    {.node_major = 24,
     .major = 13,
     .minor = 6,
     .changes = {.shared_scope = 24,
                 .shared_script = 40,
                 .shared_parameters = 50,
                 .shared_flags = 56,
                 .wrapper_shared = 8,
                 .scope_locals_index = 5,
                 .code_flags = 52,
                 .code_size = 56,
                 .deopt_literals_index = 3,
                 .deopt_shared_index = 7,
                 .deopt_inlinings_index = 8}},
    {.node_major = 26, .major = 14, .minor = 6, .changes = {.position_flag_bits = 2}},
};

const struct v8_version *v8_get_versions(size_t *count)
{
    *count = G_N_ELEMENTS(versions);
    return versions;
}
