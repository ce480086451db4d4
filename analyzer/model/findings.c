#include "findings.h"

#include "common/base/compare.h"
#include "function_identity.h"

struct finding_table {
    GHashTable *by_cause;
    GPtrArray *findings;
};

static const char *get_syscall(const struct diagnosis *stall)
{
    return stall->reason ? stall->reason->syscall : nullptr;
}

/* Without symbols, repeats of one stall are sampled at different addresses. */
static const struct frame *get_named_cause_frame(const struct diagnosis *stall)
{
    return stall->callback_frame && frame_is_unnamed(stall->cause_frame) ? nullptr
                                                                         : stall->cause_frame;
}

static guint hash_cause(const void *key)
{
    const struct diagnosis *stall = key;
    return (frame_hash_function(get_named_cause_frame(stall)) * 31 +
            frame_hash_function(stall->callback_frame)) *
               31 +
           stall->kind;
}

/* Static functions in two files can share a name. */
static bool are_in_different_files(const struct frame *a, const struct frame *b)
{
    return a && b && a->file && b->file && !g_str_equal(a->file, b->file);
}

static gboolean are_causes_equal(const void *a, const void *b)
{
    const struct diagnosis *first = a;
    const struct diagnosis *second = b;
    return first->kind == second->kind &&
           frames_share_function(get_named_cause_frame(first), get_named_cause_frame(second)) &&
           frames_share_function(first->callback_frame, second->callback_frame) &&
           !are_in_different_files(first->callback_frame, second->callback_frame) &&
           g_strcmp0(get_syscall(first), get_syscall(second)) == 0;
}

struct finding *finding_new(const struct diagnosis *stall)
{
    struct finding finding = {*stall, .delayed_callbacks = g_ptr_array_new_with_free_func(g_free),
                              .delayed_by_callback = g_hash_table_new(nullptr, nullptr)};
    return g_rc_box_dup(sizeof finding, &finding);
}

void finding_ref(struct finding *finding)
{
    g_rc_box_acquire(finding);
}

static void clear_finding(void *data)
{
    struct finding *finding = data;
    g_hash_table_unref(finding->delayed_by_callback);
    g_ptr_array_unref(finding->delayed_callbacks);
}

void finding_unref(struct finding *finding)
{
    g_rc_box_release_full(finding, clear_finding);
}

struct finding_table *finding_table_new(void)
{
    struct finding_table table = {g_hash_table_new(hash_cause, are_causes_equal),
                                  g_ptr_array_new_with_free_func((GDestroyNotify)finding_unref)};
    return g_memdup2(&table, sizeof table);
}

void finding_add_stall(struct finding *finding, const struct diagnosis *stall)
{
    if (stall->length_ns > finding->worst.length_ns)
        finding->worst = *stall;
    finding->count++;
    finding->total_ns += stall->length_ns;
    time_breakdown_add(&finding->breakdown, stall->breakdown);
    finding->is_ongoing |= stall->is_ongoing;
}

struct finding *finding_table_add(struct finding_table *table, const struct diagnosis *stall)
{
    struct finding *finding = g_hash_table_lookup(table->by_cause, stall);
    if (!finding) {
        finding = finding_new(stall);
        g_hash_table_insert(table->by_cause, &finding->worst, finding);
        g_ptr_array_add(table->findings, finding);
    }
    finding_add_stall(finding, stall);
    return finding;
}

void time_breakdown_add(struct time_breakdown *destination, struct time_breakdown source)
{
    destination->cpu_ns += source.cpu_ns;
    destination->asleep_ns += source.asleep_ns;
    destination->runnable_ns += source.runnable_ns;
    destination->throttled_ns += source.throttled_ns;
}

void function_times_insert(struct function_time *function_times, struct function_time function_time)
{
    for (struct function_time *element = function_times;
         element < function_times + MAX_FUNCTION_TIMES; element++) {
        if (function_time.duration_ns > element->duration_ns) {
            struct function_time smaller = *element;
            *element = function_time;
            function_time = smaller;
        }
    }
}

void delay_merge(struct delay *destination, struct delay source)
{
    if (source.worst_ns > destination->worst_ns) {
        destination->worst_ns = source.worst_ns;
        destination->is_bound = source.is_bound;
    }
    destination->count += source.count;
    destination->total_ns += source.total_ns;
}

void finding_add_delay(struct finding *finding, const struct callback *callback, struct delay delay)
{
    struct delayed_callback *delayed = g_hash_table_lookup(finding->delayed_by_callback, callback);
    if (!delayed) {
        delayed = g_new0(struct delayed_callback, 1);
        delayed->callback = callback;
        g_hash_table_insert(finding->delayed_by_callback, (void *)callback, delayed);
        g_ptr_array_add(finding->delayed_callbacks, delayed);
    }
    delay_merge(&delayed->delay, delay);
    finding->wait_caused_ns += delay.total_ns;
}

static int compare_by_delay(const void *a, const void *b)
{
    return compare_descending((*(struct delayed_callback *const *)a)->delay.total_ns,
                              (*(struct delayed_callback *const *)b)->delay.total_ns);
}

void finding_sort_delayed_callbacks(struct finding *finding)
{
    g_ptr_array_sort(finding->delayed_callbacks, compare_by_delay);
}

static int compare_by_wait_caused(const void *a, const void *b)
{
    const struct finding *first = *(struct finding *const *)a;
    const struct finding *second = *(struct finding *const *)b;
    int order = compare_descending(first->wait_caused_ns, second->wait_caused_ns);
    return order ? order : compare_descending(first->total_ns, second->total_ns);
}

GPtrArray *finding_table_finish(struct finding_table *table)
{
    GPtrArray *findings = table->findings;
    g_ptr_array_sort(findings, compare_by_wait_caused);
    for (guint i = 0; i < findings->len; i++) {
        struct finding *finding = findings->pdata[i];
        finding->index = i;
        finding_sort_delayed_callbacks(finding);
    }
    g_hash_table_unref(table->by_cause);
    g_free(table);
    return findings;
}
