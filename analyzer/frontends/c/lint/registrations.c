#include "registrations.h"

static void register_callback(struct context_table *contexts, const struct function *callback,
                              struct registration registration)
{
    struct call_graph_node *node = context_table_get_general_node(contexts, callback);
    if (!call_graph_node_is_callback(node) ||
        call_graph_find_suppression(contexts->program->graph, node->registration.location))
        node->registration = registration;
}

void registrations_add(struct context_table *contexts, struct call_context *context,
                       const struct call_site *call, const struct function *registrar)
{
    for (uint32_t i = 0; i < call->argument_count; i++) {
        if (!call_site_mask_has_argument(call, registrar->api->registered_arguments, i))
            continue;
        g_autoptr(GPtrArray) callbacks =
            call_context_list_functions(context, call->arguments[i].value);
        for (guint j = 0; j < callbacks->len; j++)
            register_callback(contexts, callbacks->pdata[j],
                              (struct registration){registrar->name, call->location});
    }
}
