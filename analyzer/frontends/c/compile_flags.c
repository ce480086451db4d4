#include "compile_flags.h"

#include "flag_probe.h"
#include "flag_rules.h"
#include "response_files.h"

struct translation {
    struct source_file *source;
    struct compile_flags *flags;
    GPtrArray *target_flags;
    GPtrArray *probed_flags;
    GStrvBuilder *preprocessor_arguments; /* GCC applies these after its own -D, -U and -I */
    bool allows_operands;
};

static void add_argument(struct translation *translation, const char *argument)
{
    g_ptr_array_add(translation->flags->arguments, g_strdup(argument));
}

static void add_warning(struct translation *translation, const char *flag, const char *reason)
{
    g_ptr_array_add(translation->source->warnings,
                    g_strdup_printf("flag %s is not used: %s", flag, reason));
}

static bool add_standard(struct translation *translation, const char *flag, GError **error)
{
    if (!libclang_accepts_flag(nullptr, flag))
        return set_error(error, FAILURE_INPUT, "flag %s names no C standard", flag);
    add_argument(translation, flag);
    translation->flags->has_standard = true;
    return true;
}

/* Bypasses the driver, which would substitute a precompiled header that GCC wrote. */
static void add_include(struct translation *translation, const char *header)
{
    const char *arguments[] = {"-Xclang", "-include", "-Xclang", header};
    for (size_t i = 0; i < G_N_ELEMENTS(arguments); i++)
        add_argument(translation, arguments[i]);
}

/* The driver searches the sysroot from the process's working directory, not from the source's. */
static void add_sysroot(struct translation *translation, const char *path)
{
    g_autofree char *absolute =
        g_canonicalize_filename(*path ? path : "/", translation->source->directory);
    g_ptr_array_add(translation->flags->arguments, g_strconcat("--sysroot=", absolute, nullptr));
}

static void add_preprocessor_list(struct translation *translation, const char *list)
{
    g_auto(GStrv) arguments = g_strsplit(list, ",", -1);
    g_strv_builder_addv(translation->preprocessor_arguments, (const char **)arguments);
}

static bool translate_flag(struct translation *translation, const char *flag, GError **error)
{
    const struct flag_rule *rule = flag_find_rule(flag);
    switch (rule->action) {
    case FLAG_DROP:
        break;
    case FLAG_KEEP:
    case FLAG_REPLACE:
        add_argument(translation, rule->replacement ?: flag);
        break;
    case FLAG_PROBE:
        g_ptr_array_add(translation->probed_flags, g_strdup(flag));
        break;
    case FLAG_TARGET:
        g_ptr_array_add(translation->target_flags, g_strdup(flag));
        break;
    case FLAG_STANDARD:
        return add_standard(translation, flag, error);
    case FLAG_INCLUDE:
        add_include(translation, flag + strlen("-include"));
        break;
    case FLAG_SYSROOT:
        add_sysroot(translation, flag + strlen("--sysroot="));
        break;
    case FLAG_PREPROCESSOR:
        g_strv_builder_add(translation->preprocessor_arguments, flag + strlen("-Xpreprocessor"));
        break;
    case FLAG_LIST:
        add_preprocessor_list(translation, flag + strlen("-Wp,"));
        break;
    case FLAG_LANGUAGE:
        return set_error(error, FAILURE_INPUT, "flag -x %s selects a language other than C",
                         flag + 2);
    case FLAG_UNSUPPORTED:
        add_warning(translation, flag, "libclang has no equivalent");
        break;
    case FLAG_OPERAND:
        /*
         * An argument that starts with a non-ASCII byte is usually an option with a Unicode dash.
         */
        if (*flag && (!translation->allows_operands || (*flag & 0x80 && !strchr(flag, '.'))))
            add_warning(translation, flag, "it does not start with '-'");
        break;
    case FLAG_UNKNOWN:
        add_warning(translation, flag, "it is not a known option for C");
        break;
    }
    return true;
}

static bool translate_arguments(struct translation *translation, char *const *arguments,
                                const char *directory, GError **error)
{
    g_auto(GStrv) expanded = response_files_expand(arguments, directory, error);
    for (char *const *next = expanded; next && *next;) {
        g_autofree char *flag = flag_read_next(&next, error);
        if (!flag || !translate_flag(translation, flag, error))
            return false;
    }
    return expanded;
}

static bool translate_command(struct translation *translation, char *const *arguments,
                              const char *directory, GError **error)
{
    if (!translate_arguments(translation, arguments, directory, error))
        return false;
    g_auto(GStrv) deferred = g_strv_builder_end(translation->preprocessor_arguments);
    translation->allows_operands = true; /* the preprocessor's -MD and -MMD take a file name */
    return translate_arguments(translation, deferred, directory, error);
}

/* Moves each of `candidates` to `accepted` if libclang takes it after those accepted so far. */
static void probe_flags(struct translation *translation, const GPtrArray *candidates,
                        GPtrArray *accepted)
{
    for (guint i = 0; i < candidates->len; i++) {
        char *flag = candidates->pdata[i];
        if (libclang_accepts_flag(accepted, flag)) {
            g_ptr_array_add(accepted, flag);
            add_argument(translation, flag);
        } else {
            add_warning(translation, flag, "libclang does not support it for this target");
        }
    }
}

static bool names_c17_compiler(char *const *command)
{
    for (; command && *command && **command != '-'; command++)
        if (g_regex_match_simple("(^|[/-])(gcc-?([4-9]|1[0-4])(\\.\\d+)*|clang(-\\d+)?)$", *command,
                                 G_REGEX_RAW, 0))
            return true;
    return false;
}

struct compile_flags *compile_flags_translate(struct source_file *source, GError **error)
{
    g_autoptr(compile_flags_t) flags = g_new0(struct compile_flags, 1);
    flags->arguments = g_ptr_array_new_with_free_func(g_free);
    flags->has_c17_compiler = names_c17_compiler(source->command);
    g_autoptr(GPtrArray) target_flags = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) probed_flags = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GStrvBuilder) deferred = g_strv_builder_new();
    struct translation translation = {source, flags, target_flags, probed_flags, deferred, true};
    if (source->command &&
        !translate_command(&translation, source->command, source->directory, error))
        return nullptr;
    translation.allows_operands = false;
    if (!translate_command(&translation, source->flags, nullptr, error))
        return nullptr;
    g_autoptr(GPtrArray) accepted = g_ptr_array_new();
    probe_flags(&translation, target_flags, accepted);
    probe_flags(&translation, probed_flags, accepted);
    return g_steal_pointer(&flags);
}

void compile_flags_free(struct compile_flags *flags)
{
    if (!flags)
        return;
    g_ptr_array_unref(flags->arguments);
    g_free(flags);
}
