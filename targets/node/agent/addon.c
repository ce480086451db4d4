/* The functions that the preload calls as callbacks are scheduled, start and end. */
#include "bindings.h"
#include "io_bindings.h"
#include "reactions.h"

static napi_value schedule_function(napi_env env, napi_callback_info info, enum queue queue)
{
    struct arguments arguments = read_arguments(env, info, 1);
    struct slot content = {
        function_table_intern(&arguments.thread->functions, env, arguments.values[0]),
        .queue = queue};
    bool is_excluded = queue == QUEUE_TICK && function_is_node_internal(content.function);
    return create_uint32(env,
                         is_excluded ? NO_SLOT : thread_schedule_call(arguments.thread, content));
}

/* The js_*() functions are called from JavaScript. types.d.ts describes their arguments. */

static napi_value js_schedule_tick(napi_env env, napi_callback_info info)
{
    return schedule_function(env, info, QUEUE_TICK);
}

static napi_value js_schedule_microtask(napi_env env, napi_callback_info info)
{
    return schedule_function(env, info, QUEUE_MICROTASK);
}

static napi_value js_schedule_immediate(napi_env env, napi_callback_info info)
{
    return schedule_function(env, info, QUEUE_IMMEDIATE);
}

static const struct interpreted_function *intern_function_or_name(struct thread *thread,
                                                                  napi_env env, napi_value value)
{
    napi_valuetype type = napi_undefined;
    char name[MAX_NAME_BYTES];
    napi_typeof(env, value, &type);
    if (type == napi_function)
        return function_table_intern(&thread->functions, env, value);
    read_js_string(env, value, name, sizeof name);
    return function_table_intern_synthetic(&thread->functions, name);
}

/* Node has just updated the loop's time, and counts the delay from that. */
static napi_value js_schedule_timer(napi_env env, napi_callback_info info)
{
    struct arguments arguments = read_arguments(env, info, 3);
    struct thread *thread = arguments.thread;
    struct slot content = {intern_function_or_name(thread, env, arguments.values[0]),
                           .queue = QUEUE_TIMERS, .repeats = read_uint32(env, arguments.values[2])};
    uint32_t slot = thread_schedule_call(thread, content);
    thread_arm_timer(thread, slot, uv_now(thread->loop), read_uint32(env, arguments.values[1]));
    return create_uint32(env, slot);
}

static napi_value js_repeat_timer(napi_env env, napi_callback_info info)
{
    struct arguments arguments = read_arguments(env, info, 2);
    thread_arm_timer(arguments.thread, read_slot(arguments.thread, env, arguments.values[0]),
                     arguments.thread->timer_start_ms, read_uint32(env, arguments.values[1]));
    return nullptr;
}

static napi_value js_cancel_call(napi_env env, napi_callback_info info)
{
    struct arguments arguments = read_arguments(env, info, 1);
    uint32_t slot = read_slot(arguments.thread, env, arguments.values[0]);
    if (slot != NO_SLOT)
        thread_cancel_call(arguments.thread, slot);
    return nullptr;
}

static napi_value js_start_call(napi_env env, napi_callback_info info)
{
    struct arguments arguments = read_arguments(env, info, 1);
    uint32_t slot = read_slot(arguments.thread, env, arguments.values[0]);
    if (slot != NO_SLOT)
        thread_start_slot(arguments.thread, slot);
    return nullptr;
}

static napi_value js_start_top_level(napi_env env, napi_callback_info info)
{
    struct arguments arguments = read_arguments(env, info, 1);
    struct slot content = {
        function_table_add_top_level(&arguments.thread->functions, env, arguments.values[0]),
        .queue = QUEUE_MAIN};
    uint32_t slot = thread_schedule_call(arguments.thread, content);
    if (slot != NO_SLOT)
        thread_start_slot(arguments.thread, slot);
    return nullptr;
}

static napi_value js_is_in_call(napi_env env, napi_callback_info info)
{
    return create_uint32(env, thread_is_in_call(read_arguments(env, info, 0).thread));
}

static napi_value js_end_call(napi_env env, napi_callback_info info)
{
    thread_end_call(read_arguments(env, info, 0).thread);
    return nullptr;
}

/* Node's work during exit delays no callback, so it is recorded as a sleep. */
static napi_value js_record_exit(napi_env env, napi_callback_info info)
{
    struct thread *thread = read_arguments(env, info, 0).thread;
    poll_recorder_record_sleep(&thread->poll_recorder);
    sampler_stop(&thread->sampler);
    return nullptr;
}

static napi_value js_pause_sampling(napi_env env, napi_callback_info info)
{
    sampler_pause(&read_arguments(env, info, 0).thread->sampler);
    return nullptr;
}

static napi_value js_resume_sampling(napi_env env, napi_callback_info info)
{
    sampler_resume(&read_arguments(env, info, 0).thread->sampler);
    return nullptr;
}

static void export_functions(napi_env env, napi_value exports, struct thread *thread)
{
    static const struct binding bindings[] = {
        {"scheduleTick", js_schedule_tick},
        {"scheduleMicrotask", js_schedule_microtask},
        {"scheduleImmediate", js_schedule_immediate},
        {"scheduleTimer", js_schedule_timer},
        {"repeatTimer", js_repeat_timer},
        {"cancelCall", js_cancel_call},
        {"startCall", js_start_call},
        {"startTopLevel", js_start_top_level},
        {"isInCall", js_is_in_call},
        {"endCall", js_end_call},
        {"recordExit", js_record_exit},
        {"pauseSampling", js_pause_sampling},
        {"resumeSampling", js_resume_sampling},
        {},
    };
    export_bindings(env, exports, bindings, thread);
    io_bindings_export(env, exports, thread);
    if (!thread->emitter.settings.omits_microtasks)
        reactions_export(env, exports, thread);
}

/* Node calls this in each thread that loads the addon. NAPI_MODULE() fails -Wmissing-prototypes. */
NAPI_MODULE_EXPORT napi_value napi_register_module_v1(napi_env env, napi_value exports);

/* Exports nothing if no tracer is attached, in which case the preload patches nothing. */
napi_value napi_register_module_v1(napi_env env, napi_value exports)
{
    napi_value option = nullptr;
    bool records_reactions = false;
    napi_get_named_property(env, exports, "recordsReactions", &option);
    napi_get_value_bool(env, option, &records_reactions);
    struct thread *thread = thread_new(env, records_reactions);
    if (!thread)
        return exports;
    if (napi_add_env_cleanup_hook(env, thread_free, thread) == napi_ok)
        export_functions(env, exports, thread);
    else
        thread_free(thread);
    return exports;
}
