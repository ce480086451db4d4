#include "effects.h"

#include "library.h"

static const struct {
    unsigned own;
    unsigned absorbed;
} effects_by_kind[NODE_KIND_COUNT] = {
    [NODE_GOTO] = {EFFECT_GOTO},
    [NODE_BREAK] = {EFFECT_BREAKS},
    [NODE_CONTINUE] = {EFFECT_CONTINUES},
    [NODE_RETURN] = {EFFECT_RETURNS},
    [NODE_LOOP] = {.absorbed = EFFECT_BREAKS | EFFECT_CONTINUES},
    [NODE_DO] = {.absorbed = EFFECT_BREAKS | EFFECT_CONTINUES},
    [NODE_SWITCH] = {.absorbed = EFFECT_BREAKS},
};

static unsigned get_call_effects(const struct node *call)
{
    const struct ir_function *callee = ir_node_get_callee(call);
    if (!callee)
        return EFFECT_SCHEDULES;
    return callee->body ? callee->body->effects & ORDER_EFFECTS : callee->model->effects;
}

static unsigned annotate_node(struct node *node)
{
    unsigned effects =
        node->kind == NODE_CALL ? get_call_effects(node) : effects_by_kind[node->kind].own;
    for (int i = 0; i < node->child_count; i++)
        effects |= annotate_node(node->children[i]);
    return node->effects = effects & ~effects_by_kind[node->kind].absorbed;
}

/* Returns true if the effects of any function changed, so that its callers need another pass. */
static bool annotate_functions(const GPtrArray *functions)
{
    bool has_changed = false;
    for (guint i = functions->len; i-- > 0;) {
        struct node *body = ((struct ir_function *)functions->pdata[i])->body;
        unsigned old_effects = body ? body->effects : 0;
        has_changed |= body && annotate_node(body) != old_effects;
    }
    return has_changed;
}

void effects_annotate_program(struct ir_program *program)
{
    for (guint i = 0; i < program->functions->len; i++) {
        struct ir_function *function = program->functions->pdata[i];
        function->model = function->body ? nullptr : library_find_model(function);
    }
    while (annotate_functions(program->functions))
        continue;
}

bool effects_are_contained(const struct node *node)
{
    while (node->effects & JUMP_EFFECTS && node->parent)
        node = node->parent;
    return !(node->effects & ORDER_EFFECTS);
}

int effects_estimate_branch_likelihood(const struct node *node)
{
    if (!node || !node->effects)
        return 0;
    return node->effects & EFFECT_SCHEDULES && !(node->effects & EFFECT_EXITS) ? 1 : -1;
}
