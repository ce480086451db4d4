#include "builder.h"

#include "common/base/clock.h"
#include "loop_state.h"

enum {
    MAX_ENTRIES_PER_EVENT = 5,
    SLOTS_PER_DESCRIPTOR = 2, /* its memory, relative to a slot */
};

/* A poll of at least this length slept, so the event that ended it had just arrived. */
constexpr uint64_t min_sleeping_poll_ns = 1 * MS;

struct timeline_builder {
    const struct trace_loop *source;
    struct loop_state loop;
    struct event_counts counts;
    bool has_recording_ended;
    struct timeline_entry entries[TIMELINE_MAX_EVENTS * MAX_ENTRIES_PER_EVENT];
};

struct timeline_builder *timeline_builder_new(const struct trace *trace,
                                              const struct trace_loop *loop)
{
    struct timeline_builder *builder = g_malloc(sizeof *builder);
    memset(builder, 0, offsetof(struct timeline_builder, entries));
    builder->source = loop;
    builder->loop = (struct loop_state){trace, .epoch = 1, .descriptors = descriptor_table_new(),
                                        NO_DESCRIPTOR};
    slot_table_init(&builder->loop.slots);
    return builder;
}

void timeline_builder_free(struct timeline_builder *builder)
{
    slot_table_clear(&builder->loop.slots);
    g_hash_table_unref(builder->loop.descriptors);
    g_free(builder);
}

void loop_state_wake(struct loop_state *loop, bool was_busy)
{
    uint64_t time_ns = was_busy && loop->attached_ns ? loop->attached_ns : loop->now_ns;
    uint64_t runnable_ns = loop->runnable_ns ? loop->runnable_ns : time_ns;
    if (loop->mode == LOOP_POLLING && runnable_ns - loop->slept_ns >= min_sleeping_poll_ns)
        loop->last_idle_ns = runnable_ns;
    loop->io_ready_after_ns = MAX(loop->last_idle_ns, loop->woke_ns);
    if (loop->attached_ns && !was_busy)
        loop_state_emit_entry(loop, TIMELINE_SLEEP)->time_ns = loop->attached_ns;
    loop->mode = LOOP_BUSY;
    loop->previous_woke_ns = loop->woke_ns;
    loop->woke_ns = time_ns;
    loop->attached_ns = 0;
    loop_state_emit_entry(loop, TIMELINE_WAKE)->time_ns = time_ns;
}

static inline void ensure_busy(struct loop_state *loop, bool was_busy)
{
    if (G_UNLIKELY(loop->mode != LOOP_BUSY))
        loop_state_wake(loop, was_busy);
}

static inline void end_call(struct loop_state *loop)
{
    if (!loop->running.number)
        return;
    struct call *call = &loop_state_emit_entry(loop, TIMELINE_CALL)->call;
    *call = loop->running;
    call->ended_ns = loop->now_ns;
    loop->running.number = 0;
}

void loop_state_enter_poll(struct loop_state *loop)
{
    /* Directly after a gap, the start time of the poll is unknown. */
    if (loop->mode == LOOP_POLLING || (loop->mode == LOOP_UNKNOWN && !loop->attached_ns))
        return;
    end_call(loop);
    loop_state_emit_entry(loop, TIMELINE_SLEEP)->time_ns = loop->now_ns;
    loop->mode = LOOP_POLLING;
    loop->slept_ns = loop->now_ns;
    loop->attached_ns = loop->runnable_ns = 0;
}

static inline void schedule_call(struct loop_state *loop, const struct event *event)
{
    *slot_table_get(&loop->slots, event->slot) = (struct slot){
        .scheduled_ns = loop->now_ns,
        .parent = loop->running.number,
        .parent_site = loop->running.site,
        .ready_ns =
            queue_is_ready_when_scheduled(loop->sites[event->site].queue) ? loop->now_ns : 0,
        .site = event->site,
        .has_site = true,
        .epoch = loop->epoch,
    };
    if (G_UNLIKELY(loop->next_fd != NO_DESCRIPTOR))
        loop_state_schedule_io_call(loop, event);
}

static void start_dispatched_call(struct loop_state *loop, const struct event *event,
                                  const struct slot *slot)
{
    if (event->kind == EVENT_NEXT)
        loop_state_continue_dispatch(loop);
    else if (loop->sites[event->site].queue == QUEUE_IO)
        loop_state_start_io_call(loop, event, slot);
    else
        loop->last_dispatch = loop->running;
}

static inline void start_call(struct loop_state *loop, const struct event *event)
{
    struct slot *slot = loop_state_get_slot(loop, event->slot);
    enum queue queue = loop->sites[event->site].queue;
    bool is_known = slot->ready_ns != 0;
    loop->running = (struct call){
        .number = ++loop->call_count,
        .parent = slot->parent,
        .scheduled_ns = slot->scheduled_ns,
        .previous_ns = slot->last_started_ns,
        .enqueued_ns =
            is_known ? CLAMP(slot->ready_ns, slot->scheduled_ns, loop->now_ns) : loop->now_ns,
        .started_ns = loop->now_ns,
        .work_began_ns = slot->detail,
        .site = event->site,
        .parent_site = slot->parent_site,
        .phase = event->phase,
        .wait_kind = is_known ? WAIT_EXACT : WAIT_UNKNOWN,
    };
    if (G_UNLIKELY(queue == QUEUE_TIMERS))
        loop->last_timer = loop->running;
    else if (G_UNLIKELY(queue == QUEUE_IO || queue == QUEUE_CLOSE))
        start_dispatched_call(loop, event, slot);
    slot->ready_ns = 0;
    slot->site = event->site;
    slot->has_site = true;
    slot->last_started_ns = loop->now_ns;
}

static void process_gap(struct timeline_builder *builder, uint64_t lost_event_count)
{
    struct loop_state *loop = &builder->loop;
    uint64_t interrupted_count = loop->running.number ? word_get_event_count(WORD_START) : 0;
    builder->counts.event_count -= interrupted_count;
    builder->counts.lost_event_count += MIN(lost_event_count, TIME_LIMIT_NS) + interrupted_count;
    loop->running.number = loop->last_timer.number = loop->last_dispatch.number = 0;
    loop->epoch++;
    loop->mode = LOOP_UNKNOWN;
    loop->woke_ns = loop->last_idle_ns = 0;
    loop->next_fd = NO_DESCRIPTOR;
    loop->attached_ns = lost_event_count ? 0 : loop->now_ns;
    g_hash_table_remove_all(loop->descriptors);
    if (lost_event_count)
        loop_state_emit_entry(loop, TIMELINE_GAP)->time_ns = loop->now_ns;
}

static void finish_loop(struct loop_state *loop, enum timeline_entry_kind kind)
{
    if (loop->attached_ns) /* a stall would have produced events */
        loop_state_emit_entry(loop, TIMELINE_SLEEP)->time_ns = loop->attached_ns;
    loop_state_end_off_cpu(loop, true);
    loop->running.is_unfinished = true;
    end_call(loop);
    loop_state_emit_entry(loop, kind)->time_ns = loop->now_ns;
    loop->mode = LOOP_ENDED;
}

static void cancel_call(struct loop_state *loop, struct slot *slot)
{
    if (slot->has_site && slot->ready_ns)
        loop_state_emit_entry(loop, TIMELINE_NOT_RUN)->call =
            loop_state_create_unstarted_call(loop, slot, slot->ready_ns);
    slot->epoch = 0;
}

/* These events add a field to a slot, or to the next event. */
static void process_detail_event(struct loop_state *loop, const struct event *event)
{
    if (event->kind == EVENT_DESCRIPTOR) {
        loop->next_fd = event->fd;
        return;
    }
    struct slot *slot = loop_state_get_slot(loop, event->slot);
    if (event->kind == EVENT_DUE) {
        slot->ready_ns = event->time_ns;
        slot->detail = event->delay_ms ? event->delay_ms : slot->detail;
    } else {
        slot->work_site = loop->sites[event->site].source == SOURCE_WORK ? event->site + 1 : 0;
        slot->detail = event->kind == EVENT_WORK ? event->time_ns : 0;
    }
}

static void process_other_event(struct timeline_builder *builder, const struct event *event)
{
    struct loop_state *loop = &builder->loop;
    if (!event_is_out_of_order(event->kind))
        loop->now_ns = MAX(loop->now_ns, event->time_ns);
    builder->counts.event_count += event->kind == EVENT_SLEEP || event->kind == EVENT_CANCEL;
    switch (event->kind) {
    case EVENT_END:
        loop_state_end_off_cpu(loop, false);
        ensure_busy(loop, true);
        end_call(loop);
        break;
    case EVENT_SLEEP:
        loop_state_enter_poll(loop);
        break;
    case EVENT_WAKE:
        loop_state_end_off_cpu(loop, false);
        ensure_busy(loop, false);
        break;
    case EVENT_CANCEL:
        cancel_call(loop, loop_state_get_slot(loop, event->slot));
        break;
    case EVENT_IDENTIFY:
        loop_state_identify_call(loop, event);
        break;
    case EVENT_HANGUP:
        loop_state_close_descriptor(loop, event->fd);
        break;
    case EVENT_GAP:
        loop->off_cpu.reason = nullptr;
        process_gap(builder, event->lost_count);
        break;
    case EVENT_CLOSE:
    case EVENT_RECORDING_END:
        builder->has_recording_ended = event->kind == EVENT_RECORDING_END;
        finish_loop(loop, builder->has_recording_ended ? TIMELINE_RECORDING_END : TIMELINE_END);
        break;
    case EVENT_DESCRIPTOR:
    case EVENT_DUE:
    case EVENT_JOB:
    case EVENT_WORK:
        process_detail_event(loop, event);
        break;
    default:
        loop_state_process_kernel_event(loop, event);
    }
}

static inline bool is_call_event(enum event_kind kind)
{
    return kind == EVENT_SCHEDULE || kind == EVENT_START || kind == EVENT_NEXT;
}

static inline void process_call_event(struct timeline_builder *builder, const struct event *event)
{
    struct loop_state *loop = &builder->loop;
    loop->now_ns = MAX(loop->now_ns, event->time_ns);
    builder->counts.event_count +=
        word_get_event_count(event->kind == EVENT_SCHEDULE ? WORD_SCHEDULE : WORD_START);
    if (G_UNLIKELY(loop->off_cpu.reason != nullptr)) /* its end was dropped */
        loop_state_end_off_cpu(loop, false);
    ensure_busy(loop, event->kind != EVENT_START);
    if (event->kind == EVENT_SCHEDULE) {
        schedule_call(loop, event);
    } else {
        end_call(loop);
        start_call(loop, event);
    }
}

size_t timeline_builder_process_events(struct timeline_builder *builder, const struct event *events,
                                       size_t count, const struct timeline_entry **entries)
{
    struct loop_state *loop = &builder->loop;
    loop->sites = (const struct site *)builder->source->sites->data;
    *entries = loop->next_entry = builder->entries;
    for (size_t i = 0; i < count && loop->mode != LOOP_ENDED; i++) {
        if (G_LIKELY(is_call_event(events[i].kind)))
            process_call_event(builder, &events[i]);
        else
            process_other_event(builder, &events[i]);
    }
    return loop->next_entry - builder->entries;
}

bool timeline_builder_has_ended(const struct timeline_builder *builder)
{
    return builder->loop.mode == LOOP_ENDED;
}

struct event_counts timeline_builder_get_counts(const struct timeline_builder *builder)
{
    return builder->counts;
}

uint64_t timeline_builder_count_slots(const struct timeline_builder *builder)
{
    const struct loop_state *loop = &builder->loop;
    return (uint64_t)g_hash_table_size(loop->slots.pages) * SLOTS_PER_PAGE +
           (uint64_t)g_hash_table_size(loop->descriptors) * SLOTS_PER_DESCRIPTOR +
           loop->retained_event_count;
}

void timeline_builder_foreach_pending(struct timeline_builder *builder, timeline_visitor visit,
                                      void *data)
{
    if (builder->has_recording_ended)
        loop_state_foreach_pending(&builder->loop, visit, data);
}

/* Only an idle loop is extrapolated to `time_ns`: a busy loop would have produced more events. */
void timeline_builder_preview_end(const struct timeline_builder *builder, uint64_t time_ns,
                                  bool includes_pending, timeline_visitor visit, void *data)
{
    struct timeline_entry entries[MAX_ENTRIES_PER_EVENT];
    struct loop_state loop = builder->loop;
    const struct off_cpu_reason *reason = loop.off_cpu.reason;
    if (loop.mode != LOOP_BUSY && (!reason || reason->state == OFF_CPU_POLLING))
        loop.now_ns = MAX(loop.now_ns, time_ns);
    loop.sites = (const struct site *)builder->source->sites->data;
    loop.next_entry = entries;
    finish_loop(&loop, TIMELINE_RECORDING_END);
    for (const struct timeline_entry *entry = entries; entry < loop.next_entry; entry++)
        visit(entry, data);
    if (includes_pending)
        loop_state_foreach_pending(&loop, visit, data);
}
