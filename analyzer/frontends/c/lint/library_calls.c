#include "library_calls.h"

#include "descriptors.h"
#include "registrations.h"

static void scan_function(struct context_table *contexts, const struct function *function)
{
    g_auto(call_context_t) context = call_context_create(contexts->program, function, nullptr);
    for (guint i = 0; i < function->calls->len; i++) {
        const struct call_site *call = function->calls->pdata[i];
        g_autoptr(GPtrArray) callees = call_context_list_functions(&context, call->callee);
        for (guint j = 0; j < callees->len; j++) {
            const struct function *callee = callees->pdata[j];
            if (!callee->api)
                continue;
            registrations_add(contexts, &context, call, callee);
            descriptors_classify(&context, call, callee->api);
        }
    }
}

void library_calls_scan(struct context_table *contexts)
{
    const GPtrArray *functions = contexts->program->functions;
    for (guint i = 0; i < functions->len; i++)
        scan_function(contexts, functions->pdata[i]);
}
