/*
 * Records the calls of one JavaScript thread. It has an emitter, as a libloopscope loop does, but
 * eBPF observes its polls.
 *
 * A start or a poll ends the running call. So calls cannot nest, and the main script needs no
 * wrapper to record its end.
 */
#pragma once

#include "common/abi/call_names.h"
#include "function_table.h"
#include "sampler.h"

enum {
    NO_SLOT, /* never scheduled, so a call in it has no parent and no known wait */
};

struct slot {
    const struct interpreted_function *function; /* NULL while it is free */
    union {
        uint32_t next_free;
        int fd; /* if source_has_descriptor() */
    };
    uint8_t queue;
    bool repeats;
    uint8_t source; /* in QUEUE_IO, or SOURCE_JOIN */
};
static_assert(sizeof(struct slot) == 16, "a larger one would not be passed in registers");

/* See dispatch.h. */
struct dispatch {
    bool is_active;
    bool is_unnamed; /* its first call is running, and may still get a function's name */
    uint8_t queue;
    uint8_t source;
};

struct thread {
    struct emitter emitter;
    struct poll_recorder poll_recorder;
    struct function_table functions;
    struct sampler sampler;
    struct reactions *reactions; /* NULL unless promise reactions are recorded */
    uv_loop_t *loop;
    struct slot *slots;
    uint32_t capacity;
    uint32_t first_free;
    enum phase phase;
    uv_handle_t *before_poll;
    uv_handle_t *after_poll;
    uint64_t poll_ns; /* when the last poll began */
    uint64_t previous_poll_ns;
    struct dispatch dispatch;
    uint64_t timer_start_ms; /* an interval's next period counts from here */
    uint32_t drain_number;   /* changes with each call that is not a tick or a microtask */
    bool is_in_call;
    uint8_t running_queue;
};

/* Returns the calling thread's state, or NULL if no tracer is attached. */
struct thread *thread_new(napi_env env, bool records_reactions);
void thread_free(void *data);

/* The emitter's sites differ by return address, which here stands for the source. */
static inline struct emitter_call slot_describe_call(uint32_t slot, const struct slot *content)
{
    return (struct emitter_call){.interpreted_function = content->function,
                                 .return_address = (const void *)(uintptr_t)content->source,
                                 .id = slot,
                                 .fd = content->fd,
                                 .source = content->source,
                                 .queue = content->queue};
}

/* Returns the new slot, or NO_SLOT if the table cannot grow. */
uint32_t thread_schedule_call(struct thread *thread, struct slot content);

/* `slot` may be NO_SLOT for a timer that is about to start. */
void thread_arm_timer(struct thread *thread, uint32_t slot, uint64_t start_ms, uint32_t delay_ms);
void thread_cancel_call(struct thread *thread, uint32_t slot);
void thread_release_slot(struct thread *thread, uint32_t slot);

void thread_start_call(struct thread *thread, uint32_t slot, const struct slot *content);

/* For a caller that has emitted the start itself. */
void thread_mark_running(struct thread *thread, const struct slot *content);

/* Starts the call in `slot`, and releases the slot unless the call repeats. */
void thread_start_slot(struct thread *thread, uint32_t slot);

/* Whether a call is running that is not a dispatch under its synthetic name. */
bool thread_is_in_call(const struct thread *thread);
void thread_end_call(struct thread *thread);
