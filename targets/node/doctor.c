#include "doctor.h"

#include "launch.h"
#include "target.h"
#include "targets/node/v8/versions.h"
#include "tracer/os/sudo_user.h"

#include <unistd.h>

/* Checks with the credentials of the user who would run the command. */
static bool check_agent(GError **error)
{
    switch_fs_credentials();
    bool is_readable = node_check_agent(error);
    restore_fs_credentials();
    return is_readable;
}

void node_inspect_system(bool has_ebpf, struct feature_list *list)
{
    g_autoptr(GError) error = nullptr;
    g_autofree char *remedy =
        check_agent(&error)
            ? nullptr
            : g_strdup_printf("%s; use 'make install' or the package", error->message);
    feature_list_check(list, !remedy, "The preload for launched Node programs", remedy);
}

static char *format_supported_majors(void)
{
    GString *majors = g_string_new(nullptr);
    size_t count;
    const struct v8_version *versions = v8_get_versions(&count);
    for (size_t i = 0; i < count; i++)
        g_string_append_printf(majors, "%s%d", i ? ", " : "", versions[i].node_major);
    return g_string_free(majors, false);
}

static void add_node_import(const char *name, uint64_t address, uint64_t size, void *names)
{
    if (g_regex_match_simple("^(napi_|uv_|_ZNK?2v8)", name, G_REGEX_RAW, 0))
        g_hash_table_add(names, g_strdup(name));
}

static void remove_import(const char *name, uint64_t address, uint64_t size, void *names)
{
    g_hash_table_remove(names, name);
}

/* Returns a symbol that the addon needs and no module of `program` exports, or NULL. */
static char *find_missing_symbol(const struct inspected_program *program)
{
    g_autoptr(GHashTable) imports = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    g_autofree char *path = node_find_agent_file("loopscope.node");
    struct module *addon =
        path ? module_cache_get(program->module_cache, getpid(), path, path) : nullptr;
    if (addon)
        module_for_each_import(addon, add_node_import, imports);
    for (guint i = 0; i < program->modules->len; i++)
        module_for_each_symbol(program->modules->pdata[i], true, remove_import, imports);
    g_autoptr(GList) missing = g_hash_table_get_keys(imports);
    return missing ? g_strdup(missing->data) : nullptr;
}

/* Returns why the preload would not record `program`, or NULL. */
static char *format_preload_obstacle(const struct inspected_program *program,
                                     const struct v8_build *build)
{
    g_autofree char *majors = format_supported_majors();
    g_autofree char *symbol = find_missing_symbol(program);
    if (!check_agent(nullptr))
        return g_strdup("this needs the preload");
    if (build->major < v8_get_versions(&(size_t){})->major)
        return g_strdup_printf("the preload does not run in this version; use Node %s", majors);
    if (symbol)
        return g_strdup_printf("it does not export %s, which the preload needs; use Node %s",
                               symbol, majors);
    return g_strdup(program->pid ? "start it under loopscope, as in: loopscope run -- node app.js"
                                 : nullptr);
}

/* With eBPF, frames are read from the heap. Without it, the preload asks V8 for them. */
static void check_frames(const struct inspected_program *program, enum v8_support support,
                         const char *preload_obstacle, struct feature_list *list)
{
    static const struct {
        enum availability availability;
        const char *limitation;
    } answers[] = {
        [V8_UNSUPPORTED] = {FEATURE_UNAVAILABLE,
                            "this V8's heap cannot be read, so stacks have native frames only"},
        [V8_NAMES_ONLY] = {FEATURE_UNAVAILABLE,
                           "this V8's interpreter has changed, so frames have no lines"},
        [V8_DERIVED] = {FEATURE_UNVERIFIED, "this V8 is untested, so a recording validates each "
                                            "frame, and leaves out a name or line that fails"},
        [V8_VERIFIED] = {FEATURE_AVAILABLE, ""},
    };
    const char *name = "JavaScript functions, files and lines";
    g_autofree char *majors = format_supported_majors();
    g_autofree char *remedy = g_strdup_printf("%s; the supported versions are Node %s on x86-64",
                                              answers[support].limitation, majors);
    if (program->has_ebpf)
        feature_list_add(list, answers[support].availability, name, remedy);
    else if (preload_obstacle || support == V8_VERIFIED)
        feature_list_check(list, !preload_obstacle, name, preload_obstacle);
    else
        feature_list_add(list, FEATURE_UNVERIFIED, name,
                         "this V8 is untested, and may not give stacks");
}

char *node_inspect_program(const struct inspected_program *program, struct feature_list *list)
{
    struct module *node = inspection_find_module(program, module_is_node);
    if (!node)
        return nullptr;
    struct v8_build build = v8_inspect_build(node);
    g_autofree char *version = v8_format_version(&build);
    g_autofree char *preload_obstacle = format_preload_obstacle(program, &build);
    inspection_check_with_ebpf(program, list, true, "Stalls with native stacks, and socket waits",
                               nullptr);
    inspection_check_with_ebpf(
        program, list, inspection_has_uprobe(program, UPROBE_TIMERS),
        "Phases when attached with -p",
        "it lacks the symbol node::Environment::RunTimers; use an official build");
    check_frames(program, build.layout.support, preload_obstacle, list);
    inspection_check_with_ebpf(program, list, inspection_has_uprobe(program, UPROBE_SUBMIT_WORK),
                               "Jobs that wait for the thread pool",
                               "its libuv is stripped; use an official build of Node");
    feature_list_check(list, !preload_obstacle,
                       "A record of each timer, immediate, tick and microtask", preload_obstacle);
    return g_strdup_printf("Node, with V8 %s", *version ? version : "of an unknown version");
}
