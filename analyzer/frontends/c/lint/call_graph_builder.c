#include "call_graph_builder.h"

#include "c_language.h"
#include "call_edges.h"
#include "library_calls.h"
#include "lower_sources.h"

static void add_source_status(struct call_graph *graph, const struct source_file *source)
{
    g_autofree char *path = g_canonicalize_filename(source->path, source->directory);
    struct source_status status = {
        call_graph_intern_string(graph, path),
        call_graph_intern_string(graph, source->error ? source->error->message : nullptr),
        source->warnings, source->used_fallback_standard};
    call_graph_add_source(graph, &status);
}

static void add_unused_config_entries(struct call_graph *graph, const struct apis *apis)
{
    g_autoptr(GPtrArray) names = apis_list_unused(apis);
    for (guint i = 0; i < names->len; i++)
        g_ptr_array_add(graph->unused_config_entries,
                        (char *)call_graph_intern_string(graph, names->pdata[i]));
}

struct call_graph *c_build_call_graph(const struct source_list *sources, const struct apis *apis,
                                      GError **error)
{
    g_autoptr(call_graph_t) graph = call_graph_new(&c_lint_language);
    g_autoptr(program_t) program = program_new(apis, graph);
    lower_sources(program, sources->files);
    if (!points_to_solve(program, error))
        return nullptr;
    g_auto(context_table_t) contexts = context_table_create(program);
    library_calls_scan(&contexts);
    call_edges_add_all(&contexts);
    for (guint i = 0; i < sources->files->len; i++)
        add_source_status(graph, sources->files->pdata[i]);
    add_unused_config_entries(graph, apis);
    graph->skipped_file_count = sources->non_c_file_count;
    return g_steal_pointer(&graph);
}
