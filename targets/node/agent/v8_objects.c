/*
 * Reads V8's objects directly, on their own thread. Offsets and instance types are the v8dbg_*
 * constants that the executable exports for debuggers, and the type of each object is checked
 * before it is read. If a constant is missing, nothing is read. No call between two reads allocates
 * on V8's heap, so no object moves.
 */
#include "v8_objects.h"

#include <dlfcn.h>
#include <stdio.h>

enum {
    WORD_BYTES = 8,
    SMI_SHIFT = 32,
    FRAME_OWNER_OFFSET = 8, /* the first field of a StackFrameInfo: its function or its script */
    DEBUG_INFO_SCRIPT_OFFSET = 24,
    SCOPE_RANGE_SLOTS = 2,
};

typedef uintptr_t tagged_t;

/* Every member is -1 if its constant is missing. */
struct object_layout {
    int map_type;
    int function_shared, shared_script, shared_scope, script_source, script_name;
    int type_shared, type_script, type_scope, type_debug_info, type_stack_frame;
    int scope_local_count_index, scope_locals_index;
};

static struct object_layout layout;
static bool is_layout_known;

/* The name of a field's constant ends in the field's C++ type, which varies between versions. */
static int find_constant(const char *prefix)
{
    static const char *const types[] = {
        "",
        "Object",
        "Tagged_Object_",
        "Tagged_HeapObject_",
        "Tagged_NameOrScopeInfoT_",
        "SharedFunctionInfo",
        "Tagged_SharedFunctionInfo_",
    };
    for (size_t i = 0; i < sizeof types / sizeof *types; i++) {
        char name[128];
        snprintf(name, sizeof name, "v8dbg_%s%s", prefix, types[i]);
        const int *value = dlsym(RTLD_DEFAULT, name);
        if (value)
            return *value;
    }
    return -1;
}

__attribute__((constructor)) static void read_layout(void)
{
    int shared_script = find_constant("class_SharedFunctionInfo__script__");
    layout = (struct object_layout){
        find_constant("class_Map__instance_type__uint16_t"),
        find_constant("class_JSFunction__shared__"),
        shared_script >= 0
            ? shared_script
            : find_constant("class_SharedFunctionInfo__script_or_debug_info__HeapObject"),
        find_constant("class_SharedFunctionInfo__name_or_scope_info__"),
        find_constant("class_Script__source__"),
        find_constant("class_Script__name__"),
        find_constant("type_SharedFunctionInfo__SHARED_FUNCTION_INFO_TYPE"),
        find_constant("type_Script__SCRIPT_TYPE"),
        find_constant("type_ScopeInfo__SCOPE_INFO_TYPE"),
        find_constant("type_DebugInfo__DEBUG_INFO_TYPE"),
        find_constant("type_StackFrameInfo__STACK_FRAME_INFO_TYPE"),
        find_constant("scopeinfo_idx_ncontextlocals"),
        find_constant("scopeinfo_idx_first_vars"),
    };
    is_layout_known = find_constant("TaggedSize") == WORD_BYTES &&
                      find_constant("SmiShiftSize") == SMI_SHIFT - 1 && v8_is_one_byte &&
                      layout.map_type >= 0 && layout.function_shared >= 0 &&
                      layout.shared_script >= 0 && layout.script_source >= 0 &&
                      layout.script_name >= 0;
    dlerror(); /* discards the errors, which the program's next dlerror() would return */
}

static bool is_object(tagged_t value)
{
    return value % WORD_BYTES == 1;
}

static bool is_smi(tagged_t value)
{
    return (uint32_t)value == 0;
}

static int32_t get_smi_value(tagged_t value)
{
    return (int32_t)(value >> SMI_SHIFT);
}

static tagged_t read_field(tagged_t object, int offset)
{
    return *(const tagged_t *)(object - 1 + offset);
}

static bool has_type(tagged_t value, int type)
{
    return is_object(value) &&
           *(const uint16_t *)(read_field(value, 0) - 1 + layout.map_type) == type;
}

/* A handle is the address of a slot that holds the object, unless V8 uses direct handles. */
static tagged_t get_handle_value(napi_value handle)
{
    return is_object((tagged_t)handle) ? (tagged_t)handle : *(const tagged_t *)handle;
}

/* Escaping copies the value from any slot to one that the garbage collector updates. */
static napi_value create_handle(napi_env env, napi_value example, tagged_t value)
{
    napi_escapable_handle_scope scope;
    napi_value handle = nullptr;
    if (is_object((tagged_t)example))
        return (napi_value)value;
    if (napi_open_escapable_handle_scope(env, &scope) != napi_ok)
        return nullptr;
    napi_escape_handle(env, scope, (napi_value)&value, &handle);
    napi_close_escapable_handle_scope(env, scope);
    return handle;
}

/* Returns the SharedFunctionInfo of `owner`, the Script of a frame that has dropped it, or 0. */
static tagged_t read_shared_or_script(napi_value owner, bool is_frame)
{
    if (!is_layout_known || is_frame != has_type(get_handle_value(owner), layout.type_stack_frame))
        return 0;
    return read_field(get_handle_value(owner),
                      is_frame ? FRAME_OWNER_OFFSET : layout.function_shared);
}

struct v8_script v8_read_script(napi_env env, napi_value owner)
{
    tagged_t object = read_shared_or_script(
        owner, is_layout_known && has_type(get_handle_value(owner), layout.type_stack_frame));
    if (has_type(object, layout.type_shared))
        object = read_field(object, layout.shared_script);
    if (has_type(object, layout.type_debug_info))
        object = read_field(object, DEBUG_INFO_SCRIPT_OFFSET);
    if (!has_type(object, layout.type_script))
        return (struct v8_script){};
    tagged_t line_offset = read_field(object, layout.script_name + WORD_BYTES);
    tagged_t column_offset = read_field(object, layout.script_name + 2 * WORD_BYTES);
    if (!is_smi(line_offset) || !is_smi(column_offset))
        return (struct v8_script){};
    return (struct v8_script){create_handle(env, owner, read_field(object, layout.script_source)),
                              create_handle(env, owner, read_field(object, layout.script_name)),
                              get_smi_value(line_offset), get_smi_value(column_offset)};
}

/* From V8 13, the source range is the end of a ScopeInfo's header. */
static int32_t read_scope_start(tagged_t shared)
{
    tagged_t scope = layout.shared_scope >= 0 ? read_field(shared, layout.shared_scope) : 0;
    int index = layout.scope_local_count_index + 1;
    if (!has_type(scope, layout.type_scope) ||
        index + SCOPE_RANGE_SLOTS != layout.scope_locals_index)
        return UNKNOWN_SCRIPT_OFFSET;
    tagged_t start = read_field(scope, (1 + index) * WORD_BYTES);
    return is_smi(start) ? get_smi_value(start) : UNKNOWN_SCRIPT_OFFSET;
}

static int32_t read_start_offset(tagged_t shared)
{
    if (!has_type(shared, layout.type_shared))
        return UNKNOWN_SCRIPT_OFFSET;
    return v8_get_shared_start_position ? v8_get_shared_start_position(&shared)
                                        : read_scope_start(shared);
}

int32_t v8_read_definition_offset(napi_value function)
{
    return v8_get_start_position ? v8_get_start_position(function)
                                 : read_start_offset(read_shared_or_script(function, false));
}

/* A frame refers to its function until its position is computed, or is the function's entry. */
struct script_offsets v8_read_frame_offsets(napi_value frame)
{
    tagged_t owner = read_shared_or_script(frame, true);
    bool is_at_entry = has_type(owner, layout.type_script);
    struct script_offsets offsets = {UNKNOWN_SCRIPT_OFFSET, read_start_offset(owner)};
    if (!v8_get_frame_script_id)
        return offsets;
    if (v8_get_frame_position)
        offsets.position = v8_get_frame_position(frame);
    else if (v8_get_frame_info_position)
        offsets.position = v8_get_frame_info_position(frame);
    if (is_at_entry)
        offsets.definition = offsets.position;
    return offsets;
}
