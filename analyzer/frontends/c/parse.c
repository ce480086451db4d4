#include "parse.h"

#include "common/base/installation.h"
#include "compile_flags.h"
#include "parse_errors.h"

#include <errno.h>
#include <unistd.h>

#define MAX_BRACKET_DEPTH "10000" /* GCC has no limit */

static void add_runtime_headers(GStrvBuilder *arguments)
{
    g_autofree char *headers =
        installation_find_file((const char *[]){"include", "../../include", nullptr}, "loopscope");
    g_autofree char *directory = headers ? g_path_get_dirname(headers) : nullptr;
    if (directory)
        g_strv_builder_add_many(arguments, "-idirafter", directory, nullptr);
}

/* `standard_flag` may be NULL. */
static struct parsed_unit *parse_with_standard(const struct source_file *source, const char *path,
                                               const struct compile_flags *flags,
                                               const char *standard_flag)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (guint i = 0; i < flags->arguments->len; i++)
        g_strv_builder_add(builder, flags->arguments->pdata[i]);
    /* Given to the driver, this option would change the directory of every thread. */
    if (source->directory)
        g_strv_builder_add_many(builder, "-Xclang", "-working-directory", "-Xclang",
                                source->directory, nullptr);
    add_runtime_headers(builder);
    /* By default, libclang looks for stddef.h and its like beside the running program. */
    g_strv_builder_add_many(builder, "-resource-dir", CLANG_RESOURCE_DIR, "-Wno-everything", "-w",
                            "-fno-spell-checking", "-fbracket-depth=" MAX_BRACKET_DEPTH,
                            standard_flag, nullptr);
    g_auto(GStrv) arguments = g_strv_builder_end(builder);
    return libclang_parse(path, arguments);
}

/*
 * A compiler called cc or gcc may have either default, so a file that fails under one is parsed
 * under the other. If both fail, the one with fewer errors is more likely to show the real cause.
 */
static struct parsed_unit *parse_with_default_standard(struct source_file *source, const char *path,
                                                       const struct compile_flags *flags)
{
    static const char *const standards[] = {"-std=" DEFAULT_STANDARD, "-std=" FALLBACK_STANDARD};
    bool is_c17_first = flags->has_c17_compiler;
    g_autoptr(parsed_unit_t) first =
        parse_with_standard(source, path, flags, standards[is_c17_first]);
    if (!first->unit || libclang_count_errors(first) == 0)
        return g_steal_pointer(&first);
    g_autoptr(parsed_unit_t) second =
        parse_with_standard(source, path, flags, standards[!is_c17_first]);
    if (libclang_count_errors(second) >= libclang_count_errors(first))
        return g_steal_pointer(&first);
    source->used_fallback_standard = !is_c17_first && libclang_count_errors(second) == 0;
    return g_steal_pointer(&second);
}

static bool check_readable(const char *path, GError **error)
{
    errno = EISDIR;
    return (!g_file_test(path, G_FILE_TEST_IS_DIR) && access(path, R_OK) == 0) ||
           set_errno_error(error, FAILURE_INPUT, "cannot read %s", path);
}

static struct parsed_unit *parse_readable_source(struct source_file *source, const char *path)
{
    g_autoptr(compile_flags_t) flags = compile_flags_translate(source, &source->error);
    if (!flags)
        return nullptr;
    g_autoptr(parsed_unit_t) parsed_unit = flags->has_standard
                                               ? parse_with_standard(source, path, flags, nullptr)
                                               : parse_with_default_standard(source, path, flags);
    g_autofree char *description = parse_errors_describe_first(parsed_unit);
    if (!description)
        return g_steal_pointer(&parsed_unit);
    set_error(&source->error, FAILURE_INPUT, "%s", description);
    return nullptr;
}

struct parsed_unit *parse_source(struct source_file *source)
{
    g_autofree char *path = source_file_resolve_path(source);
    if (source->error || !check_readable(path, &source->error))
        return nullptr;
    struct parsed_unit *parsed_unit = parse_readable_source(source, path);
    g_prefix_error(&source->error, "cannot parse %s: ", path);
    return parsed_unit;
}

void parse_report_excess_depth(struct source_file *source)
{
    g_autofree char *path = source_file_resolve_path(source);
    set_error(&source->error, FAILURE_INPUT,
              "cannot analyse %s: it is nested too deeply for the stack", path);
}
