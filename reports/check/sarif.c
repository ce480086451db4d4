/* SARIF 2.1.0. SEVERITY_INCONCLUSIVE describes the run, not the code, so it is a notification. */
#include "diagnostic_report.h"
#include "reports/format/json_stream.h"
#include "reports/format/json_values.h"
#include "reports/format/text_output.h"

/* Viewers read square brackets in a message as a link, and braces as placeholders. */
static json_t *serialize_message(const char *text)
{
    g_autofree char *printable = escape_control_characters(text);
    GString *escaped = g_string_new(printable);
    if (strstr(printable, "](")) {
        g_string_replace(escaped, "\\", "\\\\", 0);
        g_string_replace(escaped, "[", "\\[", 0);
        g_string_replace(escaped, "]", "\\]", 0);
    }
    g_string_replace(escaped, "{", "{{", 0);
    g_string_replace(escaped, "}", "}}", 0);
    return json_pack("{s:o}", "text", json_steal_text(g_string_free(escaped, false)));
}

static json_t *serialize_file(const char *path)
{
    g_autofree char *escaped = g_uri_escape_string(path, "/", false);
    if (g_path_is_absolute(path))
        return json_pack("{s:s+}", "uri", "file://", escaped);
    return json_pack("{s:s, s:s}", "uri", escaped, "uriBaseId", "%SRCROOT%");
}

/* Code scanning rejects a result that has no file, so the default is the repository root. */
static json_t *serialize_location(const struct located_message *message)
{
    json_t *region =
        message->line
            ? json_pack("{s:o, s:o*}", "startLine", json_from_uint64(message->line), "startColumn",
                        message->column ? json_from_uint64(message->column) : nullptr)
            : nullptr;
    return json_pack("{s:{s:o, s:o*}}", "physicalLocation", "artifactLocation",
                     serialize_file(message->file ?: "."), "region", region);
}

static void add_notes(json_t *result, const struct diagnostic *diagnostic)
{
    g_autoptr(GString) message = g_string_new(diagnostic->message.text);
    json_t *related = json_array();
    for (guint i = 0; i < diagnostic->notes->len; i++) {
        const struct located_message *note =
            &g_array_index(diagnostic->notes, struct located_message, i);
        g_string_append_printf(message, "; %s", note->text);
        if (!note->file)
            continue;
        json_t *location = serialize_location(note);
        json_object_update_new(location, json_pack("{s:i, s:o}", "id", i + 1, "message",
                                                   serialize_message(note->text)));
        json_array_append_new(related, location);
    }
    json_object_set_new(result, "message", serialize_message(message->str));
    json_object_set_new(result, "relatedLocations", related);
}

static json_t *serialize_result(const struct diagnostic *diagnostic)
{
    json_t *result =
        json_pack("{s:s, s:s, s:[o], s:[]}", "ruleId", diagnostic->rule, "level",
                  diagnostic->severity == SEVERITY_ERROR ? "error" : "note", "locations",
                  serialize_location(&diagnostic->message), "suppressions");
    add_notes(result, diagnostic);
    if (diagnostic->fingerprint)
        json_object_set_new(result, "partialFingerprints",
                            json_pack("{s:s}", "loopscope/v1", diagnostic->fingerprint));
    if (diagnostic->justification)
        json_array_append_new(
            json_object_get(result, "suppressions"),
            json_pack("{s:s, s:o}", "kind", "external", "justification",
                      json_steal_text(escape_control_characters(diagnostic->justification))));
    return result;
}

static json_t *serialize_notification(const char *level, const struct located_message *message)
{
    return json_pack("{s:s, s:o, s:o*}", "level", level, "message",
                     serialize_message(message->text), "locations",
                     message->file ? json_pack("[o]", serialize_location(message)) : nullptr);
}

static json_t *serialize_invocation(const struct diagnostic_report *report)
{
    json_t *notifications = json_array();
    for (guint i = 0; i < report->diagnostics->len; i++) {
        const struct diagnostic *diagnostic = report->diagnostics->pdata[i];
        if (diagnostic->severity == SEVERITY_INCONCLUSIVE ||
            diagnostic->severity == SEVERITY_WARNING)
            json_array_append_new(
                notifications,
                serialize_notification(diagnostic->severity == SEVERITY_INCONCLUSIVE ? "error"
                                                                                     : "warning",
                                       &diagnostic->message));
    }
    for (guint i = 0; i < report->caveats->len; i++)
        json_array_append_new(
            notifications, serialize_notification("note", &(struct located_message){
                                                              .text = report->caveats->pdata[i]}));
    return json_pack("{s:b, s:o}", "executionSuccessful",
                     diagnostic_report_count(report, SEVERITY_INCONCLUSIVE) == 0,
                     "toolExecutionNotifications", notifications);
}

static json_t *serialize_driver(const struct diagnostic_report *report)
{
    json_t *rules = json_array();
    for (guint i = 0; i < report->rules->len; i++) {
        const struct diagnostic_rule *rule =
            &g_array_index(report->rules, struct diagnostic_rule, i);
        json_array_append_new(rules, json_pack("{s:s, s:o}", "id", rule->name, "shortDescription",
                                               serialize_message(rule->description)));
    }
    return json_pack("{s:s, s:s, s:s, s:o}", "name", "loopscope", "fullName", report->tool,
                     "version", LOOPSCOPE_VERSION, "rules", rules);
}

void diagnostic_report_print_sarif(FILE *out, const struct diagnostic_report *report)
{
    json_t *results = json_array();
    for (guint i = 0; i < report->diagnostics->len; i++) {
        const struct diagnostic *diagnostic = report->diagnostics->pdata[i];
        if (diagnostic->severity == SEVERITY_ERROR || diagnostic->severity == SEVERITY_ALLOWED)
            json_array_append_new(results, serialize_result(diagnostic));
    }
    json_auto_t *log =
        json_pack("{s:s, s:s, s:[{s:{s:o}, s:[o], s:o}]}", "$schema",
                  "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/"
                  "sarif-schema-2.1.0.json",
                  "version", "2.1.0", "runs", "tool", "driver", serialize_driver(report),
                  "invocations", serialize_invocation(report), "results", results);
    json_print(out, log);
}
