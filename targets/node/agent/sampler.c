#include "sampler.h"

#include "function_table.h"

#include <signal.h>
#include <string.h>

enum {
    SAMPLE_INTERVAL_NS = 4000000,
    MIN_BUSY_NS = 8000000,
    NS_PER_SECOND = 1000000000,
    STACK_TRACE_OVERVIEW = 0xf, /* v8::StackTrace::kOverview: line, column, file and function */
};

/* An interrupt cannot be cancelled, so it may arrive after its sampler has been freed. */
static thread_local struct sampler *current_sampler;

struct stack {
    struct interpreted_frame frames[MAX_INTERPRETED_FRAMES];
    size_t count;
    char text[MAX_INTERPRETED_STACK_BYTES];
    size_t text_size;
};

static void add_frame(struct stack *stack, const struct sampler *sampler, napi_value frame)
{
    napi_env env = sampler->env;
    struct script_location script_location =
        script_table_locate_frame(sampler->scripts, env, frame);
    struct v8_location location = v8_get_frame_location(frame);
    char *text = stack->text + stack->text_size;
    size_t size = read_js_string(env, v8_get_frame_function_name(frame), text, MAX_NAME_BYTES) + 1;
    size += read_js_string(env, v8_get_frame_script_name(frame), text + size,
                           MAX_INTERPRETED_TEXT_BYTES - size) +
            1;
    stack->frames[stack->count++] = (struct interpreted_frame){
        {text, size, location.line + 1, location.column + 1, script_location}};
    stack->text_size += size;
}

/* Without its script, the outermost frame in the function's file is the best candidate. */
static bool is_frame_of_function(const struct interpreted_function *frame,
                                 const struct interpreted_function *function)
{
    const struct script_location *location = &frame->script_location;
    if (location->script && location->offsets.definition != UNKNOWN_SCRIPT_OFFSET)
        return location->script == function->script_location.script &&
               location->offsets.definition == function->script_location.offsets.definition;
    return strcmp(function_get_file(frame), function_get_file(function)) == 0;
}

/* A V8 frame has its function's `name` property. Gives it the name that the callback's site has. */
static void identify_callback_frame(struct stack *stack,
                                    const struct interpreted_function *running_function)
{
    for (size_t i = stack->count; i-- > 0;) {
        struct interpreted_frame *frame = &stack->frames[i];
        if (is_frame_of_function(&frame->location, running_function)) {
            frame->location.text = running_function->text;
            frame->location.size = running_function->size;
            frame->defined_at = running_function->line;
            return;
        }
    }
}

static void read_stack(const struct sampler *sampler, struct stack *stack)
{
    napi_handle_scope scope;
    stack->count = stack->text_size = 0;
    if (napi_open_handle_scope(sampler->env, &scope) != napi_ok)
        return;
    napi_value trace =
        v8_capture_stack(sampler->isolate, MAX_INTERPRETED_FRAMES, STACK_TRACE_OVERVIEW);
    for (int i = 0; i < v8_get_frame_count(trace) &&
                    stack->text_size + MAX_INTERPRETED_TEXT_BYTES <= sizeof stack->text;
         i++)
        add_frame(stack, sampler, v8_get_frame(trace, sampler->isolate, i));
    napi_close_handle_scope(sampler->env, scope);
}

static bool has_only_internal_frames(const struct stack *stack)
{
    for (size_t i = 0; i < stack->count; i++)
        if (!function_is_node_internal(&stack->frames[i].location))
            return false;
    return true;
}

static void record_sample(const struct sampler *sampler)
{
    struct poll_recorder *poll_recorder = sampler->poll_recorder;
    struct stack stack;
    if (uv_hrtime() - poll_recorder_update_wake_ns(poll_recorder) < MIN_BUSY_NS)
        return;
    read_stack(sampler, &stack);
    if (has_only_internal_frames(&stack))
        poll_recorder_exclude_shutdown(poll_recorder);
    if (poll_recorder->running_function)
        identify_callback_frame(&stack, poll_recorder->running_function);
    ls__emit_stack(poll_recorder->emitter, stack.frames, stack.count,
                   poll_recorder->is_polling ? poll_recorder->wake_ns : 0);
    poll_recorder->is_polling = false;
}

static void set_and_signal(struct sampler *sampler, bool *flag, bool value)
{
    pthread_mutex_lock(&sampler->lock);
    *flag = value;
    pthread_cond_signal(&sampler->state_changed);
    pthread_mutex_unlock(&sampler->lock);
}

static void on_interrupt(void *isolate, void *unused)
{
    struct sampler *sampler = current_sampler;
    if (!sampler)
        return;
    record_sample(sampler);
    set_and_signal(sampler, &sampler->is_interrupt_pending, false);
}

/* An idle loop leaves the last interrupt pending, so this thread sleeps while the loop does. */
static void *run_interrupt_thread(void *data)
{
    struct sampler *sampler = data;
    pthread_mutex_lock(&sampler->lock);
    while (sampler->is_started) {
        uint64_t deadline_ns = uv_hrtime() + SAMPLE_INTERVAL_NS;
        struct timespec deadline = {deadline_ns / NS_PER_SECOND, deadline_ns % NS_PER_SECOND};
        if (sampler->is_interrupt_pending) {
            pthread_cond_wait(&sampler->state_changed, &sampler->lock);
        } else if (pthread_cond_timedwait(&sampler->state_changed, &sampler->lock, &deadline) !=
                       0 &&
                   !__atomic_load_n(&sampler->is_paused, __ATOMIC_RELAXED)) {
            sampler->is_interrupt_pending = true;
            pthread_mutex_unlock(&sampler->lock); /* the loop must not block on the lock */
            v8_request_interrupt(sampler->isolate, on_interrupt, nullptr);
            pthread_mutex_lock(&sampler->lock);
        }
    }
    pthread_mutex_unlock(&sampler->lock);
    return nullptr;
}

static bool start_thread(struct sampler *sampler)
{
    sigset_t all_signals;
    sigset_t saved_mask;
    sigfillset(&all_signals); /* the thread must not receive the program's signals */
    pthread_sigmask(SIG_SETMASK, &all_signals, &saved_mask);
    bool is_started = pthread_create(&sampler->thread, nullptr, run_interrupt_thread, sampler) == 0;
    pthread_sigmask(SIG_SETMASK, &saved_mask, nullptr);
    return is_started;
}

void sampler_start(struct sampler *sampler, napi_env env, struct poll_recorder *poll_recorder,
                   struct script_table *scripts)
{
    pthread_condattr_t attributes;
    if (!v8_request_interrupt || !v8_capture_stack || !v8_get_frame_count || !v8_get_frame ||
        !v8_get_frame_function_name || !v8_get_frame_script_name || !v8_get_frame_location)
        return;
    *sampler = (struct sampler){env,
                                poll_recorder,
                                scripts,
                                .isolate = v8_get_current_isolate(),
                                .lock = PTHREAD_MUTEX_INITIALIZER,
                                .is_started = true};
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(&sampler->state_changed, &attributes);
    if (start_thread(sampler))
        current_sampler = sampler;
}

void sampler_stop(struct sampler *sampler)
{
    if (current_sampler != sampler)
        return;
    current_sampler = nullptr;
    set_and_signal(sampler, &sampler->is_started, false);
    pthread_join(sampler->thread, nullptr);
}

void sampler_pause(struct sampler *sampler)
{
    if (current_sampler == sampler)
        sampler->poll_recorder->emitter->sched_stats_reader.is_in_explicit_sleep = true;
    __atomic_store_n(&sampler->is_paused, true, __ATOMIC_RELAXED);
}

void sampler_resume(struct sampler *sampler)
{
    if (current_sampler == sampler) {
        record_sample(sampler);
        sampler->poll_recorder->emitter->sched_stats_reader.is_in_explicit_sleep = false;
    }
    __atomic_store_n(&sampler->is_paused, false, __ATOMIC_RELAXED);
}
