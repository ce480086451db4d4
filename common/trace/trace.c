#include "trace.h"

#include "format.h"

static void free_frame(void *frame)
{
    frame_clear(frame);
    g_free(frame);
}

static void free_loop(void *data)
{
    g_autofree struct trace_loop *loop = data;
    g_free(loop->kind);
    g_free(loop->process_name);
    g_array_unref(loop->sites);
    g_array_unref(loop->chunks);
}

struct trace *trace_new(void)
{
    struct trace *trace = g_rc_box_new0(struct trace);
    trace->format_version = TRACE_VERSION;
    trace->frames = g_ptr_array_new_with_free_func(free_frame);
    trace->loops = g_ptr_array_new_with_free_func(free_loop);
    trace->stacks = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    trace->reasons = g_ptr_array_new_with_free_func(g_free);
    trace->strings = g_string_chunk_new(1024);
    return trace;
}

struct trace *trace_ref(struct trace *trace)
{
    return g_rc_box_acquire(trace);
}

static void clear_trace(void *data)
{
    struct trace *trace = data;
    if (trace->file)
        fclose(trace->file);
    g_ptr_array_unref(trace->frames);
    g_ptr_array_unref(trace->loops);
    g_ptr_array_unref(trace->stacks);
    g_ptr_array_unref(trace->reasons);
    g_string_chunk_free(trace->strings);
    g_free(trace->command);
    g_free(trace->path);
}

void trace_unref(struct trace *trace)
{
    if (trace)
        g_rc_box_release_full(trace, clear_trace);
}

void trace_remove_source_text(struct trace *trace)
{
    for (guint i = 0; i < trace->frames->len; i++)
        for (struct frame *frame = trace->frames->pdata[i]; frame; frame = frame->inlined_into)
            g_clear_pointer(&frame->text, g_free);
}

GPtrArray *trace_list_map_errors(const struct trace *trace)
{
    g_autoptr(GHashTable) files = g_hash_table_new(g_str_hash, g_str_equal);
    GPtrArray *frames = g_ptr_array_new();
    for (guint i = 0; trace->frames && i < trace->frames->len; i++) {
        struct frame *frame = trace->frames->pdata[i];
        if (frame->map_error && g_hash_table_add(files, frame->file))
            g_ptr_array_add(frames, frame);
    }
    return frames;
}
