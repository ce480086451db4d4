/*
 * Derives the layout of any V8: the newest entry of versions.c that is not newer than it, overlaid
 * with the v8dbg_* constants that the binary exports.
 */
#include "layout.h"

#include "versions.h"

#include <stddef.h>
#include <unistd.h>

#define FIELD(name) offsetof(struct v8_layout, name)

/* A constant's name ends in its C++ type, which changes between versions, so these are prefixes. */
static const struct {
    size_t field;
    const char *prefix;
    bool is_required;
} field_constants[] = {
    {FIELD(type_shared), "type_SharedFunctionInfo__", true},
    {FIELD(type_script), "type_Script__", true},
    {FIELD(type_scope), "type_ScopeInfo__", true},
    {FIELD(type_function), "type_JSFunction__JS_FUNCTION_TYPE", true},
    {FIELD(type_bytecode), "type_BytecodeArray__"},
    {FIELD(type_code), "type_Code__"},
    {FIELD(type_interpreter_data), "type_InterpreterData__"},
    {FIELD(type_debug_info), "type_DebugInfo__"},
    {FIELD(type_shared_wrapper), "type_SharedFunctionInfoWrapper__"},
    {FIELD(type_bytes), "type_ByteArray__"},
    {FIELD(type_trusted_bytes), "type_TrustedByteArray__"},
    {FIELD(type_oddball), "type_Oddball__"},
    {FIELD(frame_stub), "frametype_StubFrame"},
    {FIELD(frame_regexp), "frametype_IrregexpFrame"},
    {FIELD(frame_wasm), "frametype_WasmFrame"},
    {FIELD(kind_baseline), "CodeKindBaseline"},

    {FIELD(map_type), "class_Map__instance_type__"},
    {FIELD(string_length), "class_String__length__"},
    {FIELD(string_characters), "class_SeqOneByteString__chars__"},
    {FIELD(string_first), "class_ConsString__first__"},
    {FIELD(string_second), "class_ConsString__second__"},
    {FIELD(string_resource), "class_ExternalString__resource__"},
    {FIELD(function_shared), "class_JSFunction__shared__"},
    {FIELD(shared_data), "class_SharedFunctionInfo__function_data__"},
    {FIELD(shared_scope), "class_SharedFunctionInfo__name_or_scope_info__"},
    {FIELD(shared_script), "class_SharedFunctionInfo__script_"},
    {FIELD(shared_parameters), "class_SharedFunctionInfo__internal_formal_parameter_count__"},
    {FIELD(shared_flags), "class_SharedFunctionInfo__flags__"},
    {FIELD(wrapper_shared), "class_SharedFunctionInfoWrapper__shared_info__"},
    {FIELD(script_source), "class_Script__source__"},
    {FIELD(script_name), "class_Script__name__"},
    {FIELD(scope_local_count_index), "scopeinfo_idx_ncontextlocals"},
    {FIELD(scope_locals_index), "scopeinfo_idx_first_vars"},
    {FIELD(bytecode_data), "class_BytecodeArray__data__"},
    {FIELD(stream_instructions), "class_InstructionStream__instruction_start__"},
    {FIELD(code_data), "class_Code__deoptimization_data__"},
    {FIELD(code_table), "class_Code__source_position_table__"},
    {FIELD(code_start), "class_Code__instruction_start__"},
    {FIELD(code_flags), "class_Code__flags__"},
    {FIELD(code_size), "class_Code__instruction_size__"},
    {FIELD(deopt_literals_index), "DeoptimizationDataLiteralArrayIndex"},
    {FIELD(deopt_shared_index), "DeoptimizationDataSharedFunctionInfoIndex"},
    {FIELD(deopt_shared_index), "DeoptimizationDataWrappedSharedFunctionInfoIndex"},
    {FIELD(deopt_inlinings_index), "DeoptimizationDataInliningPositionsIndex"},
};

/* Values that the readers hard-code. Another value limits the support to `max_support`. */
static const struct {
    const char *name;
    int value;
    enum v8_support max_support;
} fixed_constants[] = {
    {"TaggedSize", V8_WORD, V8_UNSUPPORTED},
    {"SmiShiftSize", 31, V8_UNSUPPORTED},
    {"HeapObjectTag", 1, V8_UNSUPPORTED},
    {"off_fp_context", V8_FRAME_CONTEXT, V8_UNSUPPORTED},
    {"off_fp_function", V8_FRAME_FUNCTION, V8_UNSUPPORTED},
    {"FirstNonstringType", V8_FIRST_NONSTRING_TYPE, V8_UNSUPPORTED},
    {"StringRepresentationMask", V8_STRING_REPRESENTATION_MASK, V8_UNSUPPORTED},
    {"ConsStringTag", V8_STRING_CONS, V8_UNSUPPORTED},
    {"ExternalStringTag", V8_STRING_EXTERNAL, V8_UNSUPPORTED},
    {"SlicedStringTag", V8_STRING_SLICED, V8_UNSUPPORTED},
    {"ThinStringTag", V8_STRING_THIN, V8_UNSUPPORTED},
    {"OneByteStringTag", V8_STRING_ONE_BYTE, V8_UNSUPPORTED},
    {"off_fp_bytecode_array", V8_FRAME_BYTECODE, V8_NAMES_ONLY},
    {"off_fp_bytecode_offset", V8_FRAME_BYTECODE_OFFSET, V8_NAMES_ONLY},
    {"InterpreterBytecodeArrayRegister", 12, V8_NAMES_ONLY},
    {"InterpreterBytecodeOffsetRegister", 9, V8_NAMES_ONLY},
    {"class_Script__line_ends__Object", V8_SCRIPT_LINE_ENDS, V8_NAMES_ONLY},
};

#ifdef __x86_64__
constexpr bool is_supported_architecture = true;
#else
constexpr bool is_supported_architecture = false;
#endif

enum {
    MAX_FIELD_VALUE = UINT16_MAX, /* instance types have 16 bits, and offsets fewer */
};

struct overlay {
    struct module *node;
    struct v8_layout *layout;
};

static int *get_field(const struct v8_layout *layout, size_t offset)
{
    return (int *)((char *)layout + offset);
}

/* An address that is not in the file is in .bss, so its value is 0. */
static int read_constant(const struct module *node, uint64_t address)
{
    uint64_t offset;
    int value;
    return address && module_get_file_offset(node, address, &offset) &&
                   pread(node->fd, &value, sizeof value, (off_t)offset) == sizeof value
               ? value
               : 0;
}

static void limit_support(struct v8_layout *layout, enum v8_support max_support)
{
    layout->support = MIN(layout->support, max_support);
}

static void set_field(struct v8_layout *layout, int *field, int value)
{
    if (value < 0 || value > MAX_FIELD_VALUE)
        limit_support(layout, V8_UNSUPPORTED);
    else if (*field && *field != value)
        limit_support(layout, V8_DERIVED);
    *field = value;
}

static void apply_constant(const char *symbol, uint64_t address, uint64_t size, void *data)
{
    const struct overlay *overlay = data;
    struct v8_layout *layout = overlay->layout;
    if (!g_str_has_prefix(symbol, "v8dbg_"))
        return;
    const char *name = symbol + strlen("v8dbg_");
    for (size_t i = 0; i < G_N_ELEMENTS(field_constants); i++)
        if (strncmp(name, field_constants[i].prefix, strlen(field_constants[i].prefix)) == 0)
            set_field(layout, get_field(layout, field_constants[i].field),
                      read_constant(overlay->node, address));
    for (size_t i = 0; i < G_N_ELEMENTS(fixed_constants); i++)
        if (g_str_equal(name, fixed_constants[i].name) &&
            read_constant(overlay->node, address) != fixed_constants[i].value)
            limit_support(layout, fixed_constants[i].max_support);
}

static int64_t compare_versions(const struct v8_version *version, const struct v8_build *build)
{
    return (int64_t)version->major - build->major ?: (int64_t)version->minor - build->minor;
}

/* A build that does not export its version gets the newest entry; an older one, the oldest. */
static void apply_versions(struct v8_build *build)
{
    size_t count;
    const struct v8_version *versions = v8_get_versions(&count);
    for (size_t i = 0; i < count; i++) {
        int64_t order = compare_versions(&versions[i], build);
        if (i > 0 && order > 0 && build->major)
            break;
        for (size_t offset = 0; offset < sizeof build->layout; offset += sizeof(int))
            *get_field(&build->layout, offset) =
                *get_field(&versions[i].changes, offset) ?: *get_field(&build->layout, offset);
        build->layout.support = order == 0 ? V8_VERIFIED : V8_DERIVED;
    }
}

struct v8_build v8_inspect_build(struct module *node)
{
    struct v8_build build = {
        read_constant(node, module_find_export(node, "_ZN2v88internal7Version6major_E")),
        read_constant(node, module_find_export(node, "_ZN2v88internal7Version6minor_E"))};
    apply_versions(&build);
    module_for_each_symbol(node, true, apply_constant, &(struct overlay){node, &build.layout});
    for (size_t i = 0; i < G_N_ELEMENTS(field_constants); i++)
        if (field_constants[i].is_required && !*get_field(&build.layout, field_constants[i].field))
            limit_support(&build.layout, V8_UNSUPPORTED);
    if (!is_supported_architecture)
        limit_support(&build.layout, V8_UNSUPPORTED);
    return build;
}

char *v8_format_version(const struct v8_build *build)
{
    return build->major ? g_strdup_printf("%d.%d", build->major, build->minor) : g_strdup("");
}
