/*
 * A perf event works on every kernel, but all perf uprobes on a machine attach and detach under
 * one lock, which a detach holds for tens of milliseconds. A test suite of short programs would
 * queue on it. The multi-uprobe link of Linux 6.6 has no such lock, so it is tried first. Debian
 * 12's libbpf and headers predate it, hence the system call by hand.
 */
#include "uprobe.h"

#include <bpf/bpf.h>
#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    MULTI_UPROBE_ATTACH_TYPE = 48, /* BPF_TRACE_UPROBE_MULTI */
    MAX_DETACH_THREADS = 256,
    MAX_RETIRED_UPROBES = 32,
};

struct uprobe {
    int multi_link; /* or -1 */
    struct bpf_link *perf_link;
};

static GThreadPool *detach_pool;
static GQueue retired_uprobes;
static bool is_fast_exit_enabled;

static int create_multi_link(int program, pid_t pid, const char *path,
                             const struct probe_site *site)
{
    struct {
        __u32 program, target, attach_type, flags;
        const void *path, *offsets, *semaphore_offsets, *cookies;
        __u32 count, probe_flags, pid, padding;
    } request = {
        .program = program,
        .attach_type = MULTI_UPROBE_ATTACH_TYPE,
        .path = path,
        .offsets = &site->offset,
        .semaphore_offsets = &site->semaphore_offset,
        .cookies = &(uint64_t){site->kind},
        .count = 1,
        .pid = pid,
    };
    return (int)syscall(SYS_bpf, BPF_LINK_CREATE, &request, sizeof request);
}

/*
 * A kernel with multi-uprobe links rejects a directory with EBADF. The first versions traced only a
 * process's main thread, and the fix for that also rejects a pid of -1.
 */
bool uprobe_has_multi_links(void)
{
    const struct bpf_insn empty_program[] = {{BPF_ALU64 | BPF_MOV | BPF_K}, {BPF_JMP | BPF_EXIT}};
    const struct probe_site site = {};
    LIBBPF_OPTS(bpf_prog_load_opts, options,
                .expected_attach_type = (enum bpf_attach_type)MULTI_UPROBE_ATTACH_TYPE);
    int program = bpf_prog_load(BPF_PROG_TYPE_KPROBE, nullptr, "GPL", empty_program,
                                G_N_ELEMENTS(empty_program), &options);
    if (program < 0)
        return false;
    bool is_supported = create_multi_link(program, 0, "/", &site) < 0 && errno == EBADF &&
                        create_multi_link(program, -1, "/", &site) < 0 && errno == EINVAL;
    close(program);
    return is_supported;
}

void uprobe_select_program(struct uprobe_programs programs)
{
    bool has_multi_links = uprobe_has_multi_links();
    bpf_program__set_autoload(programs.by_multi_link, has_multi_links);
    bpf_program__set_autoload(programs.by_perf_event, !has_multi_links);
    bpf_program__set_expected_attach_type(programs.by_multi_link,
                                          (enum bpf_attach_type)MULTI_UPROBE_ATTACH_TYPE);
}

/* The kernel checks permissions before the path, and "/" can never be probed. */
bool uprobe_is_permitted(struct uprobe_programs programs)
{
    return bpf_program__autoload(programs.by_multi_link) ||
           (!bpf_program__attach_uprobe(programs.by_perf_event, false, 0, "/", 0) &&
            errno != EACCES);
}

struct uprobe *uprobe_attach(struct uprobe_programs programs, pid_t pid, int fd,
                             struct probe_site site)
{
    char path[32];
    struct uprobe uprobe = {.multi_link = -1};
    snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    if (bpf_program__autoload(programs.by_multi_link)) {
        uprobe.multi_link =
            create_multi_link(bpf_program__fd(programs.by_multi_link), pid, path, &site);
    } else {
        LIBBPF_OPTS(bpf_uprobe_opts, options, .ref_ctr_offset = site.semaphore_offset,
                    .bpf_cookie = site.kind);
        uprobe.perf_link = bpf_program__attach_uprobe_opts(programs.by_perf_event, pid, path,
                                                           site.offset, &options);
    }
    return uprobe.multi_link >= 0 || uprobe.perf_link ? g_memdup2(&uprobe, sizeof uprobe) : nullptr;
}

static void detach_synchronously(void *data, void *unused)
{
    g_autofree struct uprobe *uprobe = data;
    if (uprobe->multi_link >= 0)
        close(uprobe->multi_link);
    bpf_link__destroy(uprobe->perf_link);
}

void uprobe_detach(struct uprobe *uprobe)
{
    if (!detach_pool)
        detach_pool =
            g_thread_pool_new(detach_synchronously, nullptr, MAX_DETACH_THREADS, false, nullptr);
    g_thread_pool_push(detach_pool, uprobe, nullptr);
}

void uprobe_enable_fast_exit(void)
{
    is_fast_exit_enabled = true;
}

void uprobe_retire(struct uprobe *uprobe)
{
    if (!is_fast_exit_enabled || uprobe->perf_link) {
        uprobe_detach(uprobe);
        return;
    }
    g_queue_push_tail(&retired_uprobes, uprobe);
    if (retired_uprobes.length > MAX_RETIRED_UPROBES)
        uprobe_detach(g_queue_pop_head(&retired_uprobes));
}

/*
 * The last close() of a link blocks. EOF on the pipe signals that the parent has closed its links.
 */
static G_NORETURN void exit_after_parent(int pipe_fds[2])
{
    close(pipe_fds[1]);
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        close(fd);
    TEMP_FAILURE_RETRY(read(pipe_fds[0], &(char){}, 1));
    _exit(0);
}

static void detach_retired_in_child(void)
{
    int pipe_fds[2] = {-1, -1};
    if (pipe2(pipe_fds, O_CLOEXEC) == 0 && fork() == 0)
        exit_after_parent(pipe_fds);
    for (void *uprobe; (uprobe = g_queue_pop_head(&retired_uprobes));)
        detach_synchronously(uprobe, nullptr);
    close(pipe_fds[0]);
    close(pipe_fds[1]);
}

void uprobe_wait_until_detached(void)
{
    if (detach_pool)
        g_thread_pool_free(g_steal_pointer(&detach_pool), false, true);
    if (retired_uprobes.length)
        detach_retired_in_child();
}
