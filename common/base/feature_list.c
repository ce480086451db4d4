#include "feature_list.h"

static void clear_feature(void *feature)
{
    g_free(((struct feature *)feature)->remedy);
}

struct feature_list *feature_list_new(void)
{
    struct feature_list list = {.features = g_array_new(false, false, sizeof(struct feature))};
    g_array_set_clear_func(list.features, clear_feature);
    return g_memdup2(&list, sizeof list);
}

void feature_list_free(struct feature_list *list)
{
    if (!list)
        return;
    g_array_unref(list->features);
    g_free(list->title);
    g_free(list);
}

void feature_list_add(struct feature_list *list, enum availability availability, const char *name,
                      const char *remedy)
{
    struct feature feature = {availability, name,
                              availability == FEATURE_AVAILABLE ? nullptr : g_strdup(remedy)};
    g_array_append_val(list->features, feature);
}
