#include "lint_findings.h"

#include "analyzer/lint/lint_baseline.h"
#include "line_cache.h"
#include "lint_message.h"
#include "lint_rules.h"
#include "reports/format/format.h"

/* The middle of a longer call path is omitted. */
constexpr guint EDGES_SHOWN_AT_EACH_END = 6;

constexpr struct source_location NO_LOCATION = {};

struct lint_format_context {
    const struct lint *lint;
    const char *root;
    struct diagnostic_report *report;
    struct diagnostic *diagnostic; /* the one that receives notes */
    struct line_cache line_cache;
};

static G_GNUC_PRINTF(3, 4) void add_note(const struct lint_format_context *context,
                                         struct source_location location, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    diagnostic_add_note(context->diagnostic, lint_create_message(context->root, location, text));
}

static void add_edge_note(const struct lint_format_context *context,
                          const struct call_graph_edge *edge)
{
    const char *indirection = edge->library_function ?: edge->is_indirect ? "a pointer" : nullptr;
    add_note(context, edge->location, "%s %s %s%s%s", edge->from->function.name,
             edge->kind == EDGE_QUEUED ? "queues" : "calls", edge->to->function.name,
             indirection ? " through " : "", indirection ?: "");
}

static void add_path_notes(const struct lint_format_context *context, const struct call_path *path)
{
    const struct registration *registration = &path->callback->registration;
    add_note(context, registration->location, "%s is registered here, with %s",
             call_path_get_callback_name(path), registration->registrar);
    for (const struct path_edge *link = path->first; link->next; link = link->next) {
        guint edge_index = path->first->length - link->length;
        if (edge_index < EDGES_SHOWN_AT_EACH_END || link->next->length <= EDGES_SHOWN_AT_EACH_END)
            add_edge_note(context, link->edge);
        else if (edge_index == EDGES_SHOWN_AT_EACH_END)
            add_note(context, link->edge->location,
                     "intermediate calls are omitted; --json lists all %s",
                     format_count(path->first->length).text);
    }
}

static void add_measurement_note(const struct lint_format_context *context,
                                 const struct call_path *path)
{
    if (!path->measured.count)
        return;
    g_autofree char *repetitions = format_repetitions(path->measured.count);
    add_note(context, NO_LOCATION,
             "confirmed by the trace: %s stalled the loop here %s, for up to %s and %s in all",
             call_path_get_callback_name(path), repetitions,
             format_duration(path->measured.worst_ns).text,
             format_duration(path->measured.total_ns).text);
}

static void add_other_callbacks_note(const struct lint_format_context *context,
                                     const GPtrArray *paths)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint i = 1; i < paths->len; i++)
        g_ptr_array_add(names, (char *)call_path_get_callback_name(paths->pdata[i]));
    g_autofree char *list = lint_format_name_list(names);
    if (names->len)
        add_note(context, NO_LOCATION, "also reached from %s", list);
}

static struct diagnostic *add_diagnostic(const struct lint_format_context *context,
                                         const struct call_path *path)
{
    const struct lint_rule_text *rule = lint_rule_get_text(path->rule);
    g_auto(match_key_t) key = call_path_create_match_key(path);
    char *text =
        g_strdup_printf("callback %s reaches %s, which %s", call_path_get_callback_name(path),
                        path->last->library_function, rule->predicate);
    struct diagnostic *diagnostic = diagnostic_report_add(
        context->report, path->suppression_reason ? SEVERITY_ALLOWED : SEVERITY_ERROR, rule->id,
        lint_create_message(context->root, path->last->location, text));
    diagnostic->subject = g_strdup(key.category);
    diagnostic->fingerprint = match_key_compute_fingerprint(&key);
    diagnostic->justification = g_strdup(path->suppression_reason);
    return diagnostic;
}

/* All of `paths` end in the same call. Either all of them are suppressed, or none is. */
static void describe_call(struct lint_format_context *context, const GPtrArray *paths)
{
    const struct call_path *path = paths->pdata[0];
    context->diagnostic = add_diagnostic(context, path);
    if (path->suppression_reason) {
        add_note(context, NO_LOCATION, "allowed: %s", path->suppression_reason);
    } else {
        context->diagnostic->source_line =
            line_cache_read(&context->line_cache, path->last->location);
        add_path_notes(context, path);
    }
    add_other_callbacks_note(context, paths);
    for (guint i = 0; i < paths->len; i++)
        add_measurement_note(context, paths->pdata[i]);
    if (!path->suppression_reason)
        add_note(context, NO_LOCATION, "try: %s",
                 context->lint->graph->language->advice[path->rule]);
}

static bool is_last_path_to_call(const struct lint *lint, guint index)
{
    return index + 1 == lint->paths->len ||
           call_path_compare_ends(lint_get_path(lint, index)->last,
                                  lint_get_path(lint, index + 1)->last) != 0;
}

static void describe_paths(struct lint_format_context *context, bool is_suppressed)
{
    g_autoptr(GPtrArray) group = g_ptr_array_new();
    for (guint i = 0; i < context->lint->paths->len; i++) {
        struct call_path *path = lint_get_path(context->lint, i);
        if ((path->suppression_reason != nullptr) == is_suppressed)
            g_ptr_array_add(group, path);
        if (group->len && is_last_path_to_call(context->lint, i)) {
            describe_call(context, group);
            g_ptr_array_set_size(group, 0);
        }
    }
}

void lint_describe_findings(const struct lint *lint, const char *root,
                            struct diagnostic_report *report)
{
    struct lint_format_context context = {lint, root, report};
    describe_paths(&context, true);
    describe_paths(&context, false);
    line_cache_clear(&context.line_cache);
}
