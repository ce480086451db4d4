#include "trace_builder.h"

static void init_named_frame(void *name, struct frame *frame)
{
    *frame = (struct frame){.function = name, .file = g_strconcat(name, ".c", nullptr), .line = 1};
}

static uint64_t to_timestamp_ns(double ms)
{
    return TRACE_START_NS + (uint64_t)(ms * MS + 0.5);
}

struct trace_builder trace_builder_open(const char *path, const char *command)
{
    struct trace_builder builder = {.file = fopen(path, "w")};
    builder.writer = trace_writer_new(builder.file, command);
    trace_builder_add_loop(&builder);
    return builder;
}

void trace_builder_add_loop(struct trace_builder *builder)
{
    if (builder->loop)
        loop_writer_close(builder->loop);
    struct loop_identity identity = {.pid = 100,
                                     .tid = 100 + builder->loop_count++,
                                     .worker_count = 4,
                                     .kind = "runtime",
                                     .process_name = "scripted",
                                     .recorded_queues = (1U << QUEUE_COUNT) - 1};
    builder->loop = loop_writer_new(builder->writer, identity);
}

void trace_builder_close(struct trace_builder *builder)
{
    g_clear_pointer(&builder->loop, loop_writer_close);
    cr_assert_eq(trace_writer_finish(builder->writer), 0);
    fclose(builder->file);
}

static uint32_t add_site(struct trace_builder *builder, const char *function, enum queue queue,
                         enum source source)
{
    uint32_t frame = trace_writer_add_frame(builder->writer, init_named_frame, g_strdup(function));
    return loop_writer_add_site(builder->loop, queue, source, frame, frame);
}

uint32_t trace_builder_add_site(struct trace_builder *builder, const char *function,
                                enum queue queue)
{
    return add_site(builder, function, queue, SOURCE_OTHER);
}

void trace_builder_add_event(struct trace_builder *builder, double ms, enum event_kind kind,
                             uint32_t site)
{
    struct event event = {to_timestamp_ns(ms), .slot = site,
                          .site = kind == EVENT_SCHEDULE ? site : 0, .kind = kind};
    loop_writer_add_events(builder->loop, &event, 1);
}

void trace_builder_add_call(struct trace_builder *builder, double start_ms, double end_ms,
                            uint32_t site, enum phase phase)
{
    struct event start = {to_timestamp_ns(start_ms), .slot = site, .site = site,
                          .kind = EVENT_START, phase};
    loop_writer_add_events(builder->loop, &start, 1);
    if (end_ms >= start_ms)
        trace_builder_add_event(builder, end_ms, EVENT_END, 0);
}

void trace_builder_add_gap(struct trace_builder *builder, double ms, uint64_t lost)
{
    loop_writer_add_events(builder->loop,
                           &(struct event){to_timestamp_ns(ms), .lost_count = lost, EVENT_GAP}, 1);
}

static void add_event(struct trace_builder *builder, struct event event)
{
    loop_writer_add_events(builder->loop, &event, 1);
}

uint32_t trace_builder_add_timer(struct trace_builder *builder, const char *function, double due_ms)
{
    uint32_t site = trace_builder_add_site(builder, function, QUEUE_TIMERS);
    trace_builder_add_event(builder, 0, EVENT_SCHEDULE, site);
    trace_builder_add_event(builder, due_ms, EVENT_DUE, site);
    return site;
}

json_t *trace_builder_get_report(struct trace_builder *builder, double ms,
                                 enum event_kind last_event)
{
    trace_builder_add_event(builder, ms, last_event, 0);
    trace_builder_close(builder);
    return get_json_report("t");
}

static void parse_frame(void *data, struct frame *frame)
{
    g_autofree char *text = data;
    const char *separator = strchr(text, '@') ?: strchrnul(text, ':');
    *frame = (struct frame){.function = g_strndup(text, separator - text)};
    if (*separator == '@') {
        frame->category = g_str_equal(separator, "@loop") ? FRAME_LOOP : FRAME_SYSTEM;
    } else if (*separator == ':') {
        frame->file = g_strconcat(frame->function, ".c", nullptr);
        frame->line = strtoul(separator + 1, nullptr, 10);
    }
}

uint32_t trace_builder_add_stack(struct trace_builder *builder, const char *frames)
{
    g_auto(GStrv) frame_specs = g_strsplit(frames, " ", -1);
    g_autofree uint32_t *frame_ids = g_new(uint32_t, g_strv_length(frame_specs));
    for (size_t i = 0; frame_specs[i]; i++)
        frame_ids[i] =
            trace_writer_add_frame(builder->writer, parse_frame, g_strdup(frame_specs[i]));
    return trace_writer_add_stack(builder->writer, frame_ids, g_strv_length(frame_specs));
}

void trace_builder_add_samples(struct trace_builder *builder, double start_ms, int count,
                               uint32_t stack)
{
    for (int i = 0; i < count; i++)
        add_event(builder,
                  (struct event){to_timestamp_ns(start_ms + i), .stack = stack, EVENT_SAMPLE});
}

void trace_builder_add_off_cpu(struct trace_builder *builder, double start_ms, double end_ms,
                               struct off_cpu_reason reason, uint32_t stack)
{
    uint32_t reason_id = trace_writer_add_reason(builder->writer, reason);
    add_event(builder, (struct event){to_timestamp_ns(start_ms), .reason = reason_id,
                                      .stack = stack, EVENT_OFF_CPU});
    trace_builder_add_event(builder, end_ms, EVENT_ON_CPU, 0);
}

uint32_t trace_builder_add_socket(struct trace_builder *builder, const char *function,
                                  enum source source, uint32_t fd)
{
    uint32_t site = add_site(builder, function, QUEUE_IO, source);
    trace_builder_add_event(builder, 0, EVENT_DESCRIPTOR, fd);
    trace_builder_add_event(builder, 0, EVENT_SCHEDULE, site);
    return site;
}

void trace_builder_add_arrival(struct trace_builder *builder, double ms, uint32_t fd,
                               uint32_t backlog)
{
    add_event(builder,
              (struct event){to_timestamp_ns(ms), .fd = fd, .backlog = backlog, EVENT_ARRIVAL});
}

void trace_builder_add_socket_call(struct trace_builder *builder, double ms, uint32_t site,
                                   uint32_t fd)
{
    trace_builder_add_event(builder, ms, EVENT_DESCRIPTOR, fd);
    trace_builder_add_call(builder, ms, ms, site, PHASE_POLL);
    trace_builder_add_event(builder, ms, EVENT_SLEEP, 0);
}

void trace_builder_add_hangup(struct trace_builder *builder, double ms, uint32_t fd)
{
    trace_builder_add_event(builder, ms, EVENT_HANGUP, fd);
}

struct synthetic_job trace_builder_queue_job(struct trace_builder *builder, double ms,
                                             const char *work)
{
    g_autofree char *callback_name = g_strconcat(work, "_done", nullptr);
    struct synthetic_job job = {.site = add_site(builder, callback_name, QUEUE_IO, SOURCE_JOB)};
    job.work_site = add_site(builder, work, QUEUE_IO, SOURCE_WORK);
    trace_builder_add_event(builder, ms, EVENT_SCHEDULE, job.site);
    add_event(builder, (struct event){to_timestamp_ns(ms), .slot = job.site, .site = job.work_site,
                                      EVENT_JOB});
    return job;
}

void trace_builder_finish_job(struct trace_builder *builder, struct synthetic_job job,
                              double start_ms, double end_ms)
{
    trace_builder_add_event(builder, end_ms, EVENT_DUE, job.site);
    add_event(builder, (struct event){to_timestamp_ns(start_ms), .slot = job.site,
                                      .site = job.work_site, EVENT_WORK});
    trace_builder_add_call(builder, end_ms, end_ms, job.site, PHASE_POLL);
    trace_builder_add_event(builder, end_ms, EVENT_SLEEP, 0);
}
