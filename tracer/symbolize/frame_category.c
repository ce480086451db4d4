#include "frame_category.h"

#include <glib.h>
#include <string.h>

static bool starts_with_any(const char *text, const char *const *prefixes)
{
    for (; text && *prefixes; prefixes++)
        if (g_str_has_prefix(text, *prefixes))
            return true;
    return false;
}

static bool rule_matches(const struct category_rule *rule, const char *path, const char *function)
{
    const char *name = path ? strrchr(path, '/') : nullptr;
    switch (rule->scope) {
    case SCOPE_MODULE_NAME:
        return path && g_str_equal(name ? name + 1 : path, rule->pattern);
    case SCOPE_MODULE_NAME_PREFIX:
        return path && g_str_has_prefix(name ? name + 1 : path, rule->pattern);
    case SCOPE_MODULE_PATH_PART:
        return path && strstr(path, rule->pattern);
    case SCOPE_FUNCTION_PREFIX:
        return function && g_str_has_prefix(function, rule->pattern);
    }
    return false;
}

/* Either a module's `path` or a `function` is given. */
static const struct category_rule *find_rule(const char *path, const char *function)
{
    for (const struct category_rule *const *table = category_rule_tables; *table; table++)
        for (const struct category_rule *rule = *table; rule->pattern; rule++)
            if (rule_matches(rule, path, function))
                return rule;
    return nullptr;
}

enum frame_category categorize_module(const char *path)
{
    static const char *const system_names[] = {"libc.so",  "libm.so",   "libpthread.so",
                                               "ld-",      "libstdc++", "libc++",
                                               "libgcc_s", "[vdso]",    nullptr};
    static const char *const system_directories[] = {"/lib/", "/lib64/", "/usr/lib/", "/usr/lib64/",
                                                     nullptr};
    const struct category_rule *rule = find_rule(path, nullptr);
    if (rule)
        return rule->category;
    g_autofree char *name = g_path_get_basename(path);
    bool is_system_library = starts_with_any(path, system_directories) && strstr(name, ".so");
    return is_system_library || starts_with_any(name, system_names) ? FRAME_SYSTEM : FRAME_USER;
}

/* A compiler has the same directories under any prefix, such as /opt or a conda environment. */
static bool is_system_source(const char *path)
{
    static const char *const prefixes[] = {"/usr/include/", "/usr/local/include/", "/usr/lib/",
                                           "/rustc/", nullptr};
    static const char *const toolchain_directories[] = {
        "/include/c++/",         "/lib/gcc/",      "/lib64/gcc/", "/lib/clang/",
        "/sysroot/usr/include/", "/libstdc++-v3/", "/libcxx/src/"};
    for (size_t i = 0; i < G_N_ELEMENTS(toolchain_directories); i++)
        if (strstr(path, toolchain_directories[i]))
            return true;
    return starts_with_any(path, prefixes);
}

/* For a frame in a user module, which may have libraries linked or inlined into it. */
static enum frame_category categorize_function(const struct frame *frame)
{
    static const char *const system_functions[] = {"__",     "_IO_",  "_dl_",
                                                   "_start", "std::", nullptr};
    const struct category_rule *rule = find_rule(nullptr, frame->function);
    if (rule)
        return rule->category;
    if ((frame->file && is_system_source(frame->file)) ||
        (!frame->file && starts_with_any(frame->function, system_functions)))
        return FRAME_SYSTEM;
    return FRAME_USER;
}

void categorize_frames(enum frame_category code_category, struct frame *frame)
{
    for (; frame; frame = frame->inlined_into)
        frame->category = code_category == FRAME_USER ? categorize_function(frame) : code_category;
}
