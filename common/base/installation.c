#include "installation.h"

#include <glib.h>
#include <stdlib.h>

char *installation_find_file(const char *const *directories, const char *name)
{
    g_autofree char *self = g_file_read_link("/proc/self/exe", nullptr);
    g_autofree char *executable_directory = self ? g_path_get_dirname(self) : nullptr;
    for (; executable_directory && *directories; directories++) {
        g_autofree char *directory = g_canonicalize_filename(*directories, executable_directory);
        g_autofree char *path = g_build_filename(directory, name, nullptr);
        char *real_path = realpath(path, nullptr);
        if (real_path)
            return real_path;
    }
    return nullptr;
}
