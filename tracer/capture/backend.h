/* The interface of a capture backend, which delivers the batches and events of traced processes. */
#pragma once

#include "bpf/messages.h"
#include "common/base/error.h"
#include "tracer/os/probe_site.h"

#include <stdint.h>
#include <sys/types.h>

enum session_mode {
    SESSION_MODE_LAUNCH, /* opens faster, and cannot register running loops */
    SESSION_MODE_ATTACH,
    SESSION_MODE_WATCH, /* uses smaller buffers, because it runs indefinitely */
};

enum capture_feature {
    CAPTURE_PROCESS_TREE = 1 << 0,  /* follows forks and exits; attaches to running processes */
    CAPTURE_KERNEL_EVENTS = 1 << 1, /* reports polls, stacks, off-CPU intervals and TCP arrivals */
    CAPTURE_ALL_SOCKETS = 1 << 2,   /* also the arrivals of other sockets */
    CAPTURE_UPROBES = 1 << 3,
    CAPTURE_CONCURRENT_UPROBES = 1 << 4, /* they attach and detach without a global lock */
};

/* A thread has a new loop or new code, and blocks until the handler returns. */
struct attach_event {
    pid_t pid;
    pid_t tid;
    uint64_t time_ns;
    int batch_fd; /* of the new loop; -1 if the memory map shows it */
};

enum exit_kind {
    EXIT_THREAD,
    EXIT_EXEC,
    EXIT_PROCESS,
};

struct exit_event {
    enum exit_kind kind;
    pid_t pid;
    pid_t tid;
    uint64_t time_ns;
    pid_t parent_pid; /* for EXIT_PROCESS; otherwise, or if it is unknown, 0 */
};

/* Pointer arguments are valid only during the call. Times are the tracer's, but for `message`. */
struct capture_handlers {
    void (*on_attach)(void *data, struct attach_event event);
    void (*on_batch)(void *data, pid_t pid, const struct batch *batch);
    void (*on_exit)(void *data, struct exit_event event);
    void (*on_message)(void *data, const struct message *message); /* of any other kind */
    void (*on_error)(void *data, GError *error);                   /* takes ownership */

    /* For a backend without CAPTURE_PROCESS_TREE. Returns the id of an exited thread, or 0. */
    pid_t (*poll_threads)(void *data, pid_t pid);
    uint64_t (*count_loops)(void *data);
    void *data;
};

/* Cumulative. */
struct drop_counts {
    uint64_t events;    /* excluding batches, which count their own gaps */
    uint64_t processes; /* past the backend's limit */
};

/* The first member of each backend's own struct. */
struct capture_backend {
    const struct capture_backend_ops *ops;
    struct capture_handlers handlers;
    unsigned features;
    int poll_fd;               /* readable when drain_events() should be called */
    uint64_t next_deadline_ns; /* of drain_events(), even if `poll_fd` is not readable */
    const char *server_name;   /* for BATCH_SERVER_VARIABLE; "" if loops need none */
};

struct uprobe;

/* A function that returns false or NULL without a GError sets errno. */
struct capture_backend_ops {
    bool can_attach; /* otherwise it supports only SESSION_MODE_LAUNCH */
    struct capture_backend *(*open_backend)(enum session_mode mode,
                                            const struct capture_handlers *handlers,
                                            GError **error);
    void (*close_backend)(struct capture_backend *backend);

    /* Traces `pid` and its future descendants. */
    bool (*trace_process)(struct capture_backend *backend, pid_t pid);

    /* Delivers at least the events that are queued now. */
    void (*drain_events)(struct capture_backend *backend);

    /* Also delivers the off-CPU intervals in progress. `is_final`: waits for batches in transit. */
    struct drop_counts (*flush_events)(struct capture_backend *backend, bool is_final);

    /* With CAPTURE_PROCESS_TREE */
    bool (*is_tracing_process)(const struct capture_backend *backend, pid_t pid);
    bool (*has_traced_processes)(const struct capture_backend *backend);
    /* Adds a loop that started before the attach, for register_running_loops(). */
    void (*add_running_loop)(struct capture_backend *backend, pid_t pid, pid_t tid,
                             const struct loop_registration *registration);
    bool (*register_running_loops)(struct capture_backend *backend, GError **error);

    /* With CAPTURE_KERNEL_EVENTS */
    /* The system-wide hooks for polls and reads. `with_reads` keeps the second. */
    bool (*set_syscall_hooks)(struct capture_backend *backend, bool should_hook, bool with_reads);
    /* Returns when a process that needs those hooks last ran. */
    uint64_t (*get_unclassified_run_ns)(const struct capture_backend *backend);
    /* A `language_id` of 0 disables the language's hook for `pid`. */
    void (*set_language_config)(struct capture_backend *backend, pid_t pid,
                                const struct language_config *config);

    /* With CAPTURE_UPROBES */
    struct uprobe *(*attach_uprobe)(struct capture_backend *backend, pid_t pid, int fd,
                                    struct probe_site site);
    void (*detach_uprobe)(struct uprobe *uprobe);
    void (*retire_uprobe)(struct uprobe *uprobe); /* the same, after its process has exited */
};

/* NULL-terminated and in order of preference, in cli/registry.c. */
extern const struct capture_backend_ops *const capture_backends[];

/*
 * Opens the first backend that works in `mode`. If that is not the preferred one, `fallback_cause`
 * says why.
 */
struct capture_backend *capture_backend_open(enum session_mode mode,
                                             const struct capture_handlers *handlers,
                                             GError **fallback_cause, GError **error);

/* `backend` may be NULL. */
void capture_backend_close(struct capture_backend *backend);

static inline bool capture_has_feature(const struct capture_backend *backend,
                                       enum capture_feature feature)
{
    return backend->features & feature;
}

/* Whether it reports the arrivals of TCP sockets and not of others, as on an older kernel. */
static inline bool capture_is_tcp_only(const struct capture_backend *backend)
{
    return capture_has_feature(backend, CAPTURE_KERNEL_EVENTS) &&
           !capture_has_feature(backend, CAPTURE_ALL_SOCKETS);
}
