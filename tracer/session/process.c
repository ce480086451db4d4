#include "process_state.h"

#include "common/base/clock.h"
#include "tracer/loops/stalled_loop.h"

struct process *process_new(struct session_context *shared, pid_t pid)
{
    struct process *process = g_new(struct process, 1);
    *process = (struct process){
        .shared = shared,
        .context = {pid, shared->writer, shared->kernel_events.frames, &process->code,
                    &shared->totals, shared->kernel_events.reasons,
                    !capture_has_feature(shared->backend, CAPTURE_KERNEL_EVENTS),
                    .wakeups = wakeup_table_new()},
        .probes = probes_new(shared->backend, pid),
        .readers = g_hash_table_new(nullptr, nullptr),
        .readers_by_thread = g_hash_table_new(nullptr, nullptr),
        .epoll_loops = g_hash_table_new(nullptr, nullptr),
        .batches = g_hash_table_new(nullptr, nullptr),
    };
    code_map_init(&process->code, pid);
    return process;
}

void process_for_each_reader(struct process *process, void (*action)(struct batch_reader *))
{
    GHashTableIter readers;
    g_hash_table_iter_init(&readers, process->readers);
    for (void *reader; g_hash_table_iter_next(&readers, nullptr, &reader);)
        action(reader);
}

struct epoll_loop *process_add_epoll_loop(struct process *process, pid_t tid, int poll_fd,
                                          const struct batch_reader *reader, uint64_t time_ns)
{
    struct epoll_loop *loop =
        epoll_loop_new(&process->context, tid, poll_fd,
                       reader ? batch_reader_get_stream(reader) : nullptr, time_ns);
    g_hash_table_insert(process->epoll_loops, GINT_TO_POINTER(tid), loop);
    process->shared->epoll_loop_count++;
    return loop;
}

void process_close_epoll_loop(struct process *process, pid_t tid, enum event_kind end_kind,
                              uint64_t time_ns)
{
    void *loop;
    if (process->jobs)
        job_tracker_end_loop(process->jobs, tid, time_ns);
    if (!g_hash_table_steal_extended(process->epoll_loops, GINT_TO_POINTER(tid), nullptr, &loop))
        return;
    epoll_loop_close(loop, end_kind, time_ns);
    process->shared->epoll_loop_count--;
}

static void close_reader(struct process *process, struct batch_reader *reader, uint64_t time_ns)
{
    void *tid = GINT_TO_POINTER(batch_reader_get_tid(reader));
    if (g_hash_table_lookup(process->readers_by_thread, tid) == reader) {
        process_close_epoll_loop(process, batch_reader_get_tid(reader), EVENT_RECORDING_END,
                                 time_ns);
        g_hash_table_remove(process->readers_by_thread, tid);
    }
    batch_reader_close(reader, time_ns);
}

void process_end_thread(struct process *process, pid_t tid, uint64_t time_ns)
{
    GHashTableIter readers;
    g_hash_table_iter_init(&readers, process->readers);
    for (void *reader; g_hash_table_iter_next(&readers, nullptr, &reader);) {
        if (tid == 0 || batch_reader_get_tid(reader) == tid) {
            close_reader(process, reader, time_ns);
            g_hash_table_iter_remove(&readers);
        }
    }
    g_autoptr(GList) tids = tid ? g_list_prepend(nullptr, GINT_TO_POINTER(tid))
                                : g_hash_table_get_keys(process->epoll_loops);
    for (const GList *link = tids; link; link = link->next)
        process_close_epoll_loop(process, GPOINTER_TO_INT(link->data), EVENT_RECORDING_END,
                                 time_ns);
}

void process_retire_probes(struct process *process)
{
    probes_retire(process->probes);
}

void process_end(struct process *process, uint64_t time_ns)
{
    process_end_thread(process, 0, time_ns);
    g_hash_table_unref(process->readers);
    g_hash_table_unref(process->readers_by_thread);
    g_clear_pointer(&process->jobs, job_tracker_free);
    wakeup_table_free(process->context.wakeups);
    g_hash_table_unref(process->epoll_loops);
    g_hash_table_unref(process->batches);
    probes_free(process->probes);
    if (process->code.language_instance)
        process->shared->backend->ops->set_language_config(
            process->shared->backend, process->context.pid, &(struct language_config){});
    code_map_clear(&process->code);
    g_free(process);
}

pid_t process_poll_threads(struct process *process)
{
    GHashTableIter readers;
    pid_t exited_tid = 0;
    g_hash_table_iter_init(&readers, process->readers);
    for (void *reader; g_hash_table_iter_next(&readers, nullptr, &reader);)
        if (!batch_reader_poll_thread(reader))
            exited_tid = batch_reader_get_tid(reader);
    return exited_tid;
}

void process_add_batch(struct process *process, const struct batch *batch)
{
    void *inode = GSIZE_TO_POINTER(batch->header.inode);
    struct batch_reader *reader = g_hash_table_lookup(process->readers, inode);
    if (!reader)
        return;
    if (batch->header.is_last && process->jobs) /* events after a loop's end are ignored */
        job_tracker_end_loop(process->jobs, batch_reader_get_tid(reader), clock_now_ns());
    batch_reader_process_batch(reader, batch);
    if (batch_reader_has_ended(reader)) {
        close_reader(process, reader, 0);
        g_hash_table_remove(process->readers, inode);
    }
}

/* A loop's last batch may bypass the ring buffer, and its thread may then run other loops. */
static gboolean close_if_ended(void *inode, void *reader, void *process)
{
    bool has_ended = batch_reader_has_ended(reader) && batch_reader_counts_polls(reader);
    if (has_ended)
        close_reader(process, reader, 0);
    return has_ended;
}

void process_flush(struct process *process)
{
    GHashTableIter loops;
    if (process->jobs)
        job_tracker_flush(process->jobs, process->shared->kernel_events.flush_ns);
    process_for_each_reader(process, batch_reader_flush);
    g_hash_table_foreach_remove(process->readers, close_if_ended, process);
    g_hash_table_iter_init(&loops, process->epoll_loops);
    for (void *loop; g_hash_table_iter_next(&loops, nullptr, &loop);)
        epoll_loop_flush(loop, process->shared->kernel_events.flush_ns);
}

void process_suspend(struct process *process)
{
    GHashTableIter loops;
    uint64_t now_ns = clock_now_ns();
    g_hash_table_iter_init(&loops, process->epoll_loops);
    for (void *tid, *loop; g_hash_table_iter_next(&loops, &tid, &loop);) {
        job_tracker_end_loop(process->jobs, GPOINTER_TO_INT(tid), now_ns);
        epoll_loop_suspend(loop, EVENT_RECORDING_END, now_ns);
    }
    process_for_each_reader(process, batch_reader_suspend);
}

void process_resume(struct process *process)
{
    GHashTableIter loops;
    process->context.writer = process->shared->writer;
    process->context.frames = process->shared->kernel_events.frames;
    process->context.reasons = process->shared->kernel_events.reasons;
    process_for_each_reader(process, batch_reader_resume);
    g_hash_table_iter_init(&loops, process->epoll_loops);
    for (void *tid, *loop; g_hash_table_iter_next(&loops, &tid, &loop);) {
        const struct batch_reader *reader = g_hash_table_lookup(process->readers_by_thread, tid);
        epoll_loop_resume(loop, GPOINTER_TO_INT(tid),
                          reader ? batch_reader_get_stream(reader) : nullptr,
                          process->shared->kernel_events.flush_ns);
    }
}

void process_list_modules(const struct process *process, GHashTable *modules)
{
    probes_list_modules(process->probes, modules);
}

bool process_needs_syscall_hook(const struct process *process)
{
    return g_hash_table_size(process->epoll_loops) > 0 && !probes_cover_polls(process->probes);
}

static gboolean lacks_agent(void *tid, void *loop, void *unused)
{
    return !epoll_loop_has_agent(loop);
}

bool process_needs_read_hook(const struct process *process)
{
    return g_hash_table_find(process->epoll_loops, lacks_agent, nullptr);
}

void process_find_stalled_loop(struct process *process)
{
    struct capture_backend *backend = process->shared->backend;
    struct loop_registration registration = {.is_provisional = true};
    pid_t tid;
    if (g_hash_table_size(process->readers) == 0 &&
        find_stalled_loop(process->context.pid, process->epoll_loops, &tid, &registration.poll_fd))
        backend->ops->add_running_loop(backend, process->context.pid, tid, &registration);
}
