#include "prediction_format.h"
#include "prediction_report.h"
#include "reports/format/format.h"
#include "reports/format/json_stream.h"
#include "reports/format/json_values.h"
#include "reports/format/rule_format.h"

static json_t *add_location(json_t *object, const struct source_site *site)
{
    json_object_set_new(object, "file", site ? json_from_text(site->file) : json_null());
    json_object_set_new(object, "line", site ? json_integer(site->line) : json_null());
    return object;
}

static void add_step(json_t *root, const struct predicted_call *call)
{
    struct rule_description description = get_dispatch_description(call->reason);
    json_t *step = json_pack("{s:s, s:o?, s:s, s:o, s:s, s:s}", "name", call->name, "argument",
                             json_from_text(call->text), "queue", get_queue_name(call->queue),
                             "started_ns", json_from_uint64(call->started_ns), "rule",
                             description.rule, "reason", description.text);
    json_array_append_new(json_object_get(root, "order"), json_string(call->name));
    json_array_append_new(json_object_get(root, "steps"), add_location(step, call->site));
}

static void add_race(json_t *root, const struct race *race)
{
    g_autofree char *condition = prediction_format_race_condition(race);
    json_array_append_new(json_object_get(root, "races"),
                          json_pack("[s, s]", race->first.name, race->second.name));
    json_array_append_new(
        json_object_get(root, "flips"),
        add_location(json_pack("{s:o}", "if", json_from_text(condition)), race->choice_point.site));
}

static void add_undecided_reason(json_t *root, const struct undecided_reason *reason)
{
    json_t *object =
        json_pack("{s:s, s:o}", "kind", prediction_get_undecided_name(reason->kind), "message",
                  json_steal_text(prediction_format_undecided_reason(reason)));
    json_array_append_new(json_object_get(root, "undecided"), add_location(object, reason->site));
}

void prediction_print_json(FILE *out, const struct prediction *prediction)
{
    json_auto_t *root =
        json_pack("{s:i, s:b, s:[], s:[], s:[], s:[], s:[], s:[]}", "schema", JSON_SCHEMA_VERSION,
                  "certain", prediction_is_certain(prediction), "order", "races", "flips",
                  "undecided", "other_callbacks", "steps");
    for (guint i = 0; i < prediction->run->calls->len; i++)
        if (run_get_call(prediction->run, i)->queue != QUEUE_MAIN)
            add_step(root, run_get_call(prediction->run, i));
    for (guint i = 0; i < prediction->races->len; i++)
        add_race(root, &g_array_index(prediction->races, struct race, i));
    for (guint i = 0; i < prediction->undecided_reasons->len; i++)
        add_undecided_reason(
            root, &g_array_index(prediction->undecided_reasons, struct undecided_reason, i));
    for (guint i = 0; i < prediction->other_callback_names->len; i++)
        json_array_append_new(json_object_get(root, "other_callbacks"),
                              json_string(prediction->other_callback_names->pdata[i]));
    json_print(out, root);
}
