#include "diagnose.h"

#include "analyzer/model/frame_patterns.h"
#include "analyzer/model/percent.h"
#include "diagnose_code.h"
#include "line_times.h"

enum {
    MIN_YOUNG_GC_PERCENT = 50, /* of the code's time, for young collections to count as GC */
};

/* The indexes of the diagnoses, until merge_minor_causes() compacts them. */
enum cause {
    CAUSE_CODE,
    CAUSE_GC,
    CAUSE_CONTENTION,
};

static uint64_t get_total_ns(struct time_breakdown breakdown)
{
    return breakdown.cpu_ns + breakdown.asleep_ns + breakdown.runnable_ns;
}

static struct time_breakdown compute_breakdown(const struct busy_interval *interval)
{
    const uint64_t *off_cpu_ns = interval->profile->off_cpu_ns;
    struct time_breakdown breakdown = {0, off_cpu_ns[OFF_CPU_ASLEEP] + off_cpu_ns[OFF_CPU_LOCKED],
                                       off_cpu_ns[OFF_CPU_RUNNABLE] + off_cpu_ns[OFF_CPU_THROTTLED],
                                       off_cpu_ns[OFF_CPU_THROTTLED]};
    breakdown.cpu_ns =
        interval->length_ns -
        MIN(get_total_ns(breakdown) + off_cpu_ns[OFF_CPU_STOPPED], interval->length_ns);
    return breakdown;
}

static bool is_collecting(const struct trace *trace, uint32_t stack, bool includes_young)
{
    return stack_has_role(trace, stack, FRAME_ROLE_FULL_GC) ||
           (includes_young && stack_has_role(trace, stack, FRAME_ROLE_YOUNG_GC));
}

static uint64_t sum_gc_time(const struct diagnosis_context *context)
{
    const struct line_time *elements = (const struct line_time *)context->line_times->data;
    uint64_t gc_ns = 0;
    for (guint i = 0; i < context->line_times->len; i++)
        if (is_collecting(context->trace, elements[i].stack, true))
            gc_ns += elements[i].duration_ns;
    return gc_ns;
}

static uint64_t *get_state_total(struct diagnosis *diagnosis, const struct line_time *line_time)
{
    return line_time->reason ? &diagnosis->breakdown.asleep_ns : &diagnosis->breakdown.cpu_ns;
}

/*
 * Moves the GC's time from `code` to `gc`. Young-generation collections are a cost of allocation,
 * so they stay in `code` unless the GC takes MIN_YOUNG_GC_PERCENT of the time.
 */
static void separate_gc_time(const struct diagnosis_context *context, struct diagnosis *code,
                             struct diagnosis *gc)
{
    struct line_time *elements = (struct line_time *)context->line_times->data;
    bool includes_young = sum_gc_time(context) >=
                          scale_by_percent(get_total_ns(code->breakdown), MIN_YOUNG_GC_PERCENT);
    uint64_t largest_ns = 0;
    guint kept_count = 0;
    for (guint i = 0; i < context->line_times->len; i++) {
        if (!is_collecting(context->trace, elements[i].stack, includes_young)) {
            elements[kept_count++] = elements[i];
            continue;
        }
        *get_state_total(gc, &elements[i]) += elements[i].duration_ns;
        *get_state_total(code, &elements[i]) -= elements[i].duration_ns;
        gc->stack = elements[i].duration_ns > largest_ns ? elements[i].stack : gc->stack;
        largest_ns = MAX(largest_ns, elements[i].duration_ns);
    }
    g_array_set_size(context->line_times, kept_count);
}

/* Merges each cause below `threshold_ns` into the largest. Returns the number that remain. */
static int merge_minor_causes(struct diagnosis *causes, uint64_t threshold_ns)
{
    struct diagnosis *largest = causes;
    int count = 0;
    for (struct diagnosis *cause = causes; cause < causes + MAX_CAUSES; cause++)
        largest =
            get_total_ns(cause->breakdown) > get_total_ns(largest->breakdown) ? cause : largest;
    for (struct diagnosis *cause = causes; cause < causes + MAX_CAUSES; cause++) {
        if (cause != largest && get_total_ns(cause->breakdown) < threshold_ns) {
            time_breakdown_add(&largest->breakdown, cause->breakdown);
            cause->breakdown = (struct time_breakdown){};
        }
    }
    for (struct diagnosis *cause = causes; cause < causes + MAX_CAUSES; cause++) {
        cause->length_ns = get_total_ns(cause->breakdown);
        if (cause->length_ns >= threshold_ns)
            causes[count++] = *cause;
    }
    return count;
}

int diagnose_interval(const struct trace *trace, const struct trace_loop *loop,
                      const struct busy_interval *interval, uint64_t threshold_ns,
                      struct diagnosis diagnoses[MAX_CAUSES])
{
    struct time_breakdown breakdown = compute_breakdown(interval);
    if (get_total_ns(breakdown) < threshold_ns)
        return 0;
    g_autoptr(GArray) line_times = line_times_compute(trace, interval->profile, breakdown.cpu_ns);
    struct diagnosis_context context = {trace, find_loop_profile(loop->kind), interval, line_times};
    for (int i = 0; i < MAX_CAUSES; i++)
        diagnoses[i] = (struct diagnosis){FINDING_BLOCKING_CPU, .phase = interval->phase,
                                          .is_ongoing = interval->is_ongoing};
    diagnoses[CAUSE_CODE].breakdown =
        (struct time_breakdown){breakdown.cpu_ns, breakdown.asleep_ns};
    diagnoses[CAUSE_GC].kind = FINDING_GC;
    diagnoses[CAUSE_GC].gc_name = context.loop_profile->gc_name;
    diagnoses[CAUSE_CONTENTION].kind = FINDING_CPU_STARVED;
    diagnoses[CAUSE_CONTENTION].breakdown =
        (struct time_breakdown){0, 0, breakdown.runnable_ns, breakdown.throttled_ns};
    if (context.loop_profile->gc_name)
        separate_gc_time(&context, &diagnoses[CAUSE_CODE], &diagnoses[CAUSE_GC]);
    int count = merge_minor_causes(diagnoses, threshold_ns);
    if (diagnoses[0].kind == FINDING_BLOCKING_CPU)
        diagnose_code(&context, &diagnoses[0]);
    return count;
}
