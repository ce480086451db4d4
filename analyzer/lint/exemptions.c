#include "exemptions.h"

static struct frame create_frame(const char *function, struct source_location location)
{
    return (struct frame){(char *)function, (char *)location.file, location.line};
}

static const char *find_exemption(const struct call_path *path, const struct budgets *budgets)
{
    struct frame callback =
        create_frame(call_path_get_callback_name(path), path->callback->function.location);
    struct frame cause_frame = create_frame(call_path_get_caller_name(path), path->last->location);
    g_autoptr(GPtrArray) scopes = budgets_find_scopes(budgets, &callback, &cause_frame);
    const char *exemption = nullptr;
    for (guint i = 0; i < scopes->len; i++)
        exemption = ((const struct budget_scope *)scopes->pdata[i])->exemption ?: exemption;
    return exemption;
}

void lint_apply_exemptions(struct lint *lint, const struct budgets *budgets)
{
    bool has_named_scopes = budgets->scopes->len > 1;
    for (guint i = 0; has_named_scopes && i < lint->paths->len; i++) {
        struct call_path *path = lint_get_path(lint, i);
        path->suppression_reason = path->suppression_reason ?: find_exemption(path, budgets);
    }
}
