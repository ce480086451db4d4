#include "lint_input_problems.h"

#include "lint_message.h"

/* A flag that many files share is reported once, for the first of them. */
static void describe_unused_flags(const struct source_status *source, GHashTable *reported_warnings,
                                  const char *root, struct diagnostic_report *report)
{
    for (guint i = 0; i < source->flag_warnings->len; i++) {
        char *warning = source->flag_warnings->pdata[i];
        if (!g_hash_table_add(reported_warnings, warning))
            continue;
        struct located_message message =
            lint_create_message(root, (struct source_location){source->path}, g_strdup(warning));
        diagnostic_report_add(report, SEVERITY_WARNING, "unused-flag", message)->subject =
            g_strdup(warning);
    }
}

static void describe_parse_error(const struct source_status *source, const char *root,
                                 struct diagnostic_report *report)
{
    struct located_message message =
        lint_create_message(root, (struct source_location){source->path}, g_strdup(source->error));
    diagnostic_report_add(report, SEVERITY_INCONCLUSIVE, "parse-error", message)->subject =
        g_strdup(message.file);
}

static void describe_unused_comment(const struct suppression_comment *comment, const char *root,
                                    struct diagnostic_report *report)
{
    const char *text = *comment->reason
                           ? "this comment suppresses nothing; it belongs on or above a call"
                           : "this comment needs a reason, as in // loopscope-ignore: runs once";
    struct located_message message =
        lint_create_message(root, comment->comment_location, g_strdup(text));
    diagnostic_report_add(report, SEVERITY_WARNING, "unused", message)->subject =
        g_strdup("loopscope-ignore");
}

static void describe_unused_comments(const struct lint *lint, const char *root,
                                     struct diagnostic_report *report)
{
    GHashTable *comments = lint->graph->suppression_comments;
    g_autoptr(GList) locations =
        g_list_sort(g_hash_table_get_keys(comments), source_location_compare);
    for (const GList *link = locations; link; link = link->next) {
        const struct suppression_comment *comment = g_hash_table_lookup(comments, link->data);
        if (!g_hash_table_contains(lint->used_comments, comment))
            describe_unused_comment(comment, root, report);
    }
}

void lint_describe_input_problems(const struct lint *lint, const char *root,
                                  struct diagnostic_report *report)
{
    g_autoptr(GHashTable) reported_warnings = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < lint->graph->sources->len; i++) {
        const struct source_status *source = call_graph_get_source(lint->graph, i);
        describe_unused_flags(source, reported_warnings, root, report);
        if (source->error)
            describe_parse_error(source, root, report);
    }
    describe_unused_comments(lint, root, report);
}
