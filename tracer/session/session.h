/* The traced processes: dispatches each kernel message to its process, and so to the trace. */
#pragma once

#include "process.h"

struct session {
    struct session_context shared;
    GHashTable *processes;         /* by pid */
    GError *fallback_cause;        /* why the preferred backend is unavailable, or NULL */
    uint64_t dropped_count;        /* the backend's count, as last written */
    uint64_t dropped_before_trace; /* the count when this trace began */
    uint64_t untraced_count;
    bool is_closing;
};

/*
 * Opens the first capture backend that works in `mode`. Call session_close() whether or not it
 * succeeds.
 */
[[nodiscard]] bool session_open(struct session *session, enum session_mode mode, GError **error);
void session_begin(struct session *session, FILE *file, const char *command);

/* Returns NULL if no message from `pid` has been received. */
struct process *session_find_process(const struct session *session, pid_t pid);

/* process_scan(), for a process that may be new. */
void session_scan(struct session *session, pid_t pid, pid_t tid, bool was_running);

/* Returns the handlers that dispatch a backend's events to the processes of `session`. */
struct capture_handlers session_get_handlers(struct session *session);

/* Attaches or detaches the system call hooks, if the backend has them. */
void session_set_syscall_hooks(struct session *session, bool should_hook);

/* Traces the running process `pid` and its descendants, and registers their loops. */
[[nodiscard]] bool session_attach(struct session *session, pid_t pid, GError **error);

/* Needs CAPTURE_PROCESS_TREE, as attaching does. */
bool session_is_tracing_process(const struct session *session, pid_t pid);

/* Like session_attach(), for each pid_t in `pids` that is alive and not yet traced. */
[[nodiscard]] bool session_attach_all(struct session *session, const GArray *pids, GError **error);

/* Call on the thread that drains. Returns its previous nice value. */
int session_raise_priority(void);

/* The descriptor is readable when enough data is queued for session_drain(). */
int session_get_poll_fd(const struct session *session);
void session_drain(struct session *session);
void session_flush(struct session *session);

/*
 * Call after a flush: ends the trace and starts a new one in `file`. Frees all metadata, and the
 * modules that no process uses. The probes stay attached, so no call is missed.
 */
void session_rotate_trace(struct session *session, FILE *file, const char *command);
bool session_has_unused_modules(const struct session *session);

/* Ends the trace and detaches. Returns 0, or the errno of a failed write. */
int session_close(struct session *session);
