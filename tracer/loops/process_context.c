#include "process_context.h"

struct stream *process_context_open_stream(const struct process_context *context,
                                           struct loop_identity identity)
{
    g_autofree char *name =
        context->is_pid_reused ? g_strdup("") : loop_kind_read_process_name(context->pid);
    identity.pid = context->pid;
    identity.process_name = name;
    context->totals->loops++;
    context->totals->live_loops++;
    return stream_new(loop_writer_new(context->writer, identity), context->totals);
}

void process_context_close_stream(const struct process_context *context, struct stream *stream)
{
    context->totals->live_loops--;
    stream_close(stream);
}
