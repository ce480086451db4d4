/* Allocates and initializes the variables with static storage duration. */
#include "interpreter.h"

static struct value allocate_static(struct interpreter *interpreter,
                                    const struct variable *variable)
{
    const struct node *declaration = variable->declaration;
    struct value pointer = memory_allocate(
        &interpreter->memory, declaration, declaration->type.size,
        variable->is_external ? value_make_unknown(declaration) : value_from_integer(0));
    pointer.object->text = variable->text;
    return pointer;
}

static void initialize_static(struct interpreter *interpreter, const struct variable *variable,
                              bool *is_initialized);

static void initialize_constants_in(struct interpreter *interpreter, const struct node *node,
                                    bool *is_initialized)
{
    if (node->kind == NODE_VARIABLE && node->variable->is_constexpr)
        initialize_static(interpreter, node->variable, is_initialized);
    for (int i = 0; i < node->child_count; i++)
        initialize_constants_in(interpreter, node->children[i], is_initialized);
}

/* After the constexpr objects that its initializer reads. `is_initialized` is indexed by slot. */
static void initialize_static(struct interpreter *interpreter, const struct variable *variable,
                              bool *is_initialized)
{
    const struct node *declaration = variable->declaration;
    if (!declaration->child_count || is_initialized[variable->slot])
        return;
    is_initialized[variable->slot] = true;
    initialize_constants_in(interpreter, declaration, is_initialized);
    initialize_object(interpreter, interpreter->statics[variable->slot], declaration->type,
                      declaration->children[0]);
}

void initialize_statics(struct interpreter *interpreter)
{
    const GPtrArray *statics = interpreter->program->statics;
    for (guint i = 0; i < statics->len; i++)
        interpreter->statics[i] = allocate_static(interpreter, statics->pdata[i]);
    g_autofree bool *is_initialized = g_new0(bool, statics->len);
    for (guint i = 0; i < statics->len; i++)
        initialize_static(interpreter, statics->pdata[i], is_initialized);
}
