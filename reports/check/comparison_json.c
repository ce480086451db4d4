#include "comparison_report.h"
#include "reports/format/format.h"
#include "reports/json/json_report.h"

static const char *const change_names[] = {CHANGE_NAMES};

static json_t *serialize_finding_change(const struct comparison *comparison,
                                        const struct finding_change *change)
{
    return json_pack(
        "{s:s, s:o?, s:o?}", "change", change_names[change->kind], "old",
        change->old ? json_serialize_finding(comparison->old->trace, change->old) : nullptr, "new",
        change->new ? json_serialize_finding(comparison->new->trace, change->new) : nullptr);
}

static json_t *serialize_callback_change(const struct callback_change *change)
{
    return json_pack("{s:s, s:s, s:s, s:o?, s:o?}", "name",
                     (change->new ?: change->old)->frame->function, "wait",
                     change_names[change->wait], "run", change_names[change->run], "old",
                     change->old ? json_serialize_callback(change->old) : nullptr, "new",
                     change->new ? json_serialize_callback(change->new) : nullptr);
}

static json_t *serialize_call(const struct nth_call *call)
{
    return json_pack("{s:s, s:s, s:i}", "name", call->frame->function, "queue",
                     get_queue_name(call->queue), "call", call->ordinal);
}

static json_t *serialize_order_change(const struct order_change *change)
{
    return json_pack("{s:o, s:o}", "first", serialize_call(&change->first), "second",
                     serialize_call(&change->second));
}

void comparison_print_json(FILE *out, const struct comparison *comparison)
{
    const struct finding_change *findings = (const void *)comparison->findings->data;
    const struct callback_change *callbacks = (const void *)comparison->callbacks->data;
    const struct order_change *order = (const void *)comparison->order->data;
    struct json_stream stream = json_stream_begin(out);
    json_stream_add(&stream, "schema", json_integer(JSON_SCHEMA_VERSION));
    json_stream_begin_list(&stream, "findings");
    for (guint i = 0; i < comparison->findings->len; i++)
        json_stream_append(&stream, serialize_finding_change(comparison, &findings[i]));
    json_stream_begin_list(&stream, "callbacks");
    for (guint i = 0; i < comparison->callbacks->len; i++)
        json_stream_append(&stream, serialize_callback_change(&callbacks[i]));
    json_stream_begin_list(&stream, "order");
    for (guint i = 0; i < comparison->order->len; i++)
        json_stream_append(&stream, serialize_order_change(&order[i]));
    json_stream_end(&stream);
}
