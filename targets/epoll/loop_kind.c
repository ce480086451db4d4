#include "target.h"

#include "tracer/loops/epoll_instance.h"

#include <string.h>

/* libevent, libev, and the loops of Redis and nginx */
const struct category_rule epoll_category_rules[] = {
    {SCOPE_MODULE_NAME_PREFIX, "libevent", FRAME_LOOP},
    {SCOPE_MODULE_NAME_PREFIX, "libev.so", FRAME_LOOP},
    {SCOPE_FUNCTION_PREFIX, "aeMain", FRAME_LOOP},
    {SCOPE_FUNCTION_PREFIX, "aeProcessEvents", FRAME_LOOP},
    {SCOPE_FUNCTION_PREFIX, "ngx_process_events", FRAME_LOOP},
    {SCOPE_FUNCTION_PREFIX, "ngx_epoll_process_events", FRAME_LOOP},
    {},
};

/* These replace the system call hook, which is cheaper than a uprobe that is single-stepped. */
static const struct uprobe_spec libc_uprobes[] = {
    {"epoll_wait", UPROBE_POLL}, {"epoll_pwait", UPROBE_POLL}, {"epoll_pwait2", UPROBE_POLL},
    {"accept", UPROBE_ACCEPT},   {"accept4", UPROBE_ACCEPT},   {},
};

static bool is_libc(struct module *module)
{
    return strstr(module->path, "/libc.so");
}

/* A libuv that the program runs has matched its own kind, so this one is linked and not used. */
static bool calls_epoll(struct module *module)
{
    return !module_find_export(module, "uv_run") && module_has_import_prefix(module, "epoll_");
}

static bool uses_epoll(const struct inspected_program *program)
{
    if (!program->pid)
        return inspection_find_module(program, calls_epoll);
    g_autoptr(GArray) instances = epoll_list_instances(program->pid);
    return instances->len > 0;
}

static char *inspect_program(const struct inspected_program *program, struct feature_list *list)
{
    bool has_loop = uses_epoll(program);
    inspection_check_with_ebpf(program, list, has_loop, "Stalls, their stacks, and socket waits",
                               "there is no sign of an event loop; any thread of it or of its "
                               "children that does wait on epoll is traced");
    inspection_check_debug_info(program, list);
    return g_strdup(has_loop ? "an epoll program" : "no event loop found");
}

const struct loop_kind_ops epoll_loop_kind = {
    .name = "epoll",
    .match_module = is_libc,
    .uprobe_groups = (const struct uprobe_group[]){{libc_uprobes, .requires_emulation = true}, {}},
    .inspect_program = inspect_program,
};
