#include "lint_caveats.h"

#include "analyzer/check/source_root.h"
#include "lint_message.h"

static int compare_names(const void *name, const void *other)
{
    return strcmp(*(char *const *)name, *(char *const *)other);
}

/* Takes ownership of `names`. */
static void add_list(struct diagnostic_report *report, const char *heading, GPtrArray *names)
{
    g_ptr_array_sort(names, compare_names);
    g_autofree char *list = lint_format_name_list(names);
    if (names->len)
        g_ptr_array_add(report->caveats, g_strdup_printf("%s: %s.", heading, list));
    g_ptr_array_unref(names);
}

static GPtrArray *list_fallback_sources(const struct call_graph *graph, const char *root)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < graph->sources->len; i++) {
        const struct source_status *source = call_graph_get_source(graph, i);
        if (source->used_fallback_dialect)
            g_ptr_array_add(paths, source_root_shorten(root, source->path));
    }
    return paths;
}

static GPtrArray *list_undefined_functions(const struct call_graph *graph)
{
    g_autoptr(GList) keys = g_hash_table_get_keys(graph->undefined_functions);
    GPtrArray *names = g_ptr_array_new();
    for (const GList *link = keys; link; link = link->next)
        g_ptr_array_add(names, link->data);
    return names;
}

static GPtrArray *list_unresolved_calls(const struct call_graph *graph, const char *root)
{
    GPtrArray *locations = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < graph->unresolved_calls->len; i++) {
        auto location = g_array_index(graph->unresolved_calls, struct source_location, i);
        g_autofree char *file = source_root_shorten(root, location.file);
        g_ptr_array_add(locations, g_strdup_printf("%s:%u", file, location.line));
    }
    return locations;
}

void lint_describe_caveats(const struct call_graph *graph, const char *root,
                           struct diagnostic_report *report)
{
    add_list(report, graph->language->fallback_heading, list_fallback_sources(graph, root));
    add_list(report, "Not followed, since none of the files defines them",
             list_undefined_functions(graph));
    add_list(report, "Not followed, since the function pointer has no known target",
             list_unresolved_calls(graph, root));
    add_list(report, "Named under [lint], but not used in these files in that spelling and case",
             g_ptr_array_copy(graph->unused_config_entries, nullptr, nullptr));
    if (graph->skipped_file_count)
        g_ptr_array_add(report->caveats,
                        g_strdup_printf("Files skipped because they are not %s: %u.",
                                        graph->language->name, graph->skipped_file_count));
    if (call_graph_count_analysed_sources(graph) && !call_graph_count_callbacks(graph))
        g_ptr_array_add(
            report->caveats,
            g_strdup("No callback is registered in these files. For a custom event loop, "
                     "set 'registers' under [lint] in loopscope.conf."));
}
