/* Symbolizes the JavaScript frames in the stacks of one Node process. */
#include "target.h"
#include "targets/node/v8/closures_abi.h"
#include "targets/node/v8/instance.h"
#include "targets/node/v8/invocation_hash.h"

#include <string.h>

struct language_instance {
    struct v8_instance v8;

    /* Of the stack that is being symbolized */
    struct dispatcher_range dispatcher;
    const struct stack_address *innermost; /* of the frames that are not native */
};

static bool match_module(struct module *module)
{
    return module_find_export(module, "node_module_register");
}

static struct language_config create_config(const struct v8_layout *layout)
{
    struct closure_layout closures = {layout->function_shared, layout->map_type,
                                      layout->type_shared, layout->shared_script,
                                      v8_layout_get_literal_id_offset(layout)};
    struct language_config config = {layout->support == V8_UNSUPPORTED ? 0 : LANGUAGE_ID_V8};
    memcpy(config.data, &closures, sizeof closures);
    return config;
}

static struct language_attachment attach_process(pid_t pid, struct module *module)
{
    struct v8_build build = v8_inspect_build(module);
    struct language_instance *instance = g_new0(struct language_instance, 1);
    v8_instance_init(&instance->v8, pid, module, &build.layout);
    return (struct language_attachment){
        instance, create_config(&build.layout), "V8",
        build.layout.support == V8_VERIFIED ? nullptr : v8_format_version(&build)};
}

static void detach_process(struct language_instance *instance)
{
    v8_instance_clear(&instance->v8);
    g_free(instance);
}

/* Includes dead frames: eBPF cannot distinguish them, and reports each frame only once. */
static bool prefetch_stack(struct language_instance *instance, const struct stack_copy *copy)
{
    bool has_function = false;
    uint64_t shared = 0;
    if (!instance->v8.functions)
        return false;
    v8_instance_begin_stack(&instance->v8);
    for (uint64_t address = copy->address, word; stack_copy_read_word(copy, address, &word);
         address += V8_WORD) {
        if (is_function_tag(word) && tagged_is_object(shared))
            has_function |= function_table_get(instance->v8.functions, shared, word) != nullptr;
        shared = word;
    }
    return has_function;
}

/* Omits the address, which identifies nothing and would make every sample a distinct stack. */
static void append_generated_frame(const struct v8_instance *v8, const struct v8_frame *frame,
                                   struct frame_list *output)
{
    tagged_t type = v8->functions ? v8_frame_read_slot(frame, V8_FRAME_CONTEXT) : 0;
    char *name = "(generated code)";
    if (type && type == (tagged_t)v8->heap.layout.frame_regexp << 1)
        name = "(regular expression)";
    else if (type && type == (tagged_t)v8->heap.layout.frame_wasm << 1)
        name = "(WebAssembly)";
    output->frames[output->count++] = (struct script_frame){{name, .category = FRAME_LOOP}};
}

static void append_script_frames(struct v8_instance *v8, const struct v8_frame *frame,
                                 struct v8_function *function, struct frame_list *output)
{
    struct source_position positions[MAX_INLINED_FRAMES];
    output->count = v8_instance_find_positions(v8, frame, function, positions);
    for (size_t i = 0; i < output->count; i++) {
        const struct v8_function *running = positions[i].function;
        output->frames[i] = (struct script_frame){
            {running->name, running->script->name, .language = node_language.name},
            {running->script->content,
             {function_check_position(running, positions[i].offset),
              function_check_position(running, running->range.start)}}};
    }
}

static void begin_stack(struct language_instance *instance)
{
    v8_instance_begin_stack(&instance->v8);
    instance->dispatcher = (struct dispatcher_range){};
    instance->innermost = nullptr;
}

/* V8's builtins are in Node's own file. Unlike C++ code, they have no call frame information. */
static enum frame_action symbolize_frame(struct language_instance *instance,
                                         const struct unwound_stack *stack, size_t index,
                                         struct frame_list *output)
{
    struct v8_instance *v8 = &instance->v8;
    const struct stack_address *address = &stack->addresses[index];
    bool is_return = address->role == ADDRESS_RETURN;
    const struct address_range *mapping =
        address_ranges_find(stack->code->ranges, address->address - is_return);
    bool is_native = mapping && unwind_has_cfi(stack->code, address->address - is_return);
    if (index == 0)
        begin_stack(instance);
    if (!is_native && !instance->innermost)
        instance->innermost = address;
    struct v8_frame frame = {stack->code, stack->copy, address, instance->innermost};
    bool may_be_script = v8->functions && (!mapping || mapping->item == v8->module);
    struct v8_function *function = may_be_script ? v8_instance_find_function(v8, &frame) : nullptr;
    bool is_script = function && function->script && !is_native;
    dispatcher_range_add_frame(&instance->dispatcher, address, is_script ? function : nullptr,
                               is_native);
    if (is_script)
        append_script_frames(v8, &frame, function, output);
    else if (!mapping)
        append_generated_frame(v8, &frame, output);
    /* A script's frame that returns into a builtin is the interpreter's, and is not shown. */
    return mapping && !(is_script && is_return) ? FRAME_KEEP_NATIVE : FRAME_REPLACE;
}

static uint32_t compute_invocation_hash(struct language_instance *instance,
                                        const struct unwound_stack *stack)
{
    return dispatcher_range_compute_hash(&instance->dispatcher, stack->copy);
}

/* A module URL may have a query. A data: URL contains source code, which must not be stored. */
static char *resolve_script_path(const char *name)
{
    if (g_str_has_prefix(name, "data:"))
        return g_strdup("data:");
    if (!g_str_has_prefix(name, "file://"))
        return g_strdup(name);
    g_autofree char *url = g_strndup(name, strcspn(name, "?#"));
    return g_filename_from_uri(url, nullptr, nullptr) ?: g_steal_pointer(&url);
}

const struct language_ops node_language = {
    .name = "javascript",
    .manifest_name = "package.json",
    .uses_anonymous_code = true,
    .match_module = match_module,
    .attach_process = attach_process,
    .detach_process = detach_process,
    .prefetch_stack = prefetch_stack,
    .symbolize_frame = symbolize_frame,
    .compute_invocation_hash = compute_invocation_hash,
    .resolve_script_path = resolve_script_path,
    .categorize_script = node_categorize_script,
    .resolve_source = node_resolve_source,
};
