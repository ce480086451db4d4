/* A k-way merge of the loops. Only loops whose lifetimes overlap are open at the same time. */
#include "call_order.h"

#include "common/base/compare.h"

struct call_cursor {
    uint32_t loop;
    uint64_t next_ns;               /* when its next call started */
    struct timeline_reader *reader; /* NULL until the loop's first call is next */
    const struct timeline_entry *entry;
    const struct timeline_entry *end;
    uint64_t lost_event_count;
};

static int compare_by_next_start(const void *a, const void *b, void *unused)
{
    const struct call_cursor *first = a;
    const struct call_cursor *second = b;
    return compare_ascending(first->next_ns, second->next_ns)
               ?: compare_ascending(first->loop, second->loop);
}

static void close_cursor(struct call_cursor *cursor)
{
    g_clear_pointer(&cursor->reader, timeline_reader_free);
    cursor->entry = cursor->end = nullptr;
}

/* Seeks the first call at or after `cursor->entry`. Returns 1, 0 at the end, or -1 on an error. */
static int seek_next_call(const struct trace *trace, struct call_cursor *cursor, GError **error)
{
    if (!cursor->reader)
        cursor->reader = timeline_reader_new(trace, trace_get_loop(trace, cursor->loop));
    for (;;) {
        for (; cursor->entry != cursor->end; cursor->entry++) {
            if (cursor->entry->kind == TIMELINE_CALL) {
                cursor->next_ns = cursor->entry->call.started_ns;
                return 1;
            }
        }
        ssize_t count = timeline_reader_read(cursor->reader, &cursor->entry, error);
        cursor->lost_event_count = timeline_reader_get_counts(cursor->reader).lost_event_count;
        if (count <= 0) {
            close_cursor(cursor);
            return (int)count;
        }
        cursor->end = cursor->entry + count;
    }
}

static int enqueue_cursors(const struct trace *trace, struct call_cursor *cursors, GSequence *queue,
                           GError **error)
{
    for (uint32_t i = 0; i < trace->loops->len; i++) {
        cursors[i].loop = i;
        int found = seek_next_call(trace, &cursors[i], error);
        close_cursor(&cursors[i]);
        if (found < 0)
            return -1;
        if (found)
            g_sequence_insert_sorted(queue, &cursors[i], compare_by_next_start, nullptr);
    }
    return 0;
}

bool visit_calls_in_start_order(const struct trace *trace, call_visitor visit, void *data,
                                uint64_t *lost_event_count, GError **error)
{
    g_autofree struct call_cursor *cursors = g_new0(struct call_cursor, trace->loops->len);
    g_autoptr(GSequence) queue = g_sequence_new(nullptr);
    int found = enqueue_cursors(trace, cursors, queue, error);
    bool should_continue = true;
    *lost_event_count += trace->lost_kernel_events;
    while (found >= 0 && should_continue && !g_sequence_is_empty(queue)) {
        GSequenceIter *first = g_sequence_get_begin_iter(queue);
        GSequenceIter *second = g_sequence_iter_next(first);
        struct call_cursor *cursor = g_sequence_get(first);
        const struct call_cursor *next_cursor =
            g_sequence_iter_is_end(second) ? nullptr : g_sequence_get(second);
        while (should_continue && (found = seek_next_call(trace, cursor, error)) > 0 &&
               (!next_cursor || compare_by_next_start(cursor, next_cursor, nullptr) < 0))
            should_continue = visit(cursor->loop, &cursor->entry++->call, data);
        if (found > 0)
            g_sequence_sort_changed(first, compare_by_next_start, nullptr);
        else
            g_sequence_remove(first);
    }
    for (uint32_t i = 0; i < trace->loops->len; i++) {
        close_cursor(&cursors[i]);
        *lost_event_count += cursors[i].lost_event_count;
    }
    return found >= 0;
}
