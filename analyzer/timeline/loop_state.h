/*
 * The state of a loop while its events are replayed. builder.c handles the loop's own events,
 * io_calls.c the ready times of I/O callbacks, and kernel_entries.c the kernel's events.
 *
 * A gap invalidates all earlier state: the end of the running call is lost, and slots may have been
 * reused. So a gap makes times unknown, but never wrong.
 */
#pragma once

#include "arrivals.h"
#include "entry.h"
#include "slots.h"

#define NO_DESCRIPTOR UINT32_MAX

enum loop_mode {
    LOOP_UNKNOWN,
    LOOP_POLLING,
    LOOP_BUSY,
    LOOP_ENDED,
};

struct loop_state {
    const struct trace *trace;
    const struct site *sites;
    struct timeline_entry *next_entry; /* in the output buffer */

    enum loop_mode mode;
    uint64_t now_ns;
    uint64_t attached_ns; /* of a running loop, until its mode is known */
    uint64_t slept_ns;
    uint64_t runnable_ns; /* when this poll's sleep ended, if that was recorded */
    uint64_t woke_ns;
    uint64_t previous_woke_ns;
    uint64_t last_idle_ns;      /* no call was ready before this time */
    uint64_t io_ready_after_ns; /* lower bound for the events of the last poll */

    struct slot_table slots;
    uint32_t epoch;
    uint64_t call_count;
    struct call running;       /* number 0 if none */
    struct call last_timer;    /* the last timer call that started */
    struct call last_dispatch; /* the first call of the last I/O event or closed handle */

    GHashTable *descriptors;
    uint32_t next_fd; /* of the next schedule or start */
    uint32_t running_fd;
    struct thread_sample off_cpu;  /* `reason` is NULL on the CPU */
    uint64_t retained_event_count; /* of the kinds that may be retained until the end */
};

static inline struct timeline_entry *loop_state_emit_entry(struct loop_state *loop,
                                                           enum timeline_entry_kind kind)
{
    loop->next_entry->kind = kind;
    return loop->next_entry++;
}

/* If `was_busy`, the event implies that the loop was already busy, and so since `attached_ns`. */
void loop_state_wake(struct loop_state *loop, bool was_busy);
void loop_state_enter_poll(struct loop_state *loop);

/* The first requires `next_fd`. The others complete `running`. */
void loop_state_schedule_io_call(struct loop_state *loop, const struct event *event);
void loop_state_start_io_call(struct loop_state *loop, const struct event *event,
                              const struct slot *slot);
void loop_state_continue_dispatch(struct loop_state *loop);
void loop_state_identify_call(struct loop_state *loop, const struct event *event);

void loop_state_process_kernel_event(struct loop_state *loop, const struct event *event);
void loop_state_end_off_cpu(struct loop_state *loop, bool is_ongoing);
void loop_state_close_descriptor(struct loop_state *loop, uint32_t fd);

/* Visits an entry for each pending call and job. */
void loop_state_foreach_pending(struct loop_state *loop, timeline_visitor visit, void *data);

/* Returns a call for `slot`, which has not started by `loop->now_ns`. */
static inline struct call loop_state_create_unstarted_call(const struct loop_state *loop,
                                                           const struct slot *slot,
                                                           uint64_t ready_ns)
{
    return (struct call){.parent = slot->parent,
                         .scheduled_ns = slot->scheduled_ns,
                         .previous_ns = slot->last_started_ns,
                         .enqueued_ns = ready_ns,
                         .started_ns = loop->now_ns,
                         .ended_ns = loop->now_ns,
                         .site = slot->site,
                         .parent_site = slot->parent_site,
                         .phase = PHASE_COUNT};
}

/* Returns slot `number`, reset first if it was written before a gap. */
static inline struct slot *loop_state_get_slot(struct loop_state *loop, uint32_t number)
{
    struct slot *slot = slot_table_get(&loop->slots, number);
    if (G_UNLIKELY(slot->epoch != loop->epoch))
        *slot = (struct slot){.epoch = loop->epoch};
    return slot;
}
