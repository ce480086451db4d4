#include "loop_profile.h"

const struct loop_profile *find_loop_profile(const char *name)
{
    static const struct loop_profile unknown_profile = {.display_name = "the loop"};
    for (const struct loop_profile *const *profile = loop_profiles; *profile; profile++)
        if (g_str_equal((*profile)->name, name))
            return *profile;
    return &unknown_profile;
}

const char *find_library_path(const char *path)
{
    for (const struct loop_profile *const *profile = loop_profiles; *profile; profile++) {
        const char *directory = (*profile)->package_directory;
        const char *package_path = directory ? g_strrstr(path, directory) : nullptr;
        if (package_path)
            return package_path;
        if ((*profile)->builtin_prefix && g_str_has_prefix(path, (*profile)->builtin_prefix))
            return path;
    }
    return nullptr;
}

const char *find_omitted_microtasks_note(const struct trace_loop *loop)
{
    return loop->recorded_queues & 1U << QUEUE_MICROTASK
               ? nullptr
               : find_loop_profile(loop->kind)->omitted_microtasks_note;
}
