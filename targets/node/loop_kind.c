#include "doctor.h"
#include "launch.h"
#include "target.h"
#include "tracer/os/proc.h"

static const struct uprobe_spec phase_uprobes[] = {
    {"_ZN4node11Environment9RunTimersEP10uv_timer_s", UPROBE_TIMERS},
    {"_ZN4node11Environment14CheckImmediateEP10uv_check_s", UPROBE_CHECK},
    {},
};

/* npm overwrites its command line with its name and arguments shortly after it starts. */
static bool is_package_manager(pid_t pid)
{
    g_auto(GStrv) command = proc_read_command(pid);
    g_autofree char *script =
        command && command[0] && command[1] ? g_path_get_basename(command[1]) : nullptr;
    return (command && command[0] && g_regex_match_simple("^npm( |$)", command[0], 0, 0)) ||
           (script &&
            g_regex_match_simple("^(p?np[mx]|yarn|corepack)((-cli|-prefix|-[0-9.]+)?\\.c?js)?$",
                                 script, 0, 0));
}

/* Node has an internal loop that runs no user code, so a worker counts once it runs some. */
static bool is_worker_loop(const struct code_map *code, const struct message *message)
{
    if (message->kind == MESSAGE_SAMPLE)
        return node_language.prefetch_stack(code->language_instance,
                                            &((const struct sample_message *)message)->stack);
    if (message->kind == MESSAGE_SLEEP)
        return node_language.prefetch_stack(code->language_instance,
                                            &((const struct sleep_message *)message)->stack);
    return message->kind == MESSAGE_UPROBE || message->kind == MESSAGE_ARRIVAL;
}

const struct loop_kind_ops node_loop_kind = {
    .name = "node",
    .agent_id = AGENT_NODE,
    .agent_name = "Node",
    .recorded_queues = (1 << QUEUE_COUNT) - 1,
    .prepare_environment = node_prepare_environment,
    .match_module = module_is_node,
    .uprobe_groups = (const struct uprobe_group[]){{phase_uprobes}, {}},
    .excluded_uprobes = 1 << UPROBE_TIMER, /* one libuv timer serves all of Node's */
    .should_ignore_process = is_package_manager,
    .is_worker_loop = is_worker_loop,
    .main_thread_names = (const char *const[]){"MainThread", "node-MainThread", nullptr},
    .inspect_system = node_inspect_system,
    .inspect_program = node_inspect_program,
};
