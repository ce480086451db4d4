#include "features.h"

#include "tracer/capture/backend.h"
#include "tracer/loops/loop_kind.h"
#include "tracer/os/proc.h"
#include "tracer/os/sudo_user.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void add_kernel_features(const struct capture_backend *backend, struct feature_list *list)
{
    feature_list_check(list, capture_has_feature(backend, CAPTURE_KERNEL_EVENTS),
                       "The moment that data or a connection reaches a TCP socket", nullptr);
    feature_list_check(list, capture_has_feature(backend, CAPTURE_ALL_SOCKETS),
                       "The same for Unix and UDP sockets",
                       "this needs Linux 6.3; until then, their waits are upper bounds on "
                       "libloopscope, and unknown in other programs");
    feature_list_check(
        list, capture_has_feature(backend, CAPTURE_CONCURRENT_UPROBES),
        "Probes that attach and detach side by side",
        "this needs Linux 6.10; until then, each traced process starts and ends more slowly");
}

struct feature_list *probe_system_features(bool *has_ebpf)
{
    struct feature_list *list = feature_list_new();
    g_autoptr(GError) error = nullptr;
    struct capture_backend *backend =
        capture_backend_open(SESSION_MODE_ATTACH, &(struct capture_handlers){}, nullptr, &error);
    *has_ebpf = backend;
    list->title = g_strdup("This machine");
    feature_list_check(list, *has_ebpf, "eBPF: stalls, stacks, system calls, and attaching with -p",
                       error ? error->message : nullptr);
    if (backend)
        add_kernel_features(backend, list);
    capture_backend_close(backend);
    for (const struct loop_kind_ops *const *kind = loop_kinds; *kind; kind++)
        if ((*kind)->inspect_system)
            (*kind)->inspect_system(*has_ebpf, list);
    return list;
}

/* `link` opens the file whose path in the program's own mount namespace is `path`. */
static bool add_module(struct inspected_program *program, const char *link, const char *path)
{
    struct module *module =
        module_cache_get(program->module_cache, program->pid ?: getpid(), link, path);
    if (module && !g_ptr_array_find(program->modules, module, nullptr))
        g_ptr_array_add(program->modules, module);
    return module;
}

static bool add_executable(struct inspected_program *program, const char *link, const char *path,
                           GError **error)
{
    if (access(link, R_OK) != 0)
        return set_errno_error(error, FAILURE_INPUT, "cannot read %s", path);
    return add_module(program, link, path) ||
           set_error(error, FAILURE_INPUT,
                     "%s is not a 64-bit ELF program; for a script, name its interpreter", path);
}

static void add_mapping(const struct proc_mapping *mapping, void *data)
{
    struct inspected_program *program = data;
    g_autofree char *link = g_strdup_printf("/proc/%d/root%s", program->pid, mapping->name);
    if (mapping->is_code && mapping->inode)
        add_module(program, link, mapping->name);
}

static void drop_child_privileges(void *unused)
{
    if (!drop_privileges())
        _exit(1);
}

/* Uses ldd, because only the dynamic linker knows the library search result. */
static void add_linked_libraries(struct inspected_program *program, const char *executable_path)
{
    g_autofree char *listing = nullptr;
    g_autoptr(GMatchInfo) match = nullptr;
    g_autoptr(GRegex) path_in_line = g_regex_new("=> (/.*) \\(0x", G_REGEX_RAW, 0, nullptr);
    g_spawn_sync(nullptr, (char *[]){"ldd", (char *)executable_path, nullptr}, nullptr,
                 G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL, drop_child_privileges, nullptr,
                 &listing, nullptr, nullptr, nullptr);
    for (g_regex_match(path_in_line, listing ?: "", 0, &match); g_match_info_matches(match);
         g_match_info_next(match, nullptr)) {
        g_autofree char *path = g_match_info_fetch(match, 1);
        add_module(program, path, path);
    }
}

static struct feature_list *inspect_modules(struct inspected_program *program, const char *path)
{
    struct feature_list *list = feature_list_new();
    g_autofree char *description = nullptr;
    if (program->pid)
        proc_for_each_mapping(program->pid, add_mapping, program);
    else
        add_linked_libraries(program, path);
    for (const struct loop_kind_ops *const *kind = loop_kinds; *kind && !description; kind++)
        description = (*kind)->inspect_program(program, list);
    list->title = g_strdup_printf("%s: %s", path, description);
    return list;
}

static struct feature_list *inspect_program(pid_t pid, const char *link, const char *path,
                                            bool has_ebpf, GError **error)
{
    g_autoptr(GPtrArray) modules = g_ptr_array_new();
    struct inspected_program program = {pid, modules, module_cache_new(), has_ebpf};
    struct feature_list *list =
        add_executable(&program, link, path, error) ? inspect_modules(&program, path) : nullptr;
    module_cache_free(program.module_cache);
    return list;
}

struct feature_list *probe_process_features(pid_t pid, bool has_ebpf, GError **error)
{
    g_autofree char *link = g_strdup_printf("/proc/%d/exe", pid);
    g_autofree char *path = realpath(link, nullptr) ?: g_file_read_link(link, nullptr);
    if (path)
        return inspect_program(pid, link, path, has_ebpf, error);
    errno = errno == ENOENT ? ESRCH : errno;
    set_errno_error(error, FAILURE_INPUT, "cannot inspect process %d", pid);
    return nullptr;
}

struct feature_list *probe_program_features(const char *name, bool has_ebpf, GError **error)
{
    g_autofree char *found = strchr(name, '/') ? nullptr : g_find_program_in_path(name);
    g_autofree char *path = realpath(found ?: name, nullptr);
    if (path)
        return inspect_program(0, path, path, has_ebpf, error);
    set_errno_error(error, FAILURE_INPUT, "cannot find %s", name);
    return nullptr;
}
