/* Finds a process's code and batches in its memory map, and attaches to them. */
#include "process_state.h"

#include "common/base/clock.h"
#include "tracer/loops/loop_kind.h"
#include "tracer/os/proc.h"
#include "tracer/symbolize/language.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

struct scan {
    struct process *process;
    GArray *code;
    GHashTable *batch_links; /* by inode */
};

/* Records the first error, except those caused by the process exiting during the scan. */
static void record_failure(const struct process *process, const char *operation)
{
    GError **error = &process->shared->error;
    if (*error || errno == ENOENT || errno == ESRCH || errno == ENOEXEC || errno == EAGAIN)
        return;
    if (errno == EPROTO)
        set_error(error, FAILURE_TRACING,
                  "process %d uses a version of libloopscope that this loopscope does not know",
                  process->context.pid);
    else
        set_errno_error(error, FAILURE_TRACING, "cannot %s of process %d", operation,
                        process->context.pid);
}

static void add_code(struct scan *scan, const struct proc_mapping *mapping)
{
    struct process *process = scan->process;
    struct module_cache *cache = process->shared->modules;
    struct module *module =
        mapping->inode ? module_cache_get(cache, process->context.pid, mapping->link, mapping->name)
                       : module_cache_get_vdso(cache);
    uint64_t bias;
    if (!module) {
        record_failure(process, "open the code");
        return;
    }
    if (module_compute_load_bias(module, mapping->start, mapping->end, mapping->offset, &bias))
        address_ranges_add(scan->code,
                           (struct address_range){mapping->start, mapping->end, module, bias});
    if (process_has_feature(process, CAPTURE_UPROBES) &&
        !probes_attach_batches(process->probes, module))
        record_failure(process, "attach to a probe");
}

static void visit_mapping(const struct proc_mapping *mapping, void *data)
{
    struct scan *scan = data;
    if (strcmp(mapping->name, "/memfd:" BATCH_FILE_NAME) == 0 &&
        process_has_feature(scan->process, CAPTURE_PROCESS_TREE))
        g_hash_table_insert(scan->batch_links, GSIZE_TO_POINTER(mapping->inode),
                            g_strdup(mapping->link));
    else if (mapping->is_code)
        add_code(scan, mapping);
}

void process_attach_loop_uprobes(struct process *process)
{
    unsigned excluded = process->runtime_kind ? process->runtime_kind->excluded_uprobes : 0;
    if (process->jobs)
        return;
    process->jobs = job_tracker_new(process->epoll_loops, process->context.wakeups);
    if (!probes_attach_loop_uprobes(process->probes, &process->code, excluded))
        record_failure(process, "attach to a probe");
}

/* A worker thread has polled by the time that it loads the agent, and stays one loop. */
static struct stream *steal_loop_stream(void *data, pid_t tid)
{
    const struct process *process = data;
    struct epoll_loop *loop = g_hash_table_lookup(process->epoll_loops, GINT_TO_POINTER(tid));
    return loop ? epoll_loop_steal_stream(loop) : nullptr;
}

/* The agent reports callbacks, and the kernel the polls and arrivals between them. */
static void merge_with_epoll_loop(struct process *process, const struct batch_reader *reader)
{
    if (!g_hash_table_contains(process->epoll_loops, GINT_TO_POINTER(batch_reader_get_tid(reader))))
        process_add_epoll_loop(process, batch_reader_get_tid(reader),
                               batch_reader_get_registration(reader)->poll_fd, reader, 0);
    probes_detach_phase_uprobes(process->probes);
    process_attach_loop_uprobes(process);
}

static bool open_reader(struct process *process, void *inode, const char *link, bool was_running)
{
    struct batch_reader *reader =
        batch_reader_open(&process->context, link, was_running, steal_loop_stream, process);
    if (!reader) {
        record_failure(process, "read the events");
        return false;
    }
    if (process_has_feature(process, CAPTURE_UPROBES) &&
        !probes_have_batch_probe(process->probes) && !process->shared->error)
        set_error(
            &process->shared->error, FAILURE_TRACING,
            "cannot find libloopscope's probes in process %d: the file that holds them has lost "
            "its notes, or is past a limit",
            process->context.pid);
    struct epoll_loop *previous_loop =
        g_hash_table_lookup(process->epoll_loops, GINT_TO_POINTER(batch_reader_get_tid(reader)));
    if (previous_loop && epoll_loop_get_stream(previous_loop) != batch_reader_get_stream(reader))
        process_close_epoll_loop(process, batch_reader_get_tid(reader), EVENT_CLOSE,
                                 clock_now_ns());
    g_hash_table_insert(process->readers, inode, reader);
    g_hash_table_insert(process->readers_by_thread, GINT_TO_POINTER(batch_reader_get_tid(reader)),
                        reader);
    if (!batch_reader_counts_polls(reader) && process_has_feature(process, CAPTURE_KERNEL_EVENTS))
        merge_with_epoll_loop(process, reader);
    if (was_running)
        process->shared->backend->ops->add_running_loop(
            process->shared->backend, process->context.pid, batch_reader_get_tid(reader),
            batch_reader_get_registration(reader));
    return true;
}

static void open_readers(struct process *process, GHashTable *links, bool was_running)
{
    GHashTableIter batches;
    g_hash_table_iter_init(&batches, links);
    for (void *inode, *link; g_hash_table_iter_next(&batches, &inode, &link);)
        if (!g_hash_table_contains(process->batches, inode) &&
            !open_reader(process, inode, link, was_running))
            g_hash_table_iter_remove(&batches);
    g_hash_table_unref(process->batches);
    process->batches = g_hash_table_ref(links);
}

/* A message can be read long after its thread has exited, and `tid` may have been reused. */
static bool is_thread_traced(struct process *process, pid_t tid)
{
    const struct capture_backend *backend = process->shared->backend;
    pid_t pid = process->context.pid;
    if (!capture_has_feature(backend, CAPTURE_PROCESS_TREE) ||
        backend->ops->is_tracing_process(backend, pid))
        return proc_has_thread(pid, tid);
    g_auto(GStrv) command = proc_read_command(pid); /* a zombie has none */
    process->context.is_pid_reused = command != nullptr;
    return false;
}

static void attach_language(struct process *process)
{
    struct code_map *code = &process->code;
    struct capture_backend *backend = process->shared->backend;
    struct language_attachment attachment =
        code->language->attach_process(code->pid, code_map_find_runtime(code)->item);
    g_autofree char *version = attachment.unsupported_version;
    code->language_instance = attachment.instance;
    backend->ops->set_language_config(backend, code->pid, &attachment.config);
    if (version)
        trace_writer_record_unsupported_runtime(
            process->shared->writer, (struct runtime_version){attachment.runtime_name, version});
}

static void set_up_runtime(struct process *process, pid_t tid)
{
    const struct loop_kind_ops *kind = loop_kind_find_by_runtime(&process->code);
    if (process_has_feature(process, CAPTURE_KERNEL_EVENTS))
        attach_language(process);
    process->runtime_kind = kind;
    process->is_ignored = kind && kind->should_ignore_process && kind->should_ignore_process(tid);
}

void process_scan(struct process *process, pid_t tid, bool was_running)
{
    g_autoptr(GHashTable) batch_links = g_hash_table_new_full(nullptr, nullptr, nullptr, g_free);
    g_autoptr(GArray) code = address_ranges_new();
    uint64_t start_ns = clock_now_ns();
    bool had_language = process->code.language;
    if (!is_thread_traced(process, tid))
        return;
    if (!proc_for_each_mapping(tid, visit_mapping, &(struct scan){process, code, batch_links}))
        record_failure(process, "read the memory map");
    if (code->len == 0) /* the thread has exited; other threads' loops may still run */
        return;
    process->scanned_ns = start_ns;
    if (code_map_has_conflict(&process->code, code))
        process_for_each_reader(process, batch_reader_invalidate_addresses);
    code_map_update(&process->code, code);
    if (!had_language && process->code.language)
        set_up_runtime(process, tid);
    /* Open readers only after the probes are attached, so that no batch is missed. */
    if (!process->is_ignored)
        open_readers(process, batch_links, was_running);
}

uint64_t process_get_scan_time_ns(const struct process *process)
{
    return process->scanned_ns;
}

void process_adopt_batch(struct process *process, int fd)
{
    g_autofree char *link = g_strdup_printf("/proc/self/fd/%d", fd);
    struct stat file;
    if (!process->is_ignored && fstat(fd, &file) == 0 &&
        !g_hash_table_contains(process->readers, GSIZE_TO_POINTER(file.st_ino)))
        open_reader(process, GSIZE_TO_POINTER(file.st_ino), link, false);
}
