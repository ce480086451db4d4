#include "metadata.h"

#include "format.h"
#include "format_1.h"

#include <jansson.h>
#include <string.h>

enum {
    MAX_STRING_BYTES = 4096,
    MAX_LABEL_BYTES = 64,
};

static bool is_below(json_int_t value, uint64_t limit)
{
    return value >= 0 && (uint64_t)value < limit;
}

/* A label is safe to print without escaping, and short enough to intern permanently. */
static bool is_label(const char *text)
{
    size_t length = strspn(text, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS " +-._");
    return length <= MAX_LABEL_BYTES && text[length] == '\0';
}

static bool read_command(struct trace *trace, json_t *record)
{
    const char *text;
    if (trace->command || json_unpack(record, "{s:s}", "text", &text) != 0)
        return false;
    trace->command = g_strdup(text);
    return true;
}

/* Returns the index of `name` in `names`, or `count` if it is not there. */
static unsigned find_name_index(const char *name, const char *const *names, unsigned count)
{
    unsigned index = 0;
    while (index < count && strcmp(name, names[index]) != 0)
        index++;
    return index;
}

#define FIND_NAME_INDEX(name, ...)                                                                 \
    find_name_index(name, (const char *[]){__VA_ARGS__},                                           \
                    G_N_ELEMENTS(((const char *[]){__VA_ARGS__})))

static bool read_source_details(json_t *object, struct frame *frame)
{
    json_int_t defined_column = 0;
    int is_on_long_line = false;
    const char *short_path = nullptr;
    const char *map_error = nullptr;
    const char *generated_name = nullptr;
    if (json_unpack(object, "{s?I, s?b, s?s, s?s, s?s}", "defined_column", &defined_column,
                    "long_line", &is_on_long_line, "short_path", &short_path, "map_error",
                    &map_error, "generated_name", &generated_name) != 0 ||
        !is_below(defined_column, UINT64_C(1) << 32) || (!frame->file && (short_path || map_error)))
        return false;
    frame->defined_column = (uint32_t)defined_column;
    frame->is_on_long_line = is_on_long_line;
    frame->short_path = g_strdup(short_path);
    frame->map_error = g_strdup(map_error);
    frame->generated_name = g_strdup(generated_name);
    return true;
}

static bool read_frame_function(json_t *object, const char *module, struct frame *frame)
{
    const char *function;
    const char *file = nullptr;
    const char *text = nullptr;
    const char *language = nullptr;
    const char *category;
    json_int_t line = 0;
    json_int_t column = 0;
    json_int_t defined_at = 0;
    if (json_unpack(object, "{s:s, s?s, s?s, s?I, s:s, s?I, s?I, s?s}", "function", &function,
                    "text", &text, "file", &file, "line", &line, "owner", &category, "defined_at",
                    &defined_at, "column", &column, "language", &language) != 0 ||
        !is_below(line, UINT32_MAX) || !is_below(defined_at, UINT32_MAX) ||
        !is_below(column, UINT64_C(1) << 32) || (language && !is_label(language)))
        return false;
    *frame = (struct frame){g_strdup(function),
                            g_strdup(file),
                            (uint32_t)line,
                            g_strdup(module),
                            FIND_NAME_INDEX(category, FRAME_CATEGORY_NAMES),
                            g_strdup(text),
                            .defined_at = (uint32_t)defined_at,
                            .column = (uint32_t)column,
                            .language = g_intern_string(language)};
    if (frame->category >= FRAME_CATEGORY_COUNT || !read_source_details(object, frame))
        return false;
    frame_set_label(frame);
    return true;
}

static bool read_frame(struct trace *trace, json_t *record)
{
    const char *module = json_string_value(json_object_get(record, "module"));
    json_t *chain = json_object_get(record, "functions");
    size_t count = json_array_size(chain);
    struct frame first = {};
    struct frame *frame = &first;
    bool is_valid = count > 0 && count <= MAX_INLINED_FRAMES;
    for (size_t i = 0; is_valid && i < count; i++) {
        if (i > 0)
            frame = frame->inlined_into = g_new0(struct frame, 1);
        is_valid = read_frame_function(json_array_get(chain, i), module, frame);
    }
    g_ptr_array_add(trace->frames, g_memdup2(&first, sizeof first));
    return is_valid;
}

static bool read_stack(struct trace *trace, json_t *record)
{
    json_t *frames = json_object_get(record, "frames");
    if (json_array_size(frames) > MAX_STACK_FRAMES)
        return false;
    GArray *stack = g_array_sized_new(false, false, sizeof(uint32_t), json_array_size(frames));
    g_ptr_array_add(trace->stacks, stack);
    for (size_t i = 0; i < json_array_size(frames); i++) {
        json_t *frame = json_array_get(frames, i);
        uint32_t index = (uint32_t)json_integer_value(frame);
        if (!json_is_integer(frame) || !is_below(json_integer_value(frame), trace->frames->len))
            return false;
        g_array_append_val(stack, index);
    }
    return stack->len > 0;
}

static const char *intern_string(struct trace *trace, const char *text)
{
    return text ? g_string_chunk_insert_const(trace->strings, text) : nullptr;
}

static bool read_reason(struct trace *trace, json_t *record)
{
    const char *state;
    struct off_cpu_reason reason = {};
    if (json_unpack(record, "{s:s, s?s, s?s, s?s, s?i}", "absence", &state, "syscall",
                    &reason.syscall, "object", &reason.wait_target, "waker", &reason.waker,
                    "waker_tid", &reason.waker_tid) != 0)
        return false;
    reason = (struct off_cpu_reason){FIND_NAME_INDEX(state, OFF_CPU_STATE_NAMES),
                                     intern_string(trace, reason.syscall),
                                     intern_string(trace, reason.wait_target),
                                     intern_string(trace, reason.waker), reason.waker_tid};
    g_ptr_array_add(trace->reasons, g_memdup2(&reason, sizeof reason));
    return reason.state < OFF_CPU_STATE_COUNT;
}

static bool read_loss(struct trace *trace, json_t *record)
{
    json_int_t count;
    if (json_unpack(record, "{s:I}", "total", &count) != 0 || !is_below(count, TIME_LIMIT_NS))
        return false;
    trace->lost_kernel_events = count;
    return true;
}

static bool read_unsupported_runtime(struct trace *trace, json_t *record)
{
    const char *name;
    const char *version;
    if (json_unpack(record, "{s:s, s:s}", "runtime", &name, "version", &version) != 0 ||
        !is_label(name) || !is_label(version))
        return false;
    trace->unsupported_runtime =
        (struct runtime_version){intern_string(trace, name), intern_string(trace, version)};
    return true;
}

static bool read_in_process(struct trace *trace, json_t *record)
{
    trace->is_in_process = true;
    return true;
}

/* Returns a mask of the queues in the array `names`. Ignores any other element. */
static uint32_t read_queue_mask(json_t *names)
{
    uint32_t mask = 0;
    for (size_t i = 0; i < json_array_size(names); i++)
        mask |=
            1U << FIND_NAME_INDEX(json_string_value(json_array_get(names, i)) ?: "", QUEUE_NAMES);
    return mask & ~(1U << QUEUE_COUNT);
}

static bool read_loop(struct trace *trace, json_t *record)
{
    int pid;
    int tid;
    int worker_count;
    const char *kind;
    const char *process;
    if (json_unpack(record, "{s:i, s:i, s:i, s:s, s:s}", "pid", &pid, "tid", &tid, "workers",
                    &worker_count, "kind", &kind, "process", &process) != 0)
        return false;
    struct trace_loop loop = {
        .pid = pid,
        .tid = tid,
        .worker_count = worker_count,
        .recorded_queues = read_queue_mask(json_object_get(record, "recorded_queues")),
        .repeats_timers = json_is_true(json_object_get(record, "repeats_timers")),
        .kind = g_strdup(kind),
        .process_name = g_strdup(process),
        .sites = g_array_new(false, false, sizeof(struct site)),
        .chunks = g_array_new(false, false, sizeof(struct chunk_index_entry)),
    };
    g_ptr_array_add(trace->loops, g_memdup2(&loop, sizeof loop));
    return true;
}

static bool read_site(struct trace *trace, json_t *record)
{
    const char *queue;
    const char *source;
    json_int_t loop;
    json_int_t callback;
    json_int_t scheduler;
    if (json_unpack(record, "{s:I, s:s, s:s, s:I, s:I}", "loop", &loop, "queue", &queue, "source",
                    &source, "callback", &callback, "from", &scheduler) != 0 ||
        !is_below(loop, trace->loops->len) || !is_below(callback, trace->frames->len) ||
        !is_below(scheduler, trace->frames->len))
        return false;
    struct site site = {(uint32_t)callback, (uint32_t)scheduler,
                        FIND_NAME_INDEX(queue, QUEUE_NAMES), FIND_NAME_INDEX(source, SOURCE_NAMES)};
    if (site.source == SOURCE_COUNT)
        site.source = SOURCE_OTHER;
    g_array_append_val(trace_get_loop(trace, (uint32_t)loop)->sites, site);
    return site.queue < QUEUE_COUNT;
}

/* A report can repeat a string many times. Jansson's parser limits the recursion depth. */
static bool are_strings_within_limit(json_t *json)
{
    bool is_valid = json_string_length(json) <= MAX_STRING_BYTES;
    for (size_t i = 0; i < json_array_size(json); i++)
        is_valid &= are_strings_within_limit(json_array_get(json, i));
    for (void *iterator = json_object_iter(json); iterator;
         iterator = json_object_iter_next(json, iterator))
        is_valid &= are_strings_within_limit(json_object_iter_value(iterator));
    return is_valid;
}

static bool apply_record(struct trace *trace, json_t *record)
{
    static const struct {
        const char *name;
        bool (*read)(struct trace *trace, json_t *record);
    } kinds[] = {
        {"site", read_site},
        {"frame", read_frame},
        {"loop", read_loop},
        {"command", read_command},
        {"stack", read_stack},
        {"reason", read_reason},
        {"loss", read_loss},
        {"unsupported-runtime", read_unsupported_runtime},
        {"in-process", read_in_process},
    };
    const char *name = json_string_value(json_object_get(record, "note"));
    for (size_t i = 0; name && i < G_N_ELEMENTS(kinds); i++)
        if (strcmp(name, kinds[i].name) == 0)
            return kinds[i].read(trace, record);
    return name && json_is_true(json_object_get(record, "optional"));
}

bool metadata_apply(struct trace *trace, const GByteArray *lines)
{
    const char *end = (const char *)lines->data + lines->len;
    for (const char *line = (const char *)lines->data, *line_end; line < end; line = line_end + 1) {
        if (!(line_end = memchr(line, '\n', MIN(end - line, MAX_METADATA_RECORD_BYTES))))
            return false;
        json_auto_t *record = json_loadb(line, line_end - line, 0, nullptr);
        format_1_migrate_record(trace, record);
        if (!are_strings_within_limit(record) || !apply_record(trace, record))
            return false;
    }
    return true;
}
