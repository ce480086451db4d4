/* Accesses the eBPF state of loop threads through maps, not through the ring buffer. */
#include "internal.h"

#include <bpf/bpf.h>
#include <errno.h>
#include <sys/uio.h>
#include <unistd.h>

static void set_process_scanned(struct capture_backend *backend, pid_t pid)
{
    bpf_map__update_elem(get_skeleton(backend)->maps.traced_processes, &pid, sizeof pid,
                         &(__u8){TRACED_PROCESS_SCANNED}, 1, BPF_EXIST);
}

void ebpf_add_running_loop(struct capture_backend *backend, pid_t pid, pid_t tid,
                           const struct loop_registration *registration)
{
    if (registration->poll_count_address)
        set_process_scanned(backend, pid);
    bpf_map__update_elem(get_skeleton(backend)->maps.running_loops, &tid, sizeof tid, registration,
                         sizeof *registration, BPF_ANY);
}

/* Excludes these processes from a later ebpf_register_running_loops(). */
static void set_all_processes_scanned(struct capture_backend *backend)
{
    const struct bpf_map *loops = get_skeleton(backend)->maps.running_loops;
    pid_t id;
    while (bpf_map__get_next_key(loops, nullptr, &id, sizeof id) == 0)
        bpf_map__delete_elem(loops, &id, sizeof id, 0);
    for (const pid_t *previous_key = nullptr;
         bpf_map__get_next_key(get_skeleton(backend)->maps.traced_processes, previous_key, &id,
                               sizeof id) == 0;
         previous_key = &id)
        set_process_scanned(backend, id);
}

bool ebpf_register_running_loops(struct capture_backend *backend, GError **error)
{
    struct bpf_link *link =
        bpf_program__attach_iter(get_skeleton(backend)->progs.register_running_loops, nullptr);
    int iterator_fd = link ? bpf_iter_create(bpf_link__fd(link)) : -1;
    ssize_t status = -1;
    while (iterator_fd >= 0 && (status = read(iterator_fd, &(char){}, 1)) < 0 && errno == EAGAIN)
        ; /* the iterator yields on a machine with many tasks */
    if (status < 0)
        set_errno_error(error, FAILURE_TRACING, "cannot iterate over the target's threads");
    close(iterator_fd);
    bpf_link__destroy(link);
    set_all_processes_scanned(backend);
    return status >= 0;
}

static void read_thread_stack(pid_t tid, struct stack_copy *stack)
{
    struct iovec local = {stack->bytes, sizeof stack->bytes};
    struct iovec remote = {(void *)stack->address, sizeof stack->bytes};
    ssize_t size = process_vm_readv(tid, &local, 1, &remote, 1, 0);
    stack->size = MAX(size, 0);
}

static bool lookup_thread(const struct capture_backend *backend, uint32_t id,
                          struct loop_thread *thread)
{
    return bpf_map__lookup_elem(get_skeleton(backend)->maps.threads, &id, sizeof id, thread,
                                sizeof *thread, 0) == 0;
}

static void report_off_cpu_thread(struct capture_backend *backend, uint32_t id,
                                  struct sleep_message *sleep_message)
{
    struct loop_thread thread;
    struct loop_thread reread;
    if (!lookup_thread(backend, id, &thread) || !thread.off_cpu.switched_out_ns ||
        (thread.off_cpu.kind == SWITCH_OUT_POLLING && !thread.has_reported &&
         thread.registration.poll_count_address))
        return;
    uint32_t buffer_index = thread.sleep_buffer_id - 1;
    bool has_buffer =
        thread.sleep_buffer_id &&
        bpf_map__lookup_elem(get_skeleton(backend)->maps.sleep_buffers, &buffer_index,
                             sizeof buffer_index, sleep_message, sizeof *sleep_message, 0) == 0;
    if (has_buffer && sleep_message->stack.size == 0)
        read_thread_stack((pid_t)thread.off_cpu.message.tid, &sleep_message->stack);
    /* If the thread has resumed, the copy may be torn, and the ring has the complete interval. */
    if (!lookup_thread(backend, id, &reread) ||
        reread.off_cpu.switched_out_ns != thread.off_cpu.switched_out_ns)
        return;
    sleep_message->off_cpu = thread.off_cpu;
    sleep_message->off_cpu.message.kind = has_buffer ? MESSAGE_SLEEP : MESSAGE_OFF_CPU;
    sleep_message->off_cpu.message.time_ns = 0;
    sleep_message->stack.is_current = true;
    backend->handlers.on_message(backend->handlers.data, &sleep_message->off_cpu.message);
}

void ebpf_report_off_cpu_threads(struct capture_backend *backend)
{
    g_autofree struct sleep_message *sleep_message = g_new(struct sleep_message, 1);
    uint32_t id;
    for (const uint32_t *previous_key = nullptr;
         bpf_map__get_next_key(get_skeleton(backend)->maps.threads, previous_key, &id, sizeof id) ==
         0;
         previous_key = &id)
        report_off_cpu_thread(backend, id, sleep_message);
}
