#include "cgroup.h"

#include <dirent.h>
#include <stdlib.h>

static bool is_cgroup(const char *directory)
{
    g_autofree char *list = g_build_filename(directory, "cgroup.procs", nullptr);
    return g_file_test(list, G_FILE_TEST_IS_REGULAR);
}

char *cgroup_find_directory(const char *path, GError **error)
{
    g_autofree char *mounted_path = g_build_filename("/sys/fs/cgroup", path, nullptr);
    if (*path && (is_cgroup(path) || is_cgroup(mounted_path)))
        return g_canonicalize_filename(is_cgroup(path) ? path : mounted_path, nullptr);
    set_error(error, FAILURE_INPUT,
              "'%s' is not a cgroup: it has no cgroup.procs, here or under /sys/fs/cgroup", path);
    return nullptr;
}

static void add_processes(const char *directory, GArray *pids)
{
    g_autofree char *path = g_build_filename(directory, "cgroup.procs", nullptr);
    g_autofree char *list = nullptr;
    if (!g_file_get_contents(path, &list, nullptr, nullptr))
        return;
    for (char *rest = list; rest;) {
        pid_t pid = (pid_t)strtol(strsep(&rest, "\n"), nullptr, 10);
        if (pid > 0) /* 0 is one outside our PID namespace */
            g_array_append_val(pids, pid);
    }
    DIR *children = opendir(directory);
    for (const struct dirent *child; children && (child = readdir(children));) {
        if (child->d_type == DT_DIR && !g_str_equal(child->d_name, ".") &&
            !g_str_equal(child->d_name, "..")) {
            g_autofree char *child_directory = g_build_filename(directory, child->d_name, nullptr);
            add_processes(child_directory, pids);
        }
    }
    g_clear_pointer(&children, closedir);
}

GArray *cgroup_list_processes(const char *directory)
{
    GArray *pids = g_array_new(false, false, sizeof(pid_t));
    add_processes(directory, pids);
    return pids;
}
