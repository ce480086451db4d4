/* types.d.ts describes the arguments of each js_*() function. */
#include "io_bindings.h"

#include "bindings.h"
#include "dispatch.h"
#include "handle_hooks.h"
#include "libuv_list.h"

/* loopscope-context.cjs has the same values. */
enum function_owner {
    OWNER_RUNTIME = 1,
    OWNER_PACKAGE,
    OWNER_USER,
};

static const struct interpreted_function message_name = SYNTHETIC_FUNCTION("message");
static const struct interpreted_function timeout_name = SYNTHETIC_FUNCTION("socket timeout");

/* A built-in function, such as the `resolve` of a promise, has no file. */
static bool is_runtime_function(const struct interpreted_function *function)
{
    return !*function_get_file(function) || function_is_node_internal(function);
}

static napi_value js_schedule_io(napi_env env, napi_callback_info info)
{
    struct arguments arguments = read_arguments(env, info, 1);
    struct slot content = {
        function_table_intern(&arguments.thread->functions, env, arguments.values[0]),
        .queue = QUEUE_IO};
    return create_uint32(env, is_runtime_function(content.function)
                                  ? NO_SLOT
                                  : thread_schedule_call(arguments.thread, content));
}

static napi_value js_start_io(napi_env env, napi_callback_info info)
{
    struct arguments arguments = read_arguments(env, info, 2);
    struct thread *thread = arguments.thread;
    uint32_t slot = read_slot(thread, env, arguments.values[0]);
    bool is_in_tick = read_uint32(env, arguments.values[1]);
    if (slot != NO_SLOT && dispatch_is_top_level(thread, is_in_tick))
        return create_uint32(
            env, dispatch_enter_function(thread, thread->slots[slot].function, slot, is_in_tick));
    if (slot != NO_SLOT)
        thread_cancel_call(thread, slot);
    return create_uint32(env, false);
}

static napi_value js_find_owner(napi_env env, napi_callback_info info)
{
    struct arguments arguments = read_arguments(env, info, 1);
    const struct interpreted_function *function =
        function_table_intern(&arguments.thread->functions, env, arguments.values[0]);
    if (is_runtime_function(function))
        return create_uint32(env, OWNER_RUNTIME);
    return create_uint32(env, function_is_in_package(function) ? OWNER_PACKAGE : OWNER_USER);
}

static napi_value js_start_listener(napi_env env, napi_callback_info info)
{
    struct arguments arguments = read_arguments(env, info, 2);
    struct thread *thread = arguments.thread;
    bool is_in_tick = read_uint32(env, arguments.values[1]);
    if (!dispatch_is_top_level(thread, is_in_tick))
        return create_uint32(env, false);
    const struct interpreted_function *function =
        function_table_intern(&thread->functions, env, arguments.values[0]);
    return create_uint32(env, dispatch_enter_function(thread, function, NO_SLOT, is_in_tick));
}

static napi_value js_observe_tick(napi_env env, napi_callback_info info)
{
    struct thread *thread = read_arguments(env, info, 0).thread;
    if (thread->dispatch.is_unnamed && !dispatch_is_top_level(thread, false))
        thread->dispatch.is_unnamed = false;
    return nullptr;
}

static bool can_start_dispatch(const struct thread *thread)
{
    return !thread->dispatch.is_active && dispatch_is_top_level(thread, false);
}

/* libuv moves a handle to the end of this list before its callback, and appends new ones. */
static napi_value js_find_running_port(napi_env env, napi_callback_info info)
{
    struct arguments arguments = read_arguments(env, info, 1);
    struct libuv_link *head = GET_LINK(arguments.thread->loop->async_handles);
    struct libuv_link *link = head->previous;
    for (uint32_t i = read_uint32(env, arguments.values[0]); i > 0 && link != head; i--)
        link = link->previous;
    bool is_found = link != head && arguments.thread->phase == PHASE_POLL &&
                    can_start_dispatch(arguments.thread);
    napi_value address = nullptr;
    napi_create_int64(env, is_found ? (intptr_t)GET_CONTAINER(link, uv_async_t, queue) : 0,
                      &address);
    return address;
}

static napi_value js_start_message(napi_env env, napi_callback_info info)
{
    struct arguments arguments = read_arguments(env, info, 1);
    int64_t address = 0;
    napi_get_value_int64(env, arguments.values[0], &address);
    bool can_start = can_start_dispatch(arguments.thread);
    if (can_start)
        dispatch_start(arguments.thread, &(struct slot){&message_name, .queue = QUEUE_IO}, address);
    return create_uint32(env, can_start);
}

static napi_value js_start_socket_timeout(napi_env env, napi_callback_info info)
{
    struct arguments arguments = read_arguments(env, info, 2);
    struct thread *thread = arguments.thread;
    struct slot content = {&timeout_name, .queue = QUEUE_TIMERS};
    uint32_t delay_ms = read_uint32(env, arguments.values[1]);
    bool can_start = can_start_dispatch(thread);
    if (can_start) {
        thread_arm_timer(thread, NO_SLOT,
                         uv_now(thread->loop) - read_uint32(env, arguments.values[0]), delay_ms);
        dispatch_start(thread, &content, 0);
    }
    return create_uint32(env, can_start);
}

static napi_value js_end_dispatch(napi_env env, napi_callback_info info)
{
    dispatch_end(read_arguments(env, info, 0).thread);
    return nullptr;
}

static napi_value js_hook_watcher(napi_env env, napi_callback_info info)
{
    handle_hooks_add_newest_watcher(read_arguments(env, info, 0).thread);
    return nullptr;
}

static napi_value js_hook_process(napi_env env, napi_callback_info info)
{
    handle_hooks_add_newest_process(read_arguments(env, info, 0).thread);
    return nullptr;
}

static napi_value js_hook_close(napi_env env, napi_callback_info info)
{
    handle_hooks_add_newest_close(read_arguments(env, info, 0).thread);
    return nullptr;
}

void io_bindings_export(napi_env env, napi_value exports, struct thread *thread)
{
    static const struct binding bindings[] = {
        {"scheduleIo", js_schedule_io},
        {"startIo", js_start_io},
        {"findOwner", js_find_owner},
        {"startListener", js_start_listener},
        {"observeTick", js_observe_tick},
        {"findRunningPort", js_find_running_port},
        {"startMessage", js_start_message},
        {"startSocketTimeout", js_start_socket_timeout},
        {"endDispatch", js_end_dispatch},
        {"hookWatcher", js_hook_watcher},
        {"hookProcess", js_hook_process},
        {"hookClose", js_hook_close},
        {},
    };
    napi_value flag;
    export_bindings(env, exports, bindings, thread);
    if (napi_create_external_arraybuffer(env, &thread->dispatch.is_unnamed, 1, nullptr, nullptr,
                                         &flag) == napi_ok)
        napi_set_named_property(env, exports, "unnamedFlag", flag);
}
