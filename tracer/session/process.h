/* A traced process, from one exec to the next: its code, its probes and its loops. */
#pragma once

#include "tracer/capture/backend.h"
#include "tracer/loops/batch_reader.h"
#include "tracer/loops/kernel_events.h"

/* The state that all processes of a recording share. */
struct session_context {
    struct capture_backend *backend;
    struct module_cache *modules;
    struct trace_writer *writer;
    struct kernel_event_context kernel_events;
    struct totals totals;
    uint64_t epoll_loop_count; /* currently open */
    GError *error;             /* about the first process that could not be traced */
};

struct process;

struct process *process_new(struct session_context *shared, pid_t pid);

/* Ends its loops at `time_ns`, detaches its probes and frees it. */
void process_end(struct process *process, uint64_t time_ns);

/* Call before process_end() if it has exited. */
void process_retire_probes(struct process *process);

/*
 * Scans the memory map of thread `tid` for new libraries and loops. `was_running` is true if those
 * loops started before the recording.
 */
void process_scan(struct process *process, pid_t tid, bool was_running);
uint64_t process_get_scan_time_ns(const struct process *process); /* start of the last scan */

/* Registers the loop whose batch file `fd` the backend has received. */
void process_adopt_batch(struct process *process, int fd);

/* Samples each loop thread. Returns the id of an exited thread, or 0. */
pid_t process_poll_threads(struct process *process);

void process_add_batch(struct process *process, const struct batch *batch);
void process_handle_thread_message(struct process *process, const struct message *message);

/* Caches the function names of the stack in `sleep`, because the process may exit first. */
void process_prefetch_stack(struct process *process, const struct sleep_message *sleep);

/* Ends the loops on one thread, or on all if `tid` is 0. */
void process_end_thread(struct process *process, pid_t tid, uint64_t time_ns);

/* Writes all pending events of its loops. Each batch reader must have a snapshot. */
void process_flush(struct process *process);

/* Call after a flush: ends its loops in this trace, and continues them in the next. */
void process_suspend(struct process *process);
void process_resume(struct process *process);

/* Adds the modules that `process` refers to to the set `modules`. */
void process_list_modules(const struct process *process, GHashTable *modules);

/* Whether it has a loop whose polls the probes in libc would miss. */
bool process_needs_syscall_hook(const struct process *process);

/* Whether one of its loops has no agent that records reads. */
bool process_needs_read_hook(const struct process *process);

/* The callback with `key` became ready at `time_ns`; see wakeup_table.h. */
void process_add_wakeup(struct process *process, uint64_t key, uint64_t time_ns);

/* Registers with the kernel a probable loop that has not polled since the attach. */
void process_find_stalled_loop(struct process *process);

/* The first message of a loop without an agent; MESSAGE_POLL if MESSAGE_NEW_LOOP was dropped. */
static inline bool message_begins_loop(const struct message *message)
{
    return message->kind == MESSAGE_NEW_LOOP || message->kind == MESSAGE_POLL;
}

void process_for_each_reader(struct process *process, void (*action)(struct batch_reader *));
