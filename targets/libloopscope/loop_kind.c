#include "target.h"

#include "tracer/loops/uprobe_sites.h"

const struct category_rule libloopscope_category_rules[] = {
    {SCOPE_MODULE_NAME_PREFIX, "libloopscope.so", FRAME_LOOP},
    {SCOPE_FUNCTION_PREFIX, "ls_status_here", FRAME_LOOP}, /* these two are inlined from a header */
    {SCOPE_FUNCTION_PREFIX, "ls_id_here", FRAME_LOOP},
    {},
};

static void inspect_system(bool has_ebpf, struct feature_list *list)
{
    if (!has_ebpf)
        feature_list_add(list, FEATURE_AVAILABLE,
                         "In-process: the calls of launched libloopscope programs", nullptr);
}

static bool has_batch_probe(struct module *module)
{
    g_autoptr(GArray) sites = module_find_batch_probes(module);
    return sites->len > 0;
}

static char *inspect_program(const struct inspected_program *program, struct feature_list *list)
{
    if (!inspection_find_module(program, has_batch_probe))
        return nullptr;
    feature_list_check(list, program->has_ebpf || !program->pid,
                       "A record of each callback, phases, stalls and pool jobs",
                       "attaching needs eBPF; start it under loopscope");
    inspection_check_with_ebpf(program, list, true, "Stacks and exact socket waits", nullptr);
    inspection_check_debug_info(program, list);
    return g_strdup("a program on libloopscope");
}

const struct loop_kind_ops libloopscope_loop_kind = {
    .name = "runtime",
    .agent_id = AGENT_LIBLOOPSCOPE,
    .agent_name = "libloopscope",
    .recorded_queues = (1 << QUEUE_COUNT) - 1,
    .inspect_system = inspect_system,
    .inspect_program = inspect_program,
};
