/* The output can have hundreds of millions of lines, so Jansson only quotes each name, once. */
#include "call_lines.h"

#include "analyzer/timeline/call_order.h"
#include "reports/format/format.h"
#include "reports/format/frame_format.h"
#include "reports/format/json_values.h"

#include <string.h>

enum {
    BUFFER_BYTES = 1 << 16,
    MAX_LINE_BYTES_WITHOUT_NAME = 512,
};

struct call_printer {
    FILE *out;
    const struct trace *trace;
    char **name_fields; /* indexed by frame */
    GString *buffer;
};

#define WRITE_LITERAL(at, literal) ((char *)mempcpy(at, literal, sizeof(literal) - 1))

static char *write_number(char *cursor, uint64_t value)
{
    static const char digit_pairs[] = "00010203040506070809101112131415161718192021222324"
                                      "25262728293031323334353637383940414243444546474849"
                                      "50515253545556575859606162636465666768697071727374"
                                      "75767778798081828384858687888990919293949596979899";
    char digits[40];
    char *first = digits + 20;
    if (value == 0) /* 0 means "none" or "unknown" in every field */
        return WRITE_LITERAL(cursor, "null");
    for (; value > 0; value /= 100)
        first = memcpy(first - 2, &digit_pairs[value % 100 * 2], 2);
    first += *first == '0';
    memcpy(cursor, first, 20);
    return cursor + (digits + 20 - first);
}

/* An interpreted function's name may be missing or shared, so its location follows. */
static char *format_name_fields(const struct frame *frame)
{
    json_auto_t *fields = json_pack("{s:s}", "name", frame->function);
    if (frame->language && frame->file)
        json_object_set_new(fields, "location", json_steal_text(format_location(frame)));
    return json_dumps(fields, JSON_EMBED | JSON_COMPACT | JSON_ENSURE_ASCII);
}

static const char *get_name_fields(struct call_printer *printer, uint32_t frame)
{
    if (!printer->name_fields[frame])
        printer->name_fields[frame] = format_name_fields(trace_get_frame(printer->trace, frame));
    return printer->name_fields[frame];
}

static char *write_timestamps(char *cursor, const struct call *call, const struct site *site)
{
    cursor = write_number(WRITE_LITERAL(cursor, "\",\"scheduled_ns\":"), call->scheduled_ns);
    if (site->source == SOURCE_JOB)
        cursor = write_number(WRITE_LITERAL(cursor, ",\"work_started_ns\":"), call->work_began_ns);
    cursor = write_number(WRITE_LITERAL(cursor, ",\"enqueued_ns\":"),
                          call->wait_kind == WAIT_UNKNOWN ? 0 : call->enqueued_ns);
    cursor = write_number(WRITE_LITERAL(cursor, ",\"started_ns\":"), call->started_ns);
    cursor = write_number(WRITE_LITERAL(cursor, ",\"ended_ns\":"), call->ended_ns);
    if (call->wait_kind == WAIT_UPPER_BOUND)
        cursor = WRITE_LITERAL(cursor, ",\"bound\":true");
    return call->is_unfinished ? WRITE_LITERAL(cursor, ",\"unfinished\":true") : cursor;
}

static bool flush_buffer(struct call_printer *printer)
{
    fwrite(printer->buffer->str, 1, printer->buffer->len, printer->out);
    g_string_truncate(printer->buffer, 0);
    return !ferror(printer->out);
}

static bool print_call(uint32_t loop_index, const struct call *call, void *data)
{
    struct call_printer *printer = data;
    const struct trace_loop *loop = trace_get_loop(printer->trace, loop_index);
    const struct site *site = trace_loop_get_site(loop, call->site);
    const char *name = get_name_fields(printer, site->callback);
    size_t used_bytes = printer->buffer->len;
    size_t name_length = strlen(name);
    char *cursor =
        g_string_set_size(printer->buffer, used_bytes + name_length + MAX_LINE_BYTES_WITHOUT_NAME)
            ->str +
        used_bytes;

    cursor = write_number(WRITE_LITERAL(cursor, "{\"id\":"),
                          compute_call_id(printer->trace, loop_index, call->number));
    cursor = write_number(WRITE_LITERAL(cursor, ",\"parent\":"),
                          compute_call_id(printer->trace, loop_index, call->parent));
    cursor = write_number(WRITE_LITERAL(cursor, ",\"tid\":"), loop->tid);
    cursor = mempcpy(WRITE_LITERAL(cursor, ","), name, name_length);
    cursor = stpcpy(WRITE_LITERAL(cursor, ",\"queue\":\""), get_queue_name(site->queue));
    cursor = stpcpy(WRITE_LITERAL(cursor, "\",\"phase\":\""), get_phase_name(call->phase));
    cursor = WRITE_LITERAL(write_timestamps(cursor, call, site), "}\n");
    g_string_truncate(printer->buffer, cursor - printer->buffer->str);
    return printer->buffer->len < BUFFER_BYTES || flush_buffer(printer);
}

bool json_print_calls(FILE *out, const struct trace *trace, uint64_t *lost_count, GError **error)
{
    g_autoptr(GString) buffer = g_string_new(nullptr);
    g_autofree char **name_fields = g_new0(char *, trace->frames->len);
    struct call_printer printer = {out, trace, name_fields, buffer};
    bool was_read = visit_calls_in_start_order(trace, print_call, &printer, lost_count, error);
    flush_buffer(&printer);
    for (guint i = 0; i < trace->frames->len; i++)
        free(name_fields[i]);
    return was_read;
}
