#include "line_times.h"

#include "analyzer/model/percent.h"
#include "analyzer/model/stacks.h"
#include "common/base/compare.h"

/* The inclusive time from which a function is the cause, with and without a source file. */
enum {
    MIN_CAUSE_PERCENT = 40,
    MIN_CAUSE_PERCENT_WITHOUT_SOURCE = 90,
};

static int compare_lines(const struct frame *first, const struct frame *second)
{
    int order = frames_compare_functions(first, second);
    return order || !first ? order : frames_compare_lines(first, second);
}

/* By function, then by line, then by descending duration. */
static int compare_by_location(const void *a, const void *b)
{
    const struct line_time *first = a;
    const struct line_time *second = b;
    int order = compare_lines(first->frame, second->frame);
    order = order ? order : compare_descending(first->duration_ns, second->duration_ns);
    return order ? order : compare_ascending(first->stack, second->stack);
}

static enum finding_kind get_finding_kind(const struct off_cpu_reason *reason)
{
    if (!reason)
        return FINDING_BLOCKING_CPU;
    return reason->state == OFF_CPU_LOCKED ? FINDING_LOCK_WAIT : FINDING_BLOCKING_SYSCALL;
}

GArray *line_times_compute(const struct trace *trace, const struct stack_profile *profile,
                           uint64_t cpu_ns)
{
    GArray *line_times = g_array_new(false, false, sizeof(struct line_time));
    GHashTableIter entries;
    if (stack_profile_is_empty(profile))
        return line_times;
    g_hash_table_iter_init(&entries, profile->entries);
    for (void *key; g_hash_table_iter_next(&entries, &key, nullptr);) {
        const struct stack_profile_entry *entry = key;
        struct line_time line_time = {stack_find_cause_frame(trace, entry->stack), entry->reason,
                                      entry->stack, entry->weight};
        if (!entry->reason)
            line_time.duration_ns = cpu_ns / profile->sample_count * entry->weight;
        if (!entry->reason || off_cpu_state_is_sleep(entry->reason->state))
            g_array_append_val(line_times, line_time);
    }
    g_array_sort(line_times, compare_by_location);
    return line_times;
}

/* The sum of one function's line times. */
struct function_total {
    uint64_t duration_ns;
    const struct line_time *largest; /* the largest element of its busiest line */
};

/* Sums the function at `*index` and advances `*index` past it. `kind`, if not NULL, filters. */
static struct function_total sum_function(const GArray *line_times, guint *index,
                                          const enum finding_kind *kind)
{
    const struct line_time *elements = (const struct line_time *)line_times->data;
    const struct frame *function = elements[*index].frame;
    const struct line_time *first_of_line = nullptr;
    struct function_total sum = {};
    uint64_t line_ns = 0;
    uint64_t largest_line_ns = 0;
    for (; *index < line_times->len && frames_share_function(elements[*index].frame, function);
         ++*index) {
        const struct line_time *line_time = &elements[*index];
        if (kind && get_finding_kind(line_time->reason) != *kind)
            continue;
        if (!first_of_line ||
            (function && frames_compare_lines(line_time->frame, first_of_line->frame) != 0)) {
            first_of_line = line_time;
            line_ns = 0;
        }
        sum.duration_ns += line_time->duration_ns;
        if ((line_ns += line_time->duration_ns) >= largest_line_ns) {
            largest_line_ns =
                function && !line_time->frame->line ? 0 : line_ns; /* prefer a known line */
            sum.largest = first_of_line;
        }
    }
    return sum;
}

/* Elements without a frame sort last, and are returned only if there is no other. */
static const struct line_time *find_largest_line_time(const GArray *line_times,
                                                      enum finding_kind kind)
{
    struct function_total largest = {};
    for (guint index = 0; index < line_times->len;) {
        struct function_total sum = sum_function(line_times, &index, &kind);
        if (sum.largest &&
            (!largest.largest || (sum.largest->frame && sum.duration_ns > largest.duration_ns)))
            largest = sum;
    }
    return largest.largest;
}

/* The time in a function and its callees. `largest.frame` is the function's own frame. */
struct inclusive_time {
    uint64_t duration_ns;
    struct line_time largest;
};

static void add_inclusive_time(GHashTable *inclusive_times, const struct trace *trace,
                               const struct line_time *line_time)
{
    g_autoptr(GPtrArray) frames = stack_get_cause_candidates(trace, line_time->stack);
    g_autoptr(GHashTable) seen = frame_create_function_map(nullptr);
    for (guint i = 0; i < frames->len; i++) {
        const struct frame *frame = frames->pdata[i];
        struct inclusive_time *inclusive = g_hash_table_lookup(inclusive_times, frame);
        if (!inclusive)
            g_hash_table_insert(inclusive_times, (void *)frame,
                                inclusive = g_new0(struct inclusive_time, 1));
        if (!g_hash_table_add(seen, (void *)frame))
            continue;
        inclusive->duration_ns += line_time->duration_ns;
        if (line_time->duration_ns >= inclusive->largest.duration_ns)
            inclusive->largest = (struct line_time){frame, line_time->reason, line_time->stack,
                                                    line_time->duration_ns};
    }
}

/*
 * If the time is divided among many callees, their common caller is the cause. A program without
 * line numbers is third-party code, so its cause is the function that covers the whole task, such
 * as a command.
 */
static struct line_time find_dominant_caller(const struct trace *trace, const GArray *line_times,
                                             const struct line_time *largest)
{
    g_autoptr(GHashTable) inclusive_times = frame_create_function_map(g_free);
    g_autoptr(GPtrArray) frames = stack_get_cause_candidates(trace, largest->stack);
    uint64_t total_ns = 0;
    for (const struct line_time *line_time = (const struct line_time *)line_times->data;
         line_time < (const struct line_time *)line_times->data + line_times->len; line_time++) {
        if (line_time->frame &&
            get_finding_kind(line_time->reason) == get_finding_kind(largest->reason)) {
            add_inclusive_time(inclusive_times, trace, line_time);
            total_ns += line_time->duration_ns;
        }
    }
    for (guint i = 0; i < frames->len; i++) {
        const struct frame *frame = frames->pdata[i];
        const struct inclusive_time *inclusive = g_hash_table_lookup(inclusive_times, frame);
        unsigned min_percent = frame->file ? MIN_CAUSE_PERCENT : MIN_CAUSE_PERCENT_WITHOUT_SOURCE;
        if (!frame_is_unnamed(frame) &&
            inclusive->duration_ns >= scale_by_percent(total_ns, min_percent))
            return i == 0 ? *largest : inclusive->largest;
    }
    return *largest;
}

void line_times_find_cause(const struct trace *trace, const GArray *line_times,
                           struct diagnosis *diagnosis)
{
    const struct line_time *largest = find_largest_line_time(line_times, diagnosis->kind);
    if (largest) {
        struct line_time cause =
            largest->frame ? find_dominant_caller(trace, line_times, largest) : *largest;
        diagnosis->cause_frame = cause.frame;
        diagnosis->reason = cause.reason;
        diagnosis->stack = cause.stack;
    }
    for (guint index = 0; index < line_times->len;) {
        struct function_total sum = sum_function(line_times, &index, nullptr);
        if (sum.largest && sum.largest->frame)
            function_times_insert(diagnosis->function_times,
                                  (struct function_time){sum.largest->frame, sum.duration_ns});
    }
}
