#include "stream.h"

#include <glib.h>

struct stream {
    struct loop_writer *writer;
    struct totals *totals;
    uint64_t time_ns; /* of the last event written */
    bool is_in_call;  /* as of that event */
    GArray *pending;  /* kernel events; those before `next_pending` are written */
    guint next_pending;
    GArray *received;       /* by descriptor: the TCP sequence number after its last arrival */
    bool in_gap;            /* the kernel dropped a poll, and none has arrived since */
    uint64_t skipped_count; /* events skipped while in_gap */
};

struct stream *stream_new(struct loop_writer *writer, struct totals *totals)
{
    struct stream stream = {writer, totals,
                            .pending = g_array_new(false, false, sizeof(struct event)),
                            .received = g_array_new(false, true, sizeof(uint32_t))};
    return g_memdup2(&stream, sizeof stream);
}

void stream_close(struct stream *stream)
{
    loop_writer_close(stream->writer);
    g_array_unref(stream->pending);
    g_array_unref(stream->received);
    g_free(stream);
}

struct loop_writer *stream_get_writer(const struct stream *stream)
{
    return stream->writer;
}

/* Events arrive nearly sorted, so the insertion index is searched for from the end. */
void stream_add_kernel_event(struct stream *stream, struct event event)
{
    GArray *pending = stream->pending;
    guint index = pending->len;
    while (index > stream->next_pending &&
           g_array_index(pending, struct event, index - 1).time_ns > event.time_ns)
        index--;
    g_array_insert_val(pending, index, event);
}

bool stream_is_first_unread(struct stream *stream, const struct arrival_message *arrival)
{
    if (arrival->fd >= DESCRIPTOR_LIMIT)
        return false;
    if (arrival->fd >= stream->received->len)
        g_array_set_size(stream->received, arrival->fd + 1);
    uint32_t *received = &g_array_index(stream->received, uint32_t, arrival->fd);
    uint32_t unread_before = *received - arrival->consumed;
    bool was_empty = unread_before == 0 || unread_before > arrival->received - arrival->consumed;
    *received = arrival->received;
    return was_empty;
}

void stream_add_arrival(struct stream *stream, const struct arrival_message *arrival,
                        uint64_t time_ns)
{
    stream_add_kernel_event(stream, (struct event){time_ns, .fd = arrival->fd,
                                                   .backlog = arrival->backlog, EVENT_ARRIVAL});
}

static void compact_pending_events(struct stream *stream)
{
    if (stream->next_pending > stream->pending->len / 2) {
        g_array_remove_range(stream->pending, 0, stream->next_pending);
        stream->next_pending = 0;
    }
}

static uint64_t get_next_pending_ns(const struct stream *stream)
{
    return stream->next_pending < stream->pending->len
               ? g_array_index(stream->pending, struct event, stream->next_pending).time_ns
               : UINT64_MAX;
}

static void write_events(struct stream *stream, const struct event *events, size_t count)
{
    constexpr unsigned starts = EVENT_BIT(EVENT_START) | EVENT_BIT(EVENT_NEXT);
    constexpr unsigned ends = EVENT_BIT(EVENT_END) | EVENT_BIT(EVENT_SLEEP) | EVENT_BIT(EVENT_GAP);
    loop_writer_add_events(stream->writer, events, count);
    while (count > 0 && !(EVENT_BIT(events[count - 1].kind) & (starts | ends)))
        count--;
    if (count > 0)
        stream->is_in_call = EVENT_BIT(events[count - 1].kind) & starts;
}

/* A call whose end is among the missing events is lost too. */
static void count_gap(struct stream *stream, uint64_t lost)
{
    uint64_t truncated_count = stream->is_in_call ? word_get_event_count(WORD_START) : 0;
    stream->totals->events -= truncated_count;
    stream->totals->lost += lost + truncated_count;
}

/* Clamps time: the two clocks differ slightly, and ongoing off-CPU intervals are repeated. */
static void write_in_order(struct stream *stream, struct event event)
{
    if (!event_is_out_of_order(event.kind))
        event.time_ns = stream->time_ns = MAX(event.time_ns, stream->time_ns);
    if (event.kind == EVENT_GAP)
        count_gap(stream, event.lost_count);
    write_events(stream, &event, 1);
}

/* Skips events in a gap: without their polls, calls would appear as one long iteration. */
static void write_unless_in_gap(struct stream *stream, struct event event)
{
    constexpr unsigned gap_terminators =
        EVENT_BIT(EVENT_WAKE) | EVENT_BIT(EVENT_CLOSE) | EVENT_BIT(EVENT_RECORDING_END);
    if (stream->in_gap && !(EVENT_BIT(event.kind) & gap_terminators)) {
        uint64_t weight = word_get_event_count((enum word_kind)event.kind);
        stream->totals->events -= weight;
        stream->skipped_count += event.kind == EVENT_GAP ? event.lost_count : weight;
        return;
    }
    if (stream->skipped_count)
        write_in_order(stream,
                       (struct event){.lost_count = stream->skipped_count, .kind = EVENT_GAP});
    stream->in_gap = false;
    stream->skipped_count = 0;
    write_in_order(stream, event);
}

static void write_pending_events(struct stream *stream, uint64_t until_ns)
{
    while (get_next_pending_ns(stream) <= until_ns) {
        struct event event = g_array_index(stream->pending, struct event, stream->next_pending++);
        write_unless_in_gap(stream, event);
        stream->in_gap |= event.kind == EVENT_GAP;
    }
}

/* Returns the number of leading `events` that are sorted and precede all pending events. */
static size_t count_ordered_events(struct stream *stream, const struct event *events, size_t count)
{
    uint64_t limit_ns = get_next_pending_ns(stream);
    uint64_t time_ns = stream->time_ns;
    size_t i = 0;
    for (; i < count; i++) {
        if (event_is_out_of_order(events[i].kind))
            continue;
        if (events[i].time_ns >= limit_ns || events[i].time_ns < time_ns)
            break;
        time_ns = events[i].time_ns;
    }
    stream->time_ns = time_ns;
    return i;
}

void stream_add_loop_events(struct stream *stream, const struct event *events, size_t count)
{
    compact_pending_events(stream);
    for (const struct event *end = events + count; events < end;) {
        size_t ordered_count = stream->in_gap || events->kind == EVENT_GAP
                                   ? 0
                                   : count_ordered_events(stream, events, end - events);
        write_events(stream, events, ordered_count);
        events += ordered_count;
        if (events < end) {
            write_pending_events(stream, event_is_out_of_order(events->kind) ? 0 : events->time_ns);
            write_unless_in_gap(stream, *events++);
        }
    }
}

void stream_advance_watermark(struct stream *stream, uint64_t time_ns)
{
    compact_pending_events(stream);
    write_pending_events(stream, time_ns);
}
