/* Loads and attaches the programs that this kernel supports. */
#include "internal.h"
#include "sampler.h"
#include "tracer/os/proc.h"
#include "tracer/os/syscalls.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    RECORDING_RING_BYTES = 32 << 20,
    WATCH_RING_BYTES = 8 << 20,
};

static int log_libbpf_message(enum libbpf_print_level level, const char *format, va_list arguments)
    G_GNUC_PRINTF(2, 0);

static int log_libbpf_message(enum libbpf_print_level level, const char *format, va_list arguments)
{
    if (level != LIBBPF_DEBUG)
        g_logv("libbpf", G_LOG_LEVEL_DEBUG, format, arguments);
    return 0;
}

/*
 * The generic socket tracepoints were added in Linux 6.3. Probing first also makes libbpf 1.1
 * detect here that it may not search kernel modules, which during a load would be an error.
 */
static void select_socket_programs(struct loopscope_bpf *bpf)
{
    bool supports_all_sockets =
        bpf_program__set_attach_target(bpf->progs.on_data_ready, 0, "sk_data_ready") == 0;
    bpf_program__set_autoload(bpf->progs.on_data_ready, supports_all_sockets);
    bpf_program__set_autoload(bpf->progs.on_receive, supports_all_sockets);
    bpf_program__set_autoload(bpf->progs.on_tcp_segment, !supports_all_sockets);
    bpf_program__set_autoload(bpf->progs.on_tcp_connection, !supports_all_sockets);
    bpf_program__set_autoload(bpf->progs.on_tcp_receive, !supports_all_sockets);
    bpf_program__set_autoattach(bpf->progs.on_receive, false);
    bpf_program__set_autoattach(bpf->progs.on_tcp_receive, false);
}

static bool load_skeleton(struct ebpf_backend *backend, enum session_mode mode)
{
    struct stat pid_namespace;
    if (stat("/proc/self/ns/pid", &pid_namespace) != 0 || !(backend->bpf = loopscope_bpf__open()))
        return false;
    struct loopscope_bpf *bpf = backend->bpf;
    bpf->rodata->ring_bytes = mode == SESSION_MODE_WATCH ? WATCH_RING_BYTES : RECORDING_RING_BYTES;
    bpf_map__set_max_entries(bpf->maps.ring, bpf->rodata->ring_bytes);
    bpf->rodata->tracer_pid_namespace = pid_namespace.st_ino;
    for (int number = 0; number < SYSCALL_LIMIT; number++)
        bpf->rodata->wait_target_kinds[number] = get_syscall_info(number)->target_kind;
    select_socket_programs(bpf);
    bpf_program__set_autoload(bpf->progs.register_running_loops, mode != SESSION_MODE_LAUNCH);
    bpf_program__set_autoattach(bpf->progs.register_running_loops, false);
    bpf_program__set_autoattach(bpf->progs.on_syscall_exit, false);
    uprobe_select_program(get_uprobe_programs(bpf));
    bool is_loaded = loopscope_bpf__load(bpf) == 0;
    if (!is_loaded && errno == EACCES) /* the verifier rejected a program */
        errno = EINVAL;
    return is_loaded;
}

static bool start_programs(struct ebpf_backend *backend, enum session_mode mode)
{
    if (!proc_has_mapping_links()) { /* needed to open a loop's batch memfd */
        errno = EPERM;
        return false;
    }
    return load_skeleton(backend, mode) && loopscope_bpf__attach(backend->bpf) == 0 &&
           uprobe_is_permitted(get_uprobe_programs(backend->bpf)) &&
           (backend->samplers = samplers_start(backend->bpf->progs.on_clock));
}

static bool set_load_error(const struct loopscope_bpf *bpf, GError **error)
{
    if (errno == EACCES && bpf && bpf->links.on_switch)
        return set_error(
            error, FAILURE_TRACING,
            "not permitted to open perf events: add CAP_SYS_ADMIN. On Linux 6.12 or later, it is "
            "enough to lower kernel.perf_event_paranoid to 2");
    if (errno == EPERM || errno == EACCES)
        return set_error(
            error, FAILURE_TRACING, "not permitted to load eBPF programs: %s",
            geteuid() ? "run loopscope with sudo"
                      : "in a container, add CAP_BPF, CAP_PERFMON and CAP_CHECKPOINT_RESTORE");
    return set_error(error, FAILURE_TRACING,
                     "cannot load the eBPF programs: %s. They need Linux 6.1 or later with BTF; "
                     "G_MESSAGES_DEBUG=libbpf shows the details",
                     g_strerror(errno));
}

bool ebpf_load_programs(struct ebpf_backend *backend, enum session_mode mode, GError **error)
{
    libbpf_set_print(log_libbpf_message);
    if (!start_programs(backend, mode))
        return set_load_error(backend->bpf, error);
    backend->base.features =
        CAPTURE_PROCESS_TREE | CAPTURE_KERNEL_EVENTS | CAPTURE_UPROBES |
        (bpf_program__autoload(backend->bpf->progs.on_data_ready) ? CAPTURE_ALL_SOCKETS : 0) |
        (uprobe_has_multi_links() ? CAPTURE_CONCURRENT_UPROBES : 0);
    return true;
}
