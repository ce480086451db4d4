/*
 * A million timers can each wait behind a thousand stalls. So, as in a Fenwick tree, span n ends a
 * block whose length is the lowest set bit of n. A wait that covers a block is attributed through
 * the block's summary, which has one entry for each finding.
 */
#include "attribution.h"

enum {
    RETAINED_SPANS = 1 << 14,
    MIN_BLOCK_LENGTH = 4,
};

/* A stall with several causes has one span for each, all with the same time range. */
struct stall_span {
    uint64_t start_ns;
    uint64_t end_ns;
    uint64_t iteration;
    struct diagnosis diagnosis;
    struct finding *finding; /* NULL until the span is reported */
    GArray *summary;         /* struct summary_entry, of the block that it ends; built lazily */
};

/* The delay behind all spans of a block that can be merged with span `span_index`. */
struct summary_entry {
    guint span_index;
    struct delay delay;
};

static void invalidate_summary(void *span)
{
    g_clear_pointer(&((struct stall_span *)span)->summary, g_array_unref);
}

void attribution_init(struct attribution *attribution, const struct loop_context *context)
{
    *attribution = (struct attribution){
        context, .spans = g_array_new(false, false, sizeof(struct stall_span))};
    g_array_set_clear_func(attribution->spans, invalidate_summary);
}

void attribution_clear(struct attribution *attribution)
{
    g_array_unref(attribution->spans);
}

static struct stall_span *get_span(const struct attribution *attribution, guint index)
{
    return &g_array_index(attribution->spans, struct stall_span, index);
}

static void report_span(struct attribution *attribution, struct stall_span *span)
{
    span->finding = loop_context_report_stall(attribution->context, &span->diagnosis,
                                              span->start_ns, span->end_ns);
    attribution->totals.count += span->iteration > attribution->last_counted_iteration;
    attribution->totals.total_ns += span->diagnosis.length_ns;
    attribution->last_counted_iteration = MAX(attribution->last_counted_iteration, span->iteration);
}

/* Startup is reported as a stall only if a call waited behind it. */
static bool is_startup(const struct busy_interval *interval, const struct diagnosis *first)
{
    if (interval->callback && interval->callback->queue == QUEUE_MAIN)
        return true;
    return first->phase == PHASE_MAIN &&
           !(interval->callback && interval->callback->frame->category == FRAME_USER);
}

static void evict_oldest_spans(struct attribution *attribution, guint count)
{
    g_array_remove_range(attribution->spans, 0, count);
    for (guint i = 0; i < attribution->spans->len; i++)
        invalidate_summary(get_span(attribution, i));
}

int attribution_add_interval(struct attribution *attribution, const struct busy_interval *interval,
                             uint64_t start_ns, uint64_t iteration)
{
    const struct loop_context *context = attribution->context;
    struct diagnosis diagnoses[MAX_CAUSES];
    int count = diagnose_interval(context->trace, context->loop, interval, context->threshold_ns,
                                  diagnoses);
    if (attribution->spans->len >= 2 * RETAINED_SPANS)
        evict_oldest_spans(attribution, RETAINED_SPANS);
    for (int i = 0; i < count; i++) {
        struct stall_span span = {start_ns, start_ns + interval->length_ns, iteration,
                                  diagnoses[i]};
        if (!is_startup(interval, diagnoses))
            report_span(attribution, &span);
        g_array_append_val(attribution->spans, span);
    }
    return count;
}

void attribution_evict_until(struct attribution *attribution, uint64_t until_ns)
{
    guint count = attribution->spans->len;
    while (count > 0 && get_span(attribution, count - 1)->end_ns > until_ns)
        count--;
    evict_oldest_spans(attribution, count);
}

struct delay compute_delay_within(const struct call *call, uint64_t start_ns, uint64_t end_ns)
{
    uint64_t delay_ns = call_get_wait_within(call, (struct time_range){start_ns, end_ns});
    if (delay_ns < MIN_DELAY_NS)
        return (struct delay){};
    return (struct delay){1, delay_ns, delay_ns, call->wait_kind == WAIT_UPPER_BOUND};
}

/* Scales `delay` by the fraction of the span's time range that its cause accounts for. */
static struct delay scale_delay_to_span(const struct stall_span *span, struct delay delay)
{
    double fraction =
        MIN(1.0, (double)span->diagnosis.length_ns / (double)(span->end_ns - span->start_ns));
    delay.worst_ns = (uint64_t)((double)delay.worst_ns * fraction);
    delay.total_ns = (uint64_t)((double)delay.total_ns * fraction);
    return delay;
}

static struct delay compute_delay_behind(const struct stall_span *span, const struct call *call)
{
    return scale_delay_to_span(span, compute_delay_within(call, span->start_ns, span->end_ns));
}

/*
 * An interpreter's libraries and packages schedule their own callbacks and I/O while they load. Of
 * the I/O that has no function, only data that was seen to arrive shows that a peer waited.
 */
static bool may_be_startup_work(const struct callback *delayed, struct delay delay)
{
    if (!frame_is_synthetic(delayed->frame))
        return delayed->frame->language && delayed->frame->category != FRAME_USER;
    if (delayed->source == SOURCE_READ || delayed->source == SOURCE_ACCEPT)
        return delay.is_bound;
    return delayed->queue == QUEUE_IO || delayed->queue == QUEUE_CLOSE;
}

static void attribute_delay(struct attribution *attribution, struct stall_span *span, uint32_t site,
                            struct delay delay)
{
    const struct callback *delayed = attribution->context->callbacks[site];
    bool is_flooding_callback = span->diagnosis.kind == FINDING_QUEUE_FLOOD &&
                                delayed->frame == span->diagnosis.callback_frame;
    if (!delay.count || is_flooding_callback ||
        (!span->finding && may_be_startup_work(delayed, delay)))
        return;
    if (!span->finding)
        report_span(attribution, span);
    finding_add_delay(span->finding, delayed, delay);
}

void attribution_add_delay_to_newest(struct attribution *attribution, int span_count, uint32_t site,
                                     struct delay delay)
{
    for (int i = 1; i <= span_count; i++) {
        struct stall_span *span = get_span(attribution, attribution->spans->len - i);
        attribute_delay(attribution, span, site, scale_delay_to_span(span, delay));
    }
}

static bool can_merge_spans(const struct stall_span *a, const struct stall_span *b)
{
    return a->finding && a->finding == b->finding &&
           a->diagnosis.callback_frame == b->diagnosis.callback_frame;
}

/* The wait of `call` must cover the whole block. */
static GArray *summarise_block(const struct attribution *attribution, guint first, guint end,
                               const struct call *call)
{
    GArray *summary = g_array_new(false, false, sizeof(struct summary_entry));
    g_autoptr(GHashTable) indexes = g_hash_table_new(nullptr, nullptr); /* plus 1, by finding */
    for (guint i = end; i-- > first;) {
        const struct stall_span *span = get_span(attribution, i);
        struct summary_entry entry = {i, compute_delay_behind(span, call)};
        guint index = GPOINTER_TO_UINT(g_hash_table_lookup(indexes, span->finding));
        struct summary_entry *existing =
            index ? &g_array_index(summary, struct summary_entry, index - 1) : nullptr;
        if (existing && can_merge_spans(span, get_span(attribution, existing->span_index))) {
            delay_merge(&existing->delay, entry.delay);
        } else {
            g_array_append_val(summary, entry);
            g_hash_table_insert(indexes, span->finding, GUINT_TO_POINTER(summary->len));
        }
    }
    return summary;
}

/* Attributes delay to the block or the single span before `end`. Returns the number of spans. */
static guint attribute_last_block(struct attribution *attribution, guint end,
                                  const struct call *call)
{
    struct stall_span *last = get_span(attribution, end - 1);
    guint length = end & -end;
    if (length < MIN_BLOCK_LENGTH ||
        get_span(attribution, end - length)->start_ns < call->enqueued_ns ||
        last->end_ns > call->started_ns) {
        attribute_delay(attribution, last, call->site, compute_delay_behind(last, call));
        return 1;
    }
    if (!last->summary)
        last->summary = summarise_block(attribution, end - length, end, call);
    for (guint i = 0; i < last->summary->len; i++) {
        struct summary_entry entry = g_array_index(last->summary, struct summary_entry, i);
        entry.delay.is_bound = call->wait_kind == WAIT_UPPER_BOUND;
        attribute_delay(attribution, get_span(attribution, entry.span_index), call->site,
                        entry.delay);
    }
    return length;
}

void attribution_divide_wait(struct attribution *attribution, const struct call *call)
{
    for (guint end = attribution->spans->len;
         end && get_span(attribution, end - 1)->end_ns > call->enqueued_ns;)
        end -= attribute_last_block(attribution, end, call);
}

/* Returns the stall that accounts for the largest part of the wait of `call`, or NULL. */
static const struct diagnosis *find_blocking_stall(const struct attribution *attribution,
                                                   const struct call *call)
{
    const struct diagnosis *blocking_stall = nullptr;
    uint64_t longest_ns = 0;
    for (guint i = attribution->spans->len;
         i-- > 0 && get_span(attribution, i)->end_ns > call->enqueued_ns;) {
        const struct stall_span *span = get_span(attribution, i);
        uint64_t delay_ns = MIN(compute_delay_within(call, span->start_ns, span->end_ns).worst_ns,
                                span->diagnosis.length_ns);
        if (delay_ns > longest_ns) {
            longest_ns = delay_ns;
            blocking_stall = &span->diagnosis;
        }
    }
    return blocking_stall;
}

void attribution_report_timeout_race(struct attribution *attribution,
                                     const struct timeout_race *race,
                                     const struct callback *fallback_callback)
{
    const struct loop_context *context = attribution->context;
    const struct callback *timer = context->callbacks[race->timer_site];
    struct call reply = {
        .enqueued_ns = race->ready_ns, .started_ns = race->closed_ns, .site = race->reply_site};
    uint64_t wait_ns = call_get_wait_ns(&reply);
    const struct diagnosis *blocking_stall = find_blocking_stall(attribution, &reply);
    struct diagnosis diagnosis = {
        FINDING_TIMEOUT_OVERTOOK_REPLY,
        timer,
        timer->frame,
        .cause_frame = blocking_stall && blocking_stall->cause_frame ? blocking_stall->cause_frame
                                                                     : timer->frame,
        .stack = blocking_stall ? blocking_stall->stack : 0,
        .length_ns = wait_ns,
        .phase = PHASE_TIMERS,
        .timeout_race = *race,
        .blocking_callback = blocking_stall      ? blocking_stall->callback_frame
                             : fallback_callback ? fallback_callback->frame
                                                 : nullptr,
    };
    struct finding *finding =
        loop_context_report_stall(context, &diagnosis, reply.enqueued_ns, reply.started_ns);
    finding_add_delay(finding, context->callbacks[reply.site], (struct delay){1, wait_ns, wait_ns});
    attribution_divide_wait(attribution, &reply);
}
