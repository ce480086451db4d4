#include "api_conditions.h"

#include <netdb.h>

GPtrArray *api_conditions_list_descriptors(struct call_context *context,
                                           const struct flow_node *argument)
{
    GPtrArray *objects = call_context_list_objects(context, argument);
    for (guint i = objects->len; i-- > 0;) {
        const struct abstract_object *object = objects->pdata[i];
        if (object->function || object->field_nodes)
            g_ptr_array_remove_index_fast(objects, i);
    }
    if (abstract_value_is_zero(call_context_evaluate(context, argument)))
        g_ptr_array_add(objects, context->program->standard_input);
    return objects;
}

static bool is_descriptor_blocking(struct call_context *context, const struct flow_node *argument,
                                   enum argument_test test)
{
    g_autoptr(GPtrArray) descriptors = api_conditions_list_descriptors(context, argument);
    for (guint i = 0; i < descriptors->len; i++) {
        const struct abstract_object *descriptor = descriptors->pdata[i];
        if (!descriptor->is_made_nonblocking &&
            (test == IF_WRITES_BLOCK ? descriptor->blocks_writes : descriptor->blocks_reads))
            return true;
    }
    return test == UNLESS_NONBLOCKING && !descriptors->len;
}

static uint64_t get_field_bits(struct call_context *context, const struct flow_node *base,
                               const char *const *names)
{
    uint64_t bits = 0;
    for (; *names; names++) {
        const struct field *field = g_hash_table_lookup(context->program->fields, *names);
        bits |= field ? call_context_evaluate_field(context, base, field).bits : 0;
    }
    return bits;
}

static bool is_condition_met(struct call_context *context, const struct call_site *call,
                             const struct condition *condition)
{
    static const char *const timeout_fields[] = {"timeval.tv_sec", "timeval.tv_usec",
                                                 "timespec.tv_sec", "timespec.tv_nsec", nullptr};
    static const char *const hint_fields[] = {"addrinfo.ai_flags", nullptr};
    const struct flow_node *argument =
        call_site_get_argument(call, condition->argument_position)->value;
    struct abstract_value value = call_context_evaluate(context, argument);
    switch (condition->test) {
    case TEST_NONE:
        return true;
    case IF_ZERO:
    case UNLESS_ZERO:
        return abstract_value_is_zero(value) == (condition->test == IF_ZERO);
    case IF_FLAG:
    case UNLESS_FLAG:
        return ((value.bits & condition->flag) == condition->flag) == (condition->test == IF_FLAG);
    case UNLESS_NUMERIC_HOST:
        return abstract_value_is_zero(value) ||
               !(get_field_bits(context, argument, hint_fields) & AI_NUMERICHOST);
    case UNLESS_ZERO_TIMEOUT:
        return !value.object_count || value.state == VALUE_CONSTANT ||
               get_field_bits(context, argument, timeout_fields);
    default:
        return is_descriptor_blocking(context, argument, condition->test);
    }
}

bool api_conditions_are_met(struct call_context *context, const struct call_site *call,
                            const struct api *api)
{
    return is_condition_met(context, call, &api->conditions[0]) &&
           is_condition_met(context, call, &api->conditions[1]);
}
