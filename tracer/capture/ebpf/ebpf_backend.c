#include "ebpf_backend.h"

#include "common/base/clock.h"
#include "internal.h"
#include "tracer/os/proc.h"

#include <errno.h>
#include <poll.h>
#include <sys/syscall.h>
#include <unistd.h>

constexpr uint64_t batch_copy_timeout_ns = 1 * MS;

static void close_backend(struct capture_backend *base)
{
    struct ebpf_backend *backend = (struct ebpf_backend *)base;
    g_clear_pointer(&backend->samplers, g_ptr_array_unref);
    bpf_link__destroy(backend->syscall_hook);
    bpf_link__destroy(backend->read_hook);
    ring_buffer__free(backend->ring);
    loopscope_bpf__destroy(backend->bpf);
    g_free(backend);
}

static struct capture_backend *open_backend(enum session_mode mode,
                                            const struct capture_handlers *handlers, GError **error)
{
    struct ebpf_backend *backend = g_new(struct ebpf_backend, 1);
    *backend = (struct ebpf_backend){
        {&ebpf_backend_ops, *handlers, .next_deadline_ns = UINT64_MAX, .server_name = ""},
        .clock_offset_ns = proc_read_clock_offset_ns(getpid())};
    if (ebpf_load_programs(backend, mode, error) && ebpf_open_ring(backend, error))
        return &backend->base;
    close_backend(&backend->base);
    return nullptr;
}

static bool trace_process(struct capture_backend *backend, pid_t pid)
{
    const struct bpf_map *traced_processes = get_skeleton(backend)->maps.traced_processes;
    struct pollfd process = {(int)syscall(SYS_pidfd_open, pid, 0), POLLIN, 0};
    if (process.fd < 0)
        return false;
    bool is_traced = bpf_map__update_elem(traced_processes, &pid, sizeof pid,
                                          &(__u8){TRACED_PROCESS_UNSCANNED}, 1, BPF_ANY) == 0;
    /* If the process has already exited, nothing else would remove its entry. */
    if (is_traced && poll(&process, 1, 0) != 0) {
        bpf_map__delete_elem(traced_processes, &pid, sizeof pid, 0);
        is_traced = false;
        errno = ESRCH;
    }
    close(process.fd);
    return is_traced;
}

static bool is_tracing_process(const struct capture_backend *backend, pid_t pid)
{
    return bpf_map__lookup_elem(get_skeleton(backend)->maps.traced_processes, &pid, sizeof pid,
                                &(__u8){}, 1, 0) == 0;
}

static bool has_traced_processes(const struct capture_backend *backend)
{
    pid_t first;
    return bpf_map__get_next_key(get_skeleton(backend)->maps.traced_processes, nullptr, &first,
                                 sizeof first) == 0;
}

static struct drop_counts flush_events(struct capture_backend *backend, bool is_final)
{
    ebpf_report_off_cpu_threads(backend);
    if (is_final) /* a complete batch can be queued behind one that is still being copied */
        g_usleep(batch_copy_timeout_ns / US);
    ebpf_drain_events(backend);
    return (struct drop_counts){get_skeleton(backend)->bss->dropped_messages,
                                get_skeleton(backend)->bss->untraced_process_count};
}

static bool set_program_attached(const struct bpf_program *program, struct bpf_link **link,
                                 bool should_attach)
{
    if (!should_attach) {
        bpf_link__destroy(g_steal_pointer(link));
        return true;
    }
    return *link || (*link = bpf_program__attach(program));
}

static bool set_syscall_hooks(struct capture_backend *base, bool should_hook, bool with_reads)
{
    struct ebpf_backend *backend = (struct ebpf_backend *)base;
    const struct bpf_program *on_read = capture_is_tcp_only(base)
                                            ? backend->bpf->progs.on_tcp_receive
                                            : backend->bpf->progs.on_receive;
    backend->bpf->bss->syscalls_are_hooked = should_hook;
    return set_program_attached(on_read, &backend->read_hook, should_hook || with_reads) &&
           set_program_attached(backend->bpf->progs.on_syscall_exit, &backend->syscall_hook,
                                should_hook);
}

static uint64_t get_unclassified_run_ns(const struct capture_backend *base)
{
    const struct ebpf_backend *backend = (const struct ebpf_backend *)base;
    return backend->bpf->bss->unclassified_last_run_ns + backend->clock_offset_ns;
}

static void set_language_config(struct capture_backend *backend, pid_t pid,
                                const struct language_config *config)
{
    const struct bpf_map *map = get_skeleton(backend)->maps.language_configs;
    if (config->language_id)
        bpf_map__update_elem(map, &pid, sizeof pid, config, sizeof *config, BPF_ANY);
    else
        bpf_map__delete_elem(map, &pid, sizeof pid, 0);
}

static struct uprobe *attach_uprobe(struct capture_backend *backend, pid_t pid, int fd,
                                    struct probe_site site)
{
    return uprobe_attach(get_uprobe_programs(get_skeleton(backend)), pid, fd, site);
}

const struct capture_backend_ops ebpf_backend_ops = {
    .can_attach = true,
    .open_backend = open_backend,
    .close_backend = close_backend,
    .trace_process = trace_process,
    .drain_events = ebpf_drain_events,
    .flush_events = flush_events,
    .is_tracing_process = is_tracing_process,
    .has_traced_processes = has_traced_processes,
    .add_running_loop = ebpf_add_running_loop,
    .register_running_loops = ebpf_register_running_loops,
    .set_syscall_hooks = set_syscall_hooks,
    .get_unclassified_run_ns = get_unclassified_run_ns,
    .set_language_config = set_language_config,
    .attach_uprobe = attach_uprobe,
    .detach_uprobe = uprobe_detach,
    .retire_uprobe = uprobe_retire,
};
