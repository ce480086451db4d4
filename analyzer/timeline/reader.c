#include "reader.h"

/*
 * Limits memory use. A real callback takes several bytes of the file, but a crafted one takes none.
 */
enum {
    BASE_SLOTS = 1 << 20, /* shared by the loops, since all can be open at once */
    BASE_SLOTS_PER_LOOP = 1024,
    SLOTS_PER_BYTE = 16,
};

struct timeline_reader {
    struct event_cursor *cursor;
    struct timeline_builder *builder;
    GArray *pending_entries; /* NULL until they have been read */
    const char *path;
    uint64_t max_slots;
};

struct timeline_reader *timeline_reader_new(const struct trace *trace,
                                            const struct trace_loop *loop)
{
    struct timeline_reader reader = {event_cursor_new(trace, loop),
                                     timeline_builder_new(trace, loop), .path = trace->path};
    reader.max_slots = BASE_SLOTS / trace->loops->len + BASE_SLOTS_PER_LOOP +
                       SLOTS_PER_BYTE * loop->compressed_bytes;
    return g_memdup2(&reader, sizeof reader);
}

void timeline_reader_free(struct timeline_reader *reader)
{
    if (!reader)
        return;
    event_cursor_free(reader->cursor);
    timeline_builder_free(reader->builder);
    g_clear_pointer(&reader->pending_entries, g_array_unref);
    g_free(reader);
}

static void append_entry(const struct timeline_entry *entry, void *entries)
{
    g_array_append_vals(entries, entry, 1);
}

static ssize_t read_pending_entries(struct timeline_reader *reader,
                                    const struct timeline_entry **entries)
{
    if (reader->pending_entries)
        return 0;
    reader->pending_entries = g_array_new(false, false, sizeof(struct timeline_entry));
    timeline_builder_foreach_pending(reader->builder, append_entry, reader->pending_entries);
    *entries = (const struct timeline_entry *)reader->pending_entries->data;
    return reader->pending_entries->len;
}

ssize_t timeline_reader_read(struct timeline_reader *reader, const struct timeline_entry **entries,
                             GError **error)
{
    struct event events[TIMELINE_MAX_EVENTS];
    while (!timeline_builder_has_ended(reader->builder)) {
        ssize_t count = event_cursor_read(reader->cursor, events, TIMELINE_MAX_EVENTS, error);
        if (count < 0)
            return -1;
        if (count == 0) /* the trace was cut off */
            events[count++] = (struct event){.kind = EVENT_RECORDING_END};
        size_t entry_count =
            timeline_builder_process_events(reader->builder, events, count, entries);
        if (timeline_builder_count_slots(reader->builder) > reader->max_slots) {
            set_error(error, FAILURE_INPUT,
                      "%s is past a limit: it has more pending callbacks or sockets "
                      "than a trace of its size can hold",
                      reader->path);
            return -1;
        }
        if (entry_count)
            return (ssize_t)entry_count;
    }
    return read_pending_entries(reader, entries);
}

struct event_counts timeline_reader_get_counts(const struct timeline_reader *reader)
{
    return timeline_builder_get_counts(reader->builder);
}

uint32_t timeline_reader_get_chunks_read(const struct timeline_reader *reader)
{
    return event_cursor_get_chunks_read(reader->cursor);
}
