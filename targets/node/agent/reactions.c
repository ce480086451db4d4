/*
 * Names promise reactions. V8 tells the `init` hook neither the handlers nor the `await`, but both
 * are on the stack at that moment: the handlers are the arguments of the built-in `then`, and an
 * `await` is the position of the innermost JavaScript frame. So nothing is patched, and the
 * promises of every context and of Node itself have names.
 */
#include "reactions.h"

#include "bindings.h"
#include "position_cache.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_SITES = 1 << 18,
    SITE_BUCKET_COUNT = 4096,
    MAX_CONSTRUCTOR_FRAMES = 8, /* between `then` and the promise that its species creates */
    PROMISE_REJECTED = 2,       /* v8::Promise::kRejected */
    UNKNOWN_SITE = 0,
};

/* The low bits of a ReactionSite. loopscope-reactions.cjs has the same values. */
enum site_flags {
    SITE_IS_AWAIT = 1,
    SITE_IS_COMBINATOR = 2,
    SITE_IS_JOIN = 4,
    SITE_FLAG_BITS = 3,
};

struct reaction_site {
    const struct interpreted_function *on_fulfilled;
    const struct interpreted_function *on_rejected;
    uint32_t next_in_bucket;
};

struct reactions {
    struct position_cache positions;
    bool has_known_layout;
    uint32_t site_count;
    uint32_t buckets[SITE_BUCKET_COUNT];
    struct reaction_site sites[MAX_SITES]; /* the pages beyond `site_count` are never touched */
};

/* A step that runs none of the program's code, or whose handler is unknown. */
static const struct interpreted_function internal_step = {"(promise)\0", sizeof "(promise)\0"};
static const char thenable_job_name[] = "(thenable)";
static const char module_loader_prefix[] = "node:internal/modules/";

static const char *const combinator_names[] = {"Promise.all", "Promise.allSettled", "Promise.any",
                                               "Promise.race"};

/* A macro, so that the walk starts at the frame of the function that Node called. */
#define CREATE_CURSOR(thread)                                                                      \
    ((struct stack_cursor){__builtin_frame_address(0),                                             \
                           .stack_top = (thread)->emitter.settings.registration.stack_top})

static uint32_t intern_site(struct reactions *reactions,
                            const struct interpreted_function *on_fulfilled,
                            const struct interpreted_function *on_rejected)
{
    uint64_t hash = ((uintptr_t)on_fulfilled * 3 + (uintptr_t)on_rejected) * 0x9e3779b97f4a7c15ULL;
    uint32_t *bucket = &reactions->buckets[(hash >> 40) % SITE_BUCKET_COUNT];
    uint32_t index = *bucket;
    while (index != UNKNOWN_SITE && (reactions->sites[index].on_fulfilled != on_fulfilled ||
                                     reactions->sites[index].on_rejected != on_rejected))
        index = reactions->sites[index].next_in_bucket;
    if (index == UNKNOWN_SITE && reactions->site_count < MAX_SITES) {
        reactions->sites[reactions->site_count] =
            (struct reaction_site){on_fulfilled, on_rejected, *bucket};
        index = *bucket = reactions->site_count++;
    }
    return index << SITE_FLAG_BITS;
}

static uint32_t intern_single_site(struct reactions *reactions,
                                   const struct interpreted_function *function)
{
    return function ? intern_site(reactions, function, function) : UNKNOWN_SITE;
}

static const struct reaction_site *read_site(const struct thread *thread, napi_env env,
                                             napi_value value)
{
    uint32_t index = read_uint32(env, value) >> SITE_FLAG_BITS;
    return &thread->reactions->sites[index < thread->reactions->site_count ? index : UNKNOWN_SITE];
}

/* Returns "" if the function at `cursor` is not built in, or the walk has ended. */
static const char *get_builtin_name(struct thread *thread, napi_env env, struct stack_cursor cursor)
{
    if (!cursor.frame || !stack_cursor_is_builtin(cursor))
        return "";
    napi_value function = stack_cursor_get_handle(cursor, FRAME_FUNCTION);
    return function_table_intern(&thread->functions, env, function)->text;
}

/* The functions that resolve a promise are built in and have no name. */
static const struct interpreted_function *
read_handler(struct thread *thread, napi_env env, struct stack_cursor cursor, enum frame_slot slot)
{
    napi_value argument = stack_cursor_get_handle(cursor, slot);
    napi_valuetype type;
    if (cursor.frame[FRAME_ARGUMENT_COUNT] <= (uintptr_t)(slot - FRAME_RECEIVER) ||
        napi_typeof(env, argument, &type) != napi_ok || type != napi_function)
        return &internal_step;
    const struct interpreted_function *handler =
        function_table_intern(&thread->functions, env, argument);
    bool is_resolver =
        !handler->line && strcmp(handler->text, anonymous_name) == 0 && !v8_get_script_id(argument);
    return is_resolver ? &internal_step : handler;
}

static uint32_t find_combinator_site(struct thread *thread, napi_env env,
                                     struct stack_cursor cursor, const char *name)
{
    bool has_caller = stack_cursor_find_caller(&cursor) && !stack_cursor_is_builtin(cursor);
    const struct interpreted_function *position =
        has_caller ? position_cache_find(&thread->reactions->positions, env, cursor) : nullptr;
    return intern_single_site(
        thread->reactions,
        function_table_intern_alias(&thread->functions, position ?: &internal_step, name));
}

/* `cursor` is at a `then` whose handlers V8 made, so its caller may tell what they do. */
static uint32_t find_builtin_site(struct thread *thread, napi_env env, struct stack_cursor cursor)
{
    stack_cursor_find_caller(&cursor);
    const char *caller = get_builtin_name(thread, env, cursor);
    if (strcmp(caller, "finally") == 0)
        return intern_single_site(thread->reactions,
                                  read_handler(thread, env, cursor, FRAME_FIRST_ARGUMENT));
    for (size_t i = 0; i < sizeof combinator_names / sizeof *combinator_names; i++)
        if (strcmp(caller, combinator_names[i] + strlen("Promise.")) == 0)
            return find_combinator_site(thread, env, cursor, combinator_names[i]) |
                   SITE_IS_COMBINATOR;
    return UNKNOWN_SITE;
}

static uint32_t find_then_site(struct thread *thread, napi_env env, struct stack_cursor cursor)
{
    const struct interpreted_function *on_fulfilled =
        read_handler(thread, env, cursor, FRAME_FIRST_ARGUMENT);
    const struct interpreted_function *on_rejected =
        read_handler(thread, env, cursor, FRAME_SECOND_ARGUMENT);
    if (on_fulfilled == &internal_step && on_rejected == &internal_step)
        return find_builtin_site(thread, env, cursor);
    return intern_site(thread->reactions, on_fulfilled, on_rejected);
}

static uint32_t find_await_site(struct reactions *reactions, napi_env env,
                                struct stack_cursor cursor)
{
    return intern_single_site(reactions, position_cache_find(&reactions->positions, env, cursor));
}

/* `cursor` is at the hook of a promise that has no parent. */
static bool find_species_caller(struct thread *thread, napi_env env, struct stack_cursor *cursor)
{
    for (int i = 0; i < MAX_CONSTRUCTOR_FRAMES && stack_cursor_find_caller(cursor); i++)
        if (strcmp(get_builtin_name(thread, env, *cursor), "then") == 0)
            return true;
    return false;
}

/* `cursor` is at the hook. With a debugger attached, V8 performs an `await` in C++. */
static uint32_t find_site(struct thread *thread, napi_env env, struct stack_cursor cursor,
                          napi_value parent)
{
    bool is_promise = false;
    if (napi_is_promise(env, parent, &is_promise) != napi_ok || !is_promise)
        return find_species_caller(thread, env, &cursor) ? find_then_site(thread, env, cursor)
                                                         : UNKNOWN_SITE;
    struct stack_cursor caller = cursor;
    bool has_caller = stack_cursor_find_caller(&caller);
    if (has_caller && stack_cursor_is_builtin(caller))
        return stack_cursor_holds(caller, FRAME_RECEIVER, parent)
                   ? find_then_site(thread, env, caller)
                   : UNKNOWN_SITE | SITE_IS_AWAIT;
    return find_await_site(thread->reactions, env, caller) | SITE_IS_AWAIT;
}

/* The js_*() functions are called from JavaScript. types.d.ts describes their arguments. */

static napi_value js_verify_frames(napi_env env, napi_callback_info info)
{
    struct arguments arguments = read_arguments(env, info, 5);
    struct reactions *reactions = arguments.thread->reactions;
    struct stack_cursor cursor = CREATE_CURSOR(arguments.thread);
    stack_cursor_find_hook(&cursor, arguments.values);
    uintptr_t hook_pc = cursor.pc;
    reactions->has_known_layout =
        reactions->positions.isolate && v8_get_promise_state && stack_cursor_find_caller(&cursor) &&
        stack_cursor_holds(cursor, FRAME_RECEIVER, arguments.values[1]) &&
        stack_cursor_holds(cursor, FRAME_FIRST_ARGUMENT, arguments.values[3]) &&
        stack_cursor_holds(cursor, FRAME_SECOND_ARGUMENT, arguments.values[4]) &&
        stack_cursor_find_caller(&cursor) &&
        stack_cursor_holds(cursor, FRAME_FUNCTION, arguments.values[2]);
    /* The hook and the probe are two functions, so only an interpreter gives them one address. */
    reactions->positions.interpreter_pc = cursor.pc == hook_pc ? hook_pc : 0;
    return nullptr;
}

static bool find_hook(const struct arguments *arguments, struct stack_cursor *cursor)
{
    return arguments->thread->reactions->has_known_layout &&
           stack_cursor_find_hook(cursor, arguments->values);
}

static napi_value js_find_reaction_site(napi_env env, napi_callback_info info)
{
    struct arguments arguments = read_arguments(env, info, 2);
    struct stack_cursor cursor = CREATE_CURSOR(arguments.thread);
    return create_uint32(env, find_hook(&arguments, &cursor)
                                  ? find_site(arguments.thread, env, cursor, arguments.values[1])
                                  : UNKNOWN_SITE);
}

static napi_value js_find_then_receiver(napi_env env, napi_callback_info info)
{
    struct arguments arguments = read_arguments(env, info, 2);
    struct stack_cursor cursor = CREATE_CURSOR(arguments.thread);
    return find_hook(&arguments, &cursor) && find_species_caller(arguments.thread, env, &cursor)
               ? stack_cursor_get_handle(cursor, FRAME_RECEIVER)
               : nullptr;
}

static bool is_module_loader(const struct interpreted_function *function)
{
    return strncmp(function_get_file(function), module_loader_prefix,
                   strlen(module_loader_prefix)) == 0;
}

/* V8 creates that promise in C++, when the loader's run() calls evaluate(). */
static napi_value js_is_module_evaluation(napi_env env, napi_callback_info info)
{
    struct arguments arguments = read_arguments(env, info, 2);
    struct stack_cursor cursor = CREATE_CURSOR(arguments.thread);
    if (!find_hook(&arguments, &cursor) || !stack_cursor_has_native_caller(cursor))
        return create_uint32(env, false);
    const struct interpreted_function *position =
        position_cache_find(&arguments.thread->reactions->positions, env, (struct stack_cursor){});
    return create_uint32(env, position && is_module_loader(position) &&
                                  strcmp(position->text, "run") == 0);
}

static napi_value schedule_microtask(struct thread *thread, napi_env env,
                                     const struct interpreted_function *function)
{
    return create_uint32(
        env, thread_schedule_call(thread, (struct slot){function, .queue = QUEUE_MICROTASK}));
}

/* The `settled` hook runs before the parent's state changes, so the handler is not known yet. */
static napi_value js_schedule_reaction(napi_env env, napi_callback_info info)
{
    struct arguments arguments = read_arguments(env, info, 1);
    const struct reaction_site *site = read_site(arguments.thread, env, arguments.values[0]);
    return schedule_microtask(arguments.thread, env,
                              site->on_fulfilled == site->on_rejected ? site->on_fulfilled
                                                                      : &internal_step);
}

static napi_value js_schedule_thenable_job(napi_env env, napi_callback_info info)
{
    struct arguments arguments = read_arguments(env, info, 1);
    struct thread *thread = arguments.thread;
    const struct reaction_site *site = read_site(thread, env, arguments.values[0]);
    const struct interpreted_function *location = &internal_step; /* if either may have run */
    if (site->on_fulfilled == site->on_rejected || site->on_rejected == &internal_step)
        location = site->on_fulfilled;
    else if (site->on_fulfilled == &internal_step)
        location = site->on_rejected;
    return schedule_microtask(
        thread, env, function_table_intern_alias(&thread->functions, location, thenable_job_name));
}

static const struct interpreted_function *select_handler(const struct reaction_site *site,
                                                         napi_env env, napi_value parent)
{
    bool is_promise = false;
    if (site->on_fulfilled == site->on_rejected)
        return site->on_fulfilled;
    if (napi_is_promise(env, parent, &is_promise) != napi_ok || !is_promise)
        return &internal_step;
    return v8_get_promise_state(parent) == PROMISE_REJECTED ? site->on_rejected
                                                            : site->on_fulfilled;
}

static napi_value js_start_reaction(napi_env env, napi_callback_info info)
{
    struct arguments arguments = read_arguments(env, info, 3);
    struct thread *thread = arguments.thread;
    uint32_t slot = read_slot(thread, env, arguments.values[0]);
    const struct interpreted_function *handler =
        select_handler(read_site(thread, env, arguments.values[1]), env, arguments.values[2]);
    bool is_join = read_uint32(env, arguments.values[1]) & SITE_IS_JOIN;
    if (is_join) /* the emitter tells sites apart by their function's address */
        handler = function_table_intern_alias(&thread->functions, handler, handler->text);
    struct slot content = {handler, .queue = QUEUE_MICROTASK,
                           .source = is_join ? SOURCE_JOIN : SOURCE_OTHER};
    if (slot == NO_SLOT) {
        thread_start_call(thread, NO_SLOT, &content);
    } else {
        thread->slots[slot] = content;
        thread_start_slot(thread, slot);
    }
    return create_uint32(env, is_module_loader(handler));
}

static void free_reactions(void *data)
{
    struct reactions *reactions = data;
    position_cache_stop(&reactions->positions);
    free(reactions);
}

/* The `init` hook reads the number for each promise, which a call would make slower. */
static bool export_drain_number(napi_env env, napi_value exports, struct thread *thread)
{
    napi_value buffer;
    napi_value array;
    return napi_create_external_arraybuffer(env, &thread->drain_number, sizeof thread->drain_number,
                                            nullptr, nullptr, &buffer) == napi_ok &&
           napi_create_typedarray(env, napi_int32_array, 1, buffer, 0, &array) == napi_ok &&
           napi_set_named_property(env, exports, "drainNumber", array) == napi_ok;
}

void reactions_export(napi_env env, napi_value exports, struct thread *thread)
{
    static const struct binding bindings[] = {
        {"verifyFrames", js_verify_frames},
        {"findReactionSite", js_find_reaction_site},
        {"findThenReceiver", js_find_then_receiver},
        {"isModuleEvaluation", js_is_module_evaluation},
        {"scheduleReaction", js_schedule_reaction},
        {"scheduleThenableJob", js_schedule_thenable_job},
        {"startReaction", js_start_reaction},
        {},
    };
    struct reactions *reactions = calloc(1, sizeof *reactions);
    if (!reactions || !export_drain_number(env, exports, thread) ||
        napi_add_env_cleanup_hook(env, free_reactions, reactions) != napi_ok) {
        free(reactions);
        return;
    }
    reactions->sites[reactions->site_count++] =
        (struct reaction_site){&internal_step, &internal_step};
    position_cache_start(&reactions->positions, &thread->functions);
    thread->reactions = reactions;
    export_bindings(env, exports, bindings, thread);
}
