#include "lowering.h"

static struct call_site *create_call_site(struct lowering_context *lowering, CXCursor cursor,
                                          uint32_t argument_count)
{
    struct call_site *call = program_allocate(
        lowering->program, sizeof *call + argument_count * sizeof *call->arguments);
    call->location = lowering_get_location(lowering, cursor);
    call->result = program_create_node(lowering->program, nullptr);
    call->argument_count = argument_count;
    return call;
}

/* Call this after lowering the arguments of `call`, which are evaluated first. */
static void add_call(struct lowering_context *lowering, struct call_site *call)
{
    call->block = lowering->block;
    if (!lowering->block)
        return;
    g_ptr_array_add(lowering->function->calls, call);
    points_to_add_use(lowering->program, call->callee, (struct use){USE_CALL, .call = call});
}

static bool is_unreachable_call(CXCursor call)
{
    g_autofree char *name = syntax_get_name(call);
    return g_str_equal(name, "__builtin_unreachable");
}

struct flow_node *lower_call_site(struct lowering_context *lowering, CXCursor cursor)
{
    g_autoptr(GArray) children = syntax_get_children(cursor);
    struct call_site *call = create_call_site(lowering, cursor, children->len - 1);
    call->callee = lower_expression(lowering, CHILD(children, 0));
    for (uint32_t i = 0; i < call->argument_count; i++) {
        CXCursor child = CHILD(children, i + 1);
        struct flow_node *value = lower_expression(lowering, child);
        call->arguments[i] =
            (struct argument){value, lowering_create_write_back(lowering, child, value),
                              type_is_function(syntax_get_type(child))};
    }
    add_call(lowering, call);
    if (is_unreachable_call(cursor))
        lowering->block = nullptr;
    return call->result;
}

void lower_store_as_call(struct lowering_context *lowering, CXCursor cursor,
                         struct flow_node *callee, struct flow_node *base, struct flow_node *value)
{
    struct call_site *call = create_call_site(lowering, cursor, 2);
    call->callee = callee;
    call->arguments[0].value = base;
    call->arguments[1] = (struct argument){value, .is_function = true};
    add_call(lowering, call);
}
