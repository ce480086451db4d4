/* The interface of a kind of event loop. The analyzer's struct loop_profile has the same `name`. */
#pragma once

#include "inspection.h"
#include "tracer/os/launch.h"
#include "tracer/symbolize/code_map.h"

struct uprobe_spec {
    const char *symbol;
    enum uprobe_kind kind;
};

struct uprobe_group {
    const struct uprobe_spec *specs; /* ends with a NULL `symbol` */
    bool requires_all_symbols;       /* otherwise none is attached */
    bool requires_emulation;         /* likewise; see probe_offset.h */
};

/* Only `name` and inspect_program() are required. */
struct loop_kind_ops {
    const char *name; /* stored in the trace */

    /* Its agent, which records callbacks from inside the process */
    enum agent_id agent_id; /* AGENT_NONE if it has none */
    const char *agent_name;
    uint32_t recorded_queues;
    /* Called in the launched child, with the command's credentials. */
    void (*prepare_environment)(const struct launch_options *options);

    /* Its loops that only the kernel sees */
    bool (*match_module)(struct module *module); /* a process must map one */
    bool (*match_epoll_instance)(pid_t pid, int poll_fd);
    const struct uprobe_group *uprobe_groups; /* in those modules; ends with NULL `specs` */
    const struct frame *timer_dispatcher;     /* names the caller that UPROBE_TIMER reports */

    /* For a kind whose module has a language runtime, these apply to the whole process */
    unsigned excluded_uprobes; /* 1 << uprobe_kind */
    bool (*should_ignore_process)(pid_t pid);
    /* Whether `message`, from a thread other than the main one, shows that it runs a loop. */
    bool (*is_worker_loop)(const struct code_map *code, const struct message *message);
    const char *const *main_thread_names; /* for which `name` is shown as the process's name */

    /* For `doctor`. inspect_program() returns a description, or NULL for another kind. */
    void (*inspect_system)(bool has_ebpf, struct feature_list *list);
    char *(*inspect_program)(const struct inspected_program *program, struct feature_list *list);
};

/* NULL-terminated, in cli/registry.c. The first match applies, and the last kind matches all. */
extern const struct loop_kind_ops *const loop_kinds[];

/* Returns NULL if no kind has this agent. */
const struct loop_kind_ops *loop_kind_find_by_agent(enum agent_id agent_id);

/* Returns the kind of the loop that polls `poll_fd`. */
const struct loop_kind_ops *loop_kind_find_by_instance(const struct code_map *code, int poll_fd);

/* Returns the kind that owns the language runtime in `code`, or NULL. */
const struct loop_kind_ops *loop_kind_find_by_runtime(const struct code_map *code);

/* Returns the name to show for process `pid`. The caller frees it. */
char *loop_kind_read_process_name(pid_t pid);

/* Lets each kind add its agent to the environment of a launched command. */
void loop_kind_prepare_environment(const struct launch_options *options);

/* Returns the agents' names, joined by "and". The caller frees it. */
char *loop_kind_format_agent_names(void);
