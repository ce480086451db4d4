#include "kernel_features.h"

#include <sched.h>
#include <sys/mount.h>

static const char btf_path[] = "/sys/kernel/btf/vmlinux";

struct kernel_btf {
    char *bytes;
    size_t size;
    char *tracepoint; /* the tracepoint's name within `bytes`, or nullptr */
};

static struct kernel_btf read_kernel_btf(void)
{
    static const char name[] = "btf_trace_sk_data_ready";
    struct kernel_btf btf;
    cr_assert(g_file_get_contents(btf_path, &btf.bytes, &btf.size, nullptr));
    btf.tracepoint = memmem(defer_free(btf.bytes, g_free), btf.size, name, sizeof name);
    return btf;
}

bool kernel_has_socket_tracepoints(void)
{
    return read_kernel_btf().tracepoint != nullptr;
}

void hide_socket_tracepoints(void)
{
    struct kernel_btf btf = read_kernel_btf();
    if (btf.tracepoint)
        *btf.tracepoint = 'x';
    cr_assert(g_file_set_contents("types", btf.bytes, (gssize)btf.size, nullptr));
    cr_assert(unshare(CLONE_NEWNS) == 0 &&
              mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr) == 0 &&
              mount("types", btf_path, nullptr, MS_BIND, nullptr) == 0);
}
