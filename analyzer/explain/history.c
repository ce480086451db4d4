#include "history.h"

#include "analyzer/timeline/reader.h"

enum {
    MAX_ROOTS = 1 << 17,
    MAX_LATER_ROOTS = 1 << 14, /* under another timing, these could have come earlier */
    EVENTS_PER_READ = 256,
    DEADLINES_PER_RUN = 2, /* a timer records its deadline when it is set, and when it starts */
};

struct duration_group {
    GPtrArray *runs;
    uint64_t deadline_count; /* EVENT_DUE events with this duration */
};

struct history {
    const struct trace *trace;
    const struct trace_loop *loop;
    GArray *roots; /* a ring of struct history_entry */
    uint64_t root_count;
    GHashTable *last_runs;    /* call numbers of repeatable roots, by `scheduled_ns` */
    GHashTable *timer_groups; /* by duration; NULL until needed */
    struct history_entry last;
    bool may_repeat_timers;
    bool has_polled; /* since the last call */
    bool has_gaps;   /* it began before the recording, or lost events */
};

static struct history_entry *get_root(const struct history *history, uint64_t index)
{
    return &g_array_index(history->roots, struct history_entry, index % MAX_ROOTS);
}

static bool may_repeat(const struct history *history, const struct history_entry *entry)
{
    return entry->call.scheduled_ns &&
           (entry->queue == QUEUE_TIMERS ||
            source_has_descriptor(trace_loop_get_site(history->loop, entry->call.site)->source));
}

static uint64_t get_last_run(const struct history *history, const struct call *call)
{
    return GPOINTER_TO_SIZE(
        g_hash_table_lookup(history->last_runs, GSIZE_TO_POINTER(call->scheduled_ns)));
}

/* All calls of one interval timer or socket have the same `scheduled_ns`. */
static uint64_t record_run(struct history *history, const struct call *call)
{
    const struct history_entry *previous = history_find_root(history, get_last_run(history, call));
    g_hash_table_insert(history->last_runs, GSIZE_TO_POINTER(call->scheduled_ns),
                        GSIZE_TO_POINTER(call->number));
    return previous && previous->call.site == call->site ? previous->call.number : 0;
}

static void append_root(struct history *history, const struct history_entry *entry)
{
    bool is_full = history->root_count >= MAX_ROOTS;
    if (!is_full)
        g_array_set_size(history->roots, history->root_count + 1);
    struct history_entry *element = get_root(history, history->root_count++);
    if (is_full && may_repeat(history, element) &&
        get_last_run(history, &element->call) == element->call.number)
        g_hash_table_remove(history->last_runs, GSIZE_TO_POINTER(element->call.scheduled_ns));
    *element = *entry;
}

/* If the trace has every callback that could have queued `call`, it belongs to the last of them. */
static bool follows_last_root(const struct history *history, const struct call *call)
{
    uint32_t required_queues = 1U << QUEUE_MICROTASK | (call->phase == PHASE_POLL) << QUEUE_IO;
    return history->last.call.number && !history->has_polled && !history->has_gaps &&
           call->phase == history->last.call.phase &&
           (history->loop->recorded_queues & required_queues) == required_queues;
}

/* Returns false if `call`, a tick or microtask, is a detached root. */
static bool attach_to_root(struct history *history, const struct call *call,
                           const struct site *site)
{
    if (site->source == SOURCE_JOIN)
        return false;
    if (!history_root_is_detached(&history->last))
        return call->parent || follows_last_root(history, call);
    /* The descendants of several roots share this drain. */
    const struct history_entry *owner = history_find_root(history, call->parent);
    if (owner && owner != history_find_root(history, call->number))
        append_root(history, &(struct history_entry){
                                 {call->number}, site->queue, .owner = owner->call.number});
    return owner != nullptr;
}

static void process_call(struct history *history, const struct call *call)
{
    struct history_entry *entry = &history->last;
    const struct site *site = trace_loop_get_site(history->loop, call->site);
    enum queue queue = site->queue;
    bool is_drained = queue_drains_after_each_call(queue);
    if (is_drained && attach_to_root(history, call, site))
        return;
    if (!is_drained || history->has_polled)
        entry->drain = call->number;
    history->has_gaps |= !entry->call.number && queue != QUEUE_MAIN;
    if (history->has_polled || call->phase != entry->call.phase || !entry->call.number) {
        entry->phase_began_ns = call->started_ns;
        entry->phase_pass++;
    }
    if (call->phase == PHASE_TIMERS)
        entry->timers_checked_ns = entry->phase_began_ns;
    entry->call = *call;
    entry->queue = queue;
    entry->previous_run = may_repeat(history, entry) ? record_run(history, call) : 0;
    history->has_polled = false;
    append_root(history, entry);
}

/* Setting a timer updates the loop's time, and after its last timer the phase reads that again. */
static void inspect_timer(struct history *history, const struct call *call)
{
    if (trace_loop_get_site(history->loop, call->site)->queue != QUEUE_TIMERS)
        return;
    const struct history_entry *root = history_find_root(history, call->parent);
    history->may_repeat_timers |=
        !root || history_root_is_detached(root) ||
        (root->queue == QUEUE_TIMERS && root->call.number != call->parent);
}

static void process_entry(struct history *history, const struct timeline_entry *entry)
{
    struct history_entry *last = &history->last;
    if (history->loop->repeats_timers &&
        (entry->kind == TIMELINE_CALL || entry->kind == TIMELINE_NOT_RUN))
        inspect_timer(history, &entry->call);
    if (entry->kind == TIMELINE_CALL) {
        process_call(history, &entry->call);
    } else if (entry->kind == TIMELINE_SLEEP) {
        if (history->has_polled ||
            (last->call.phase != PHASE_TIMERS && last->call.phase != PHASE_PENDING))
            last->timers_checked_ns = entry->time_ns; /* no timer was due before this poll */
        history->has_polled = true;
    } else if (entry->kind == TIMELINE_WAKE) {
        last->polled_ns = entry->time_ns;
    } else if (entry->kind == TIMELINE_GAP) {
        history->has_gaps = true;
    }
}

struct history *history_load(const struct trace *trace, uint32_t loop, uint64_t number,
                             GError **error)
{
    g_autoptr(history_t) history = g_new0(struct history, 1);
    *history = (struct history){trace, trace_get_loop(trace, loop),
                                g_array_new(false, false, sizeof(struct history_entry)),
                                .last_runs = g_hash_table_new(nullptr, nullptr), .last.loop = loop};
    g_autoptr(timeline_reader_t) reader = timeline_reader_new(trace, history->loop);
    const struct timeline_entry *entries;
    ssize_t count = 0;
    uint64_t earlier_roots = 0;
    while (history->root_count - earlier_roots < MAX_LATER_ROOTS &&
           (count = timeline_reader_read(reader, &entries, error)) > 0) {
        for (ssize_t i = 0; i < count; i++)
            process_entry(history, &entries[i]);
        if (history->last.call.number <= number)
            earlier_roots = history->root_count;
    }
    return count < 0 ? nullptr : g_steal_pointer(&history);
}

void history_free(struct history *history)
{
    if (!history)
        return;
    g_array_unref(history->roots);
    g_hash_table_unref(history->last_runs);
    g_clear_pointer(&history->timer_groups, g_hash_table_unref);
    g_free(history);
}

const struct history_entry *history_find_root(const struct history *history, uint64_t number)
{
    uint64_t low = history->root_count - history->roots->len;
    if (!history->root_count || get_root(history, low)->call.number > number)
        return nullptr;
    for (uint64_t high = history->root_count; high - low > 1;) {
        uint64_t middle = low + (high - low) / 2;
        *(get_root(history, middle)->call.number <= number ? &low : &high) = middle;
    }
    const struct history_entry *entry = get_root(history, low);
    return entry->owner ? history_find_root(history, entry->owner) : entry;
}

const struct history_entry *history_find_scheduler(const struct history *history,
                                                   const struct history_entry *entry)
{
    return history_find_root(history,
                             entry->previous_run ? entry->previous_run : entry->call.parent);
}

bool history_may_repeat_timers(const struct history *history)
{
    return history->may_repeat_timers;
}

static void free_group(void *data)
{
    struct duration_group *group = data;
    g_ptr_array_unref(group->runs);
    g_free(group);
}

static struct duration_group *find_group(const struct history *history, uint64_t delay_ms)
{
    return g_hash_table_lookup(history->timer_groups, GSIZE_TO_POINTER(delay_ms));
}

static struct duration_group *get_or_create_group(struct history *history, uint64_t delay_ms)
{
    struct duration_group *group = find_group(history, delay_ms);
    if (!group) {
        group = g_memdup2(&(struct duration_group){g_ptr_array_new()}, sizeof *group);
        g_hash_table_insert(history->timer_groups, GSIZE_TO_POINTER(delay_ms), group);
    }
    return group;
}

/* Reads the events, because a timer that never ran may have no timeline entry. */
static void count_deadlines(struct history *history)
{
    struct event_cursor *cursor = event_cursor_new(history->trace, history->loop);
    struct event events[EVENTS_PER_READ];
    ssize_t count;
    while ((count = event_cursor_read(cursor, events, EVENTS_PER_READ, nullptr)) > 0) {
        for (const struct event *event = events; event < events + count; event++) {
            struct duration_group *group =
                event->kind == EVENT_DUE ? find_group(history, event->delay_ms) : nullptr;
            if (group)
                group->deadline_count++;
        }
    }
    history->has_gaps |= count < 0;
    event_cursor_free(cursor);
}

static void group_timers(struct history *history)
{
    history->timer_groups = g_hash_table_new_full(nullptr, nullptr, nullptr, free_group);
    for (guint i = 0; i < history->roots->len; i++) {
        struct history_entry *entry = get_root(history, i);
        if (entry->queue == QUEUE_TIMERS)
            g_ptr_array_add(get_or_create_group(history, entry->call.delay_ms)->runs, entry);
    }
    count_deadlines(history);
}

struct timer_group history_get_timer_group(struct history *history, uint64_t delay_ms)
{
    if (!history->timer_groups)
        group_timers(history);
    const struct duration_group *group = get_or_create_group(history, delay_ms);
    return (struct timer_group){
        group->runs, !history->has_gaps &&
                         group->deadline_count == DEADLINES_PER_RUN * (uint64_t)group->runs->len};
}
