/* Records a command or a running process into a trace file. */
#pragma once

#include "common/base/error.h"
#include "tracer/loops/totals.h"

#include <sys/types.h>

#define NO_LOOP_ERROR "saw no event loop: no thread of the target waited on epoll"

struct recording_state {
    struct totals totals;
    uint64_t elapsed_ns;
    bool target_has_exited; /* only its descendants are still traced */
    int interrupted_by;     /* a signal, or 0 */
};

struct recording_options {
    char **command; /* to launch; or NULL, to attach to `pid` */
    pid_t pid;
    uint64_t duration_ns; /* 0 for no limit */
    bool with_promises;   /* an agent records promise reactions too */
    const char *path;
    void (*on_progress)(const struct recording_state *state, void *data); /* twice a second */
    void *data;
};

struct recording_result {
    struct totals totals;
    int status;        /* the command's, as a shell gives it; 0 for a process attached to */
    pid_t running_pid; /* a command that outlived the recording, or 0 */
    bool was_interrupted;
    bool was_in_process;
    bool is_tcp_only; /* an older kernel reports only TCP sockets */
};

/* Probes may still be detaching when it returns; see uprobe_wait_until_detached(). */
[[nodiscard]] bool recorder_record_trace(const struct recording_options *options,
                                         struct recording_result *result, GError **error);
