#include "budget_result_format.h"

#include "analyzer/check/source_root.h"
#include "analyzer/model/finding_stack.h"
#include "analyzer/model/suggest_names.h"
#include "reports/format/finding_format.h"

enum {
    MAX_DELAYED_CALLBACKS = 5,
    MAX_CALLERS = 5,
};

/* The rule-specific parts of the diagnostic for a budget_result. */
struct violation {
    const struct frame *frame; /* the location; may be NULL */
    char *subject;
    char *text;
};

struct located_message create_config_message(const struct budgets *budgets, uint32_t line,
                                             char *text)
{
    return (struct located_message){
        line ? source_root_make_relative(budgets->root, budgets->config_path) : nullptr, line,
        text};
}

static struct located_message create_frame_message(const struct budget_evaluation *evaluation,
                                                   const struct frame *frame, char *text)
{
    const char *path = frame ? frame->file ?: frame->module : nullptr;
    return (struct located_message){
        path ? source_root_make_relative(evaluation->budgets->root, path) : nullptr,
        frame && frame->file ? frame->line : 0, text,
        frame && frame->is_on_long_line ? frame->column : 0};
}

static const char *get_cause_name(const struct finding *finding)
{
    return finding->worst.cause_frame ? frame_get_label(finding->worst.cause_frame)
                                      : "code outside any known callback";
}

static struct violation describe_block(const struct budget_evaluation *evaluation,
                                       const struct budget_result *result)
{
    const struct finding *finding = result->finding;
    bool is_multi_call = finding_kind_is_multi_call(finding->worst.kind);
    return (struct violation){
        finding->worst.cause_frame, g_strdup(get_cause_name(finding)),
        g_strdup_printf("%s%s blocked the loop for %s%s, over the budget of %s",
                        is_multi_call ? "a run of calls from " : "", get_cause_name(finding),
                        finding->worst.is_ongoing ? "at least " : "",
                        format_duration(result->value_ns).text,
                        format_duration(result->limit_ns).text)};
}

static struct violation describe_forbidden_kind(const struct budget_evaluation *evaluation,
                                                const struct budget_result *result)
{
    const struct finding *finding = result->finding;
    const char *kind = get_finding_kind_name(finding->worst.kind);
    return (struct violation){
        finding->worst.cause_frame, g_strdup_printf("%s in %s", kind, get_cause_name(finding)),
        g_strdup_printf("%s in %s lasted %s, and that kind is forbidden", kind,
                        get_cause_name(finding), format_duration(result->value_ns).text)};
}

static struct violation describe_wait(const struct budget_evaluation *evaluation,
                                      const struct budget_result *result)
{
    const struct callback *callback = result->callback;
    g_autofree char *subject =
        result->is_queue_aggregate
            ? g_strdup_printf("the %s queue", get_queue_name(callback->queue))
            : format_callback(callback);
    g_autofree char *percentile =
        result->percent < 100 ? g_strdup_printf(" at p%u", result->percent) : g_strdup("");
    bool is_bound = result->status == BUDGET_STATUS_UNDECIDED;
    return (struct violation){
        callback->frame, g_strconcat(subject, percentile, nullptr),
        g_strdup_printf(is_bound ? "%s may have waited %s%s, over the budget of %s, but the trace "
                                   "has only that upper bound"
                                 : "%s waited %s%s, over the budget of %s",
                        subject, format_duration(result->value_ns).text, percentile,
                        format_duration(result->limit_ns).text)};
}

static char *format_missing_callback(const struct analysis *analysis, const char *name)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint i = 0; i < analysis->callbacks->len; i++) {
        const struct callback *callback = analysis->callbacks->pdata[i];
        if (callback->times.run.count)
            g_ptr_array_add(names, callback->frame->function);
    }
    g_autofree char *suggestions = suggest_names(name, names);
    return g_strdup_printf("%s never ran%s%s%s", name, *suggestions ? " (nearest: " : "",
                           suggestions, *suggestions ? ")" : "");
}

static char *format_order_violation(const struct analysis *analysis,
                                    const struct budget_result *result)
{
    const struct order_result *observed = &result->order_result;
    const struct order_budget *rule = result->order;
    if (!observed->second || !observed->first)
        return format_missing_callback(analysis, observed->second ? rule->first : rule->second);
    if (result->status == BUDGET_STATUS_UNDECIDED)
        return g_strdup("lost events leave that open");
    if (observed->violation_ordinal == 1)
        return g_strdup_printf("%s started %s before it", rule->second,
                               format_duration(observed->early_by_ns).text);
    return g_strdup_printf("call %s of %s started %s before call %s of %s",
                           format_count(observed->violation_ordinal).text, rule->second,
                           format_duration(observed->early_by_ns).text,
                           format_count(observed->violation_ordinal).text, rule->first);
}

static struct violation describe_order(const struct budget_evaluation *evaluation,
                                       const struct budget_result *result)
{
    const struct order_budget *rule = result->order;
    g_autofree char *reason = format_order_violation(evaluation->analysis, result);
    return (struct violation){
        result->order_result.second, g_strdup_printf("%s before %s", rule->first, rule->second),
        g_strdup_printf("%s must start before %s, but %s", rule->first, rule->second, reason)};
}

static void add_note(struct diagnostic *diagnostic, const struct budget_evaluation *evaluation,
                     const struct frame *frame, char *text)
{
    diagnostic_add_note(
        diagnostic, create_frame_message(evaluation, frame && frame->file ? frame : nullptr, text));
}

static void add_caller_notes(struct diagnostic *diagnostic,
                             const struct budget_evaluation *evaluation,
                             const struct finding *finding)
{
    g_autoptr(GPtrArray) frames = finding_get_user_stack(evaluation->analysis->trace, finding);
    for (guint i = 1; i < frames->len; i++) {
        const struct frame *frame = frames->pdata[i];
        if ((i < MAX_CALLERS && frame != frames->pdata[i - 1]) || i + 1 == frames->len)
            add_note(diagnostic, evaluation, frame,
                     g_strconcat("called from ", frame_get_label(frame), nullptr));
    }
}

static void add_finding_notes(struct diagnostic *diagnostic,
                              const struct budget_evaluation *evaluation,
                              const struct finding *finding)
{
    g_autofree char *summary = format_finding_summary(finding);
    g_autofree char *repetitions = format_repetitions(finding->count);
    add_note(diagnostic, evaluation, nullptr,
             g_strdup_printf("%s: %s; seen %s", get_finding_kind_name(finding->worst.kind), summary,
                             repetitions));
    add_caller_notes(diagnostic, evaluation, finding);
    for (guint i = 0; i < MIN(finding->delayed_callbacks->len, MAX_DELAYED_CALLBACKS); i++) {
        const struct delayed_callback *delayed = finding->delayed_callbacks->pdata[i];
        g_autofree char *description = format_delayed_callback(delayed);
        add_note(diagnostic, evaluation, delayed->callback->frame,
                 g_strconcat("delayed ", description, nullptr));
    }
    if (finding->delayed_callbacks->len > MAX_DELAYED_CALLBACKS)
        add_note(diagnostic, evaluation, nullptr,
                 g_strdup_printf("delayed %u more callbacks",
                                 finding->delayed_callbacks->len - MAX_DELAYED_CALLBACKS));
    char *advice = g_strconcat("try: ", get_finding_advice(finding), nullptr);
    advice[strlen(advice) - 1] = '\0'; /* remove the final period */
    add_note(diagnostic, evaluation, nullptr, advice);
}

static void add_wait_notes(struct diagnostic *diagnostic,
                           const struct budget_evaluation *evaluation,
                           const struct budget_result *result)
{
    const struct callback *callback = result->callback;
    if (result->percent < 100)
        add_note(diagnostic, evaluation, nullptr,
                 g_strdup_printf("of %s calls, %s waited longest: %s",
                                 format_count(result->call_count).text,
                                 frame_get_label(callback->frame),
                                 format_duration(callback->times.wait.max_ns).text));
    if (result->finding)
        add_note(diagnostic, evaluation, result->finding->worst.cause_frame,
                 g_strdup_printf("behind %s, which blocked the loop for %s",
                                 get_cause_name(result->finding),
                                 format_duration(result->finding->worst.length_ns).text));
}

static void add_notes(struct diagnostic *diagnostic, const struct budget_evaluation *evaluation,
                      const struct budget_result *result)
{
    uint32_t line = result->order ? result->order->line : result->scope->line;
    if (result->rule == BUDGET_MAX_WAIT)
        add_wait_notes(diagnostic, evaluation, result);
    else if (result->finding)
        add_finding_notes(diagnostic, evaluation, result->finding);
    else if (result->order && result->order_result.first && result->order_result.second)
        add_note(diagnostic, evaluation, result->order_result.first,
                 g_strdup_printf("'loopscope explain TRACE %s %s' says why", result->order->second,
                                 result->order->first));
    if (line)
        diagnostic_add_note(diagnostic, create_config_message(evaluation->budgets, line,
                                                              g_strdup("the rule is set here")));
}

/* Relates `result` to the baseline or an exemption. Returns NULL if neither applies. */
static char *format_budget_status(const struct budget_evaluation *evaluation,
                                  const struct budget_result *result)
{
    if (result->status == BUDGET_STATUS_EXEMPT)
        return g_strconcat("exempt: ", result->scope->exemption, nullptr);
    if (!result->baseline_ns)
        return g_strdup(evaluation->has_baseline && result->status == BUDGET_STATUS_FAILS
                            ? "not in the baseline"
                            : nullptr);
    if (result->order)
        return g_strdup("as in the baseline");
    return g_strdup_printf("%s %s in the baseline",
                           result->status == BUDGET_STATUS_KNOWN ? "known, at" : "up from",
                           format_duration(result->baseline_ns).text);
}

/* If any budget failed, an undecided result cannot change the verdict, so it is a warning. */
static enum severity get_severity(const struct budget_evaluation *evaluation,
                                  const struct budget_result *result)
{
    if (result->status == BUDGET_STATUS_UNDECIDED)
        return budget_results_get(evaluation->results, 0)->status == BUDGET_STATUS_FAILS
                   ? SEVERITY_WARNING
                   : SEVERITY_INCONCLUSIVE;
    return result->status == BUDGET_STATUS_FAILS ? SEVERITY_ERROR : SEVERITY_ALLOWED;
}

void report_budget_result(const struct budget_evaluation *evaluation,
                          const struct budget_result *result, struct diagnostic_report *report)
{
    static const char *const rule_names[] = {BUDGET_NAMES};
    static struct violation (*const describers[])(const struct budget_evaluation *,
                                                  const struct budget_result *) = {
        [BUDGET_MAX_BLOCK] = describe_block,
        [BUDGET_MAX_WAIT] = describe_wait,
        [BUDGET_FORBID] = describe_forbidden_kind,
        [BUDGET_ORDER] = describe_order,
    };
    struct violation violation = describers[result->rule](evaluation, result);
    g_autofree char *text = violation.text;
    g_autofree char *status = format_budget_status(evaluation, result);
    struct diagnostic *diagnostic = diagnostic_report_add(
        report, get_severity(evaluation, result), rule_names[result->rule],
        create_frame_message(evaluation, violation.frame, g_strjoin("; ", text, status, nullptr)));
    diagnostic->subject = violation.subject;
    diagnostic->fingerprint = match_key_compute_fingerprint(&result->match_key);
    if (diagnostic->severity == SEVERITY_ALLOWED) {
        diagnostic->justification = g_steal_pointer(&status);
        return;
    }
    diagnostic->source_line = violation.frame ? g_strdup(violation.frame->text) : nullptr;
    add_notes(diagnostic, evaluation, result);
}
