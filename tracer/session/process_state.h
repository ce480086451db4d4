/* What the process*.c files share. */
#pragma once

#include "probes.h"
#include "process.h"
#include "tracer/loops/job_tracker.h"

struct process {
    struct session_context *shared;
    struct process_context context;
    struct code_map code;
    struct probes *probes;
    GHashTable *readers;           /* by the inode of the batch file */
    GHashTable *readers_by_thread; /* the latest of each */
    GHashTable *epoll_loops;       /* by thread */
    struct job_tracker *jobs;      /* NULL until the loop uprobes are attached */
    GHashTable *batches; /* the inodes already opened: a batch stays mapped briefly after its end */
    uint64_t scanned_ns;
    const struct loop_kind_ops *runtime_kind; /* NULL unless it has a language runtime */
    bool is_ignored;
};

static inline bool process_has_feature(const struct process *process, enum capture_feature feature)
{
    return capture_has_feature(process->shared->backend, feature);
}

/* If `reader` is not NULL, the new loop shares its stream. */
struct epoll_loop *process_add_epoll_loop(struct process *process, pid_t tid, int poll_fd,
                                          const struct batch_reader *reader, uint64_t time_ns);
void process_close_epoll_loop(struct process *process, pid_t tid, enum event_kind end_kind,
                              uint64_t time_ns);

/* Idempotent. */
void process_attach_loop_uprobes(struct process *process);
