#include "loop_kind.h"

#include "tracer/os/proc.h"

const struct loop_kind_ops *loop_kind_find_by_agent(enum agent_id agent_id)
{
    const struct loop_kind_ops *const *kind = loop_kinds;
    while (*kind && (agent_id == AGENT_NONE || (*kind)->agent_id != agent_id))
        kind++;
    return *kind;
}

static bool has_matching_module(const struct loop_kind_ops *kind, const struct code_map *code)
{
    for (guint i = 0; kind->match_module && i < code->ranges->len; i++)
        if (kind->match_module(g_array_index(code->ranges, struct address_range, i).item))
            return true;
    return false;
}

/* A program may link a loop library and not use it, or use it in only some of its threads. */
static bool matches_loop(const struct loop_kind_ops *kind, const struct code_map *code, int poll_fd)
{
    return has_matching_module(kind, code) &&
           (!kind->match_epoll_instance || kind->match_epoll_instance(code->pid, poll_fd));
}

const struct loop_kind_ops *loop_kind_find_by_instance(const struct code_map *code, int poll_fd)
{
    const struct loop_kind_ops *const *kind = loop_kinds;
    while (kind[1] && !matches_loop(*kind, code, poll_fd))
        kind++;
    return *kind;
}

const struct loop_kind_ops *loop_kind_find_by_runtime(const struct code_map *code)
{
    const struct address_range *runtime = code_map_find_runtime(code);
    for (const struct loop_kind_ops *const *kind = loop_kinds; runtime && *kind; kind++)
        if ((*kind)->match_module && (*kind)->match_module(runtime->item))
            return *kind;
    return nullptr;
}

char *loop_kind_read_process_name(pid_t pid)
{
    g_autofree char *name = proc_read_name(pid);
    for (const struct loop_kind_ops *const *kind = loop_kinds; *kind; kind++)
        if ((*kind)->main_thread_names && g_strv_contains((*kind)->main_thread_names, name))
            return g_strdup((*kind)->name);
    return g_steal_pointer(&name);
}

void loop_kind_prepare_environment(const struct launch_options *options)
{
    for (const struct loop_kind_ops *const *kind = loop_kinds; *kind; kind++)
        if ((*kind)->prepare_environment)
            (*kind)->prepare_environment(options);
}

char *loop_kind_format_agent_names(void)
{
    GString *names = g_string_new(nullptr);
    for (const struct loop_kind_ops *const *kind = loop_kinds; *kind; kind++)
        if ((*kind)->agent_name)
            g_string_append_printf(names, "%s%s", names->len ? " and " : "", (*kind)->agent_name);
    return g_string_free(names, false);
}
