#include "target.h"

#include "tracer/loops/epoll_instance.h"

const struct category_rule libuv_category_rules[] = {
    {SCOPE_MODULE_NAME_PREFIX, "libuv.so", FRAME_LOOP},
    {SCOPE_FUNCTION_PREFIX, "uv_", FRAME_LOOP},
    {},
};

/* libuv calls it just before each timer's callback. */
static const struct uprobe_spec timer_uprobes[] = {{"uv_timer_again", UPROBE_TIMER}, {}};

/* With only some of these, jobs would never appear to start or end. */
static const struct uprobe_spec pool_uprobes[] = {
    {"uv__work_submit", UPROBE_SUBMIT_WORK},
    {"uv_queue_work", UPROBE_QUEUE_WORK}, /* which may have the one above inlined */
    {"uv__queue_work", UPROBE_BEGIN_WORK},
    {"uv__random_work", UPROBE_BEGIN_WORK},
    {"uv__fs_work", UPROBE_BEGIN_FILE_WORK},
    {"uv__getaddrinfo_work", UPROBE_BEGIN_LOOKUP},
    {"uv__getnameinfo_work", UPROBE_BEGIN_LOOKUP},
    {"uv_async_send", UPROBE_WAKE_LOOP}, /* a worker calls it once for each finished job */
    {},
};

static void match_run_symbol(const char *name, uint64_t address, uint64_t size, void *is_found)
{
    *(bool *)is_found |= g_str_equal(name, "uv_run");
}

/* Whether `module` is libuv, or links it statically. */
static bool contains_libuv(struct module *module)
{
    bool *is_found = g_datalist_get_data(&module->cache, "contains libuv");
    if (is_found)
        return *is_found;
    is_found = g_new(bool, 1);
    g_datalist_set_data_full(&module->cache, "contains libuv", is_found, g_free);
    *is_found = module_find_export(module, "uv_run");
    if (!*is_found && module->category == FRAME_USER)
        module_for_each_symbol(module, false, match_run_symbol, is_found);
    return *is_found;
}

struct internal_watches {
    bool has_eventfd;
    bool has_signal_pipe;
};

/* libuv stores each descriptor in its own epoll_event.data.fd. */
static bool find_internal_watches(struct epoll_watch watch, void *context)
{
    struct internal_watches *found = context;
    if ((int)watch.data != watch.fd)
        return false;
    found->has_eventfd |= g_str_equal(watch.target, "anon_inode:[eventfd]");
    found->has_signal_pipe |= g_str_has_prefix(watch.target, "pipe:");
    return !(found->has_eventfd && found->has_signal_pipe);
}

/* Each libuv loop watches an eventfd and a signal pipe. */
static bool match_epoll_instance(pid_t pid, int poll_fd)
{
    struct internal_watches found = {};
    epoll_for_each_watch(pid, poll_fd, find_internal_watches, &found);
    return found.has_eventfd && found.has_signal_pipe;
}

static bool calls_run(struct module *module)
{
    return contains_libuv(module) ? module->category == FRAME_USER
                                  : module_has_import_prefix(module, "uv_run");
}

static bool runs_loop(const struct inspected_program *program)
{
    if (!program->pid)
        return inspection_find_module(program, calls_run);
    g_autoptr(GArray) instances = epoll_list_instances(program->pid);
    for (guint i = 0; i < instances->len; i++)
        if (match_epoll_instance(program->pid, g_array_index(instances, int, i)))
            return true;
    return false;
}

static char *inspect_program(const struct inspected_program *program, struct feature_list *list)
{
    const struct module *libuv = inspection_find_module(program, contains_libuv);
    if (!libuv || !runs_loop(program))
        return nullptr;
    inspection_check_with_ebpf(program, list, true, "Stalls, their stacks, and socket waits",
                               nullptr);
    inspection_check_with_ebpf(program, list, module_has_section(libuv, ".symtab"),
                               "The phase of each stall",
                               "its libuv is stripped, so only the timers phase is known; install "
                               "libuv1-dbgsym, or link libuv statically");
    inspection_check_debug_info(program, list);
    return g_strdup("a libuv program");
}

const struct loop_kind_ops libuv_loop_kind = {
    .name = "libuv",
    .match_module = contains_libuv,
    .match_epoll_instance = match_epoll_instance,
    .uprobe_groups = (const struct uprobe_group[]){{timer_uprobes},
                                                   {pool_uprobes, .requires_all_symbols = true},
                                                   {}},
    .timer_dispatcher = &(const struct frame){"uv__run_timers", .module = "libuv", FRAME_LOOP},
    .inspect_program = inspect_program,
};
