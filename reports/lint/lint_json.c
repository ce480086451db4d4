#include "lint_json.h"

#include "analyzer/check/source_root.h"
#include "lint_rules.h"
#include "reports/format/json_stream.h"
#include "reports/format/json_values.h"

static json_t *create_registration_json(const struct registration *registration, const char *root)
{
    struct source_location location = registration->location;
    return json_pack("{s:o, s:o, s:o}", "function", json_from_text(registration->registrar), "file",
                     json_steal_text(source_root_shorten(root, location.file)), "line",
                     json_from_uint64(location.line));
}

static json_t *create_function_names_json(const struct call_path *call_path)
{
    json_t *path = json_array();
    for (const struct path_edge *path_edge = call_path->first; path_edge;
         path_edge = path_edge->next)
        json_array_append_new(path, json_from_text(path_edge->edge->from->function.name));
    return path;
}

static json_t *create_measurements_json(const struct call_path *call_path)
{
    if (!call_path->measured.count)
        return nullptr;
    return json_pack("{s:o, s:o, s:o}", "count", json_from_uint64(call_path->measured.count),
                     "worst_ns", json_from_uint64(call_path->measured.worst_ns), "total_ns",
                     json_from_uint64(call_path->measured.total_ns));
}

static json_t *create_finding_json(const struct lint *lint, const struct call_path *call_path,
                                   const char *root)
{
    struct source_location location = call_path->last->location;
    return json_pack(
        "{s:s, s:o, s:o, s:o, s:o, s:o, s:o, s:o*, s:o*, s:o*}", "rule",
        lint_rule_get_text(call_path->rule)->id, "callback",
        json_from_text(call_path_get_callback_name(call_path)), "call",
        json_from_text(call_path->last->library_function), "file",
        json_steal_text(source_root_shorten(root, location.file)), "line",
        json_from_uint64(location.line), "path", create_function_names_json(call_path),
        "registered", create_registration_json(&call_path->callback->registration, root),
        "confirmed", lint->has_trace ? json_boolean(call_path->measured.count) : nullptr,
        "measured", create_measurements_json(call_path), "reason",
        json_from_text(call_path->suppression_reason));
}

static json_t *list_source_errors(const struct call_graph *graph, const char *root)
{
    json_t *errors = json_array();
    for (guint i = 0; i < graph->sources->len; i++) {
        const struct source_status *source = call_graph_get_source(graph, i);
        if (source->error)
            json_array_append_new(
                errors, json_pack("{s:o, s:o}", "file",
                                  json_steal_text(source_root_shorten(root, source->path)),
                                  "message", json_from_text(source->error)));
    }
    return errors;
}

void lint_print_json(FILE *out, const struct lint *lint, const char *root)
{
    json_auto_t *report =
        json_pack("{s:i, s:o, s:o, s:[], s:[], s:o}", "schema", JSON_SCHEMA_VERSION, "files",
                  json_from_uint64(call_graph_count_analysed_sources(lint->graph)), "callbacks",
                  json_from_uint64(call_graph_count_callbacks(lint->graph)), "findings", "allowed",
                  "errors", list_source_errors(lint->graph, root));
    for (guint i = 0; i < lint->paths->len; i++) {
        const struct call_path *call_path = lint_get_path(lint, i);
        json_array_append_new(
            json_object_get(report, call_path->suppression_reason ? "allowed" : "findings"),
            create_finding_json(lint, call_path, root));
    }
    json_print(out, report);
}
