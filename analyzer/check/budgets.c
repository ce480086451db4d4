#include "budgets.h"

#include "common/base/clock.h"
#include "source_root.h"

constexpr uint64_t default_max_block_ns = 50 * MS;

static void scope_free(struct budget_scope *scope)
{
    g_free(scope->pattern);
    g_free(scope->exemption);
    g_array_unref(scope->waits);
    g_free(scope);
}

static void order_budget_clear(struct order_budget *rule)
{
    g_free(rule->first);
    g_free(rule->second);
}

struct budgets *budgets_new(void)
{
    struct budgets *budgets = g_new0(struct budgets, 1);
    budgets->root = source_root_find();
    budgets->scopes = g_ptr_array_new_with_free_func((GDestroyNotify)scope_free);
    budgets->orders = g_array_new(false, false, sizeof(struct order_budget));
    g_array_set_clear_func(budgets->orders, (GDestroyNotify)order_budget_clear);
    budgets_add_scope(budgets, SCOPE_ALL, nullptr, 0)->max_block_ns = default_max_block_ns;
    return budgets;
}

void budgets_free(struct budgets *budgets)
{
    if (!budgets)
        return;
    g_free(budgets->root);
    g_free(budgets->config_path);
    g_ptr_array_unref(budgets->scopes);
    g_array_unref(budgets->orders);
    g_free(budgets);
}

struct budget_scope *budgets_add_scope(struct budgets *budgets, enum scope_kind kind,
                                       const char *pattern, uint32_t line)
{
    struct budget_scope *scope = g_new(struct budget_scope, 1);
    *scope = (struct budget_scope){kind, g_strdup(pattern), line,
                                   .waits = g_array_new(false, false, sizeof(struct wait_budget))};
    g_ptr_array_add(budgets->scopes, scope);
    return scope;
}

static struct wait_budget *find_wait(const struct budget_scope *scope, enum queue queue,
                                     unsigned percent)
{
    for (guint i = 0; i < scope->waits->len; i++) {
        struct wait_budget *budget = &g_array_index(scope->waits, struct wait_budget, i);
        if (budget->queue == queue && budget->percent == percent)
            return budget;
    }
    return nullptr;
}

void budget_scope_set_wait(struct budget_scope *scope, struct wait_budget budget)
{
    struct wait_budget *existing = find_wait(scope, budget.queue, budget.percent);
    if (existing)
        *existing = budget;
    else
        g_array_append_val(scope->waits, budget);
}

const struct wait_budget *budget_scope_find_wait(const struct budget_scope *scope, enum queue queue,
                                                 unsigned percent)
{
    return find_wait(scope, queue, percent) ?: find_wait(scope, QUEUE_COUNT, percent);
}

static bool scope_matches_frame(const struct budget_scope *scope, const char *root,
                                const struct frame *frame)
{
    if (frame && scope->kind == SCOPE_CALLBACK)
        return g_pattern_match_simple(scope->pattern,
                                      g_str_has_prefix(scope->pattern, ANONYMOUS_LABEL_PREFIX)
                                          ? frame_get_label(frame)
                                          : frame->function);
    if (!frame || !frame->file || scope->kind != SCOPE_PATH)
        return scope->kind == SCOPE_ALL;
    g_autofree char *path = source_root_make_relative(root, frame->file);
    return source_path_matches(scope->pattern, path) ||
           (*scope->pattern == '/' && source_path_matches(scope->pattern, frame->file));
}

GPtrArray *budgets_find_scopes(const struct budgets *budgets, const struct frame *callback,
                               const struct frame *cause_frame)
{
    GPtrArray *scopes = g_ptr_array_new();
    for (guint i = 0; i < budgets->scopes->len; i++) {
        struct budget_scope *scope = budgets->scopes->pdata[i];
        if (scope_matches_frame(scope, budgets->root, callback) ||
            scope_matches_frame(scope, budgets->root, cause_frame))
            g_ptr_array_add(scopes, scope);
    }
    return scopes;
}

const struct budget_scope *budgets_find_loop_scope(const struct budgets *budgets,
                                                   const struct trace_loop *loop)
{
    for (guint i = 0; i < budgets->scopes->len; i++) {
        const struct budget_scope *scope = budgets->scopes->pdata[i];
        if (scope->kind == SCOPE_PROCESS &&
            g_pattern_match_simple(scope->pattern, loop->process_name))
            return scope;
    }
    return nullptr;
}

uint64_t budgets_get_min_block_ns(const struct budgets *budgets)
{
    uint64_t min_block_ns = UINT64_MAX;
    for (guint i = 0; i < budgets->scopes->len; i++) {
        const struct budget_scope *scope = budgets->scopes->pdata[i];
        if (scope->max_block_ns)
            min_block_ns = MIN(min_block_ns, scope->max_block_ns);
    }
    return min_block_ns;
}
