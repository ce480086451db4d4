#include "options.h"

#include "common/base/clock.h"
#include "usage_json.h"

#include <math.h>

constexpr double max_quantity = 1e18; /* in nanoseconds or bytes; a sum of two fits in int64_t */

bool usage_expects_command(const struct usage *usage, char **arguments)
{
    return usage->accepts_command &&
           (!usage->requires_separator || g_strv_contains((const char *const *)arguments, "--"));
}

static GOptionContext *create_context(char **arguments, const struct usage *usage)
{
    g_autofree char *name = g_strconcat("loopscope ", arguments[0], nullptr);
    g_autofree char *examples = g_strconcat("Examples:\n", usage->examples, nullptr);
    GOptionContext *context = g_option_context_new(usage->operands);
    g_set_prgname(name);
    g_option_context_set_summary(context, usage->summary);
    g_option_context_set_description(context, examples);
    g_option_context_set_strict_posix(context, usage_expects_command(usage, arguments));
    return context;
}

GStrv options_parse(char **arguments, const struct usage *usage, const GOptionEntry *entries,
                    const GOptionEntry *extra_entries, GError **error)
{
    gboolean dumps_usage = false;
    const GOptionEntry hidden_entries[] = {
        {DUMP_USAGE_OPTION, 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_NONE, &dumps_usage},
        {},
    };
    g_autoptr(GOptionContext) context = create_context(arguments, usage);
    g_auto(GStrv) argv = g_strdupv(arguments);
    g_option_context_add_main_entries(context, hidden_entries, nullptr);
    g_option_context_add_main_entries(context, entries, nullptr);
    if (extra_entries)
        g_option_context_add_main_entries(context, extra_entries, nullptr);
    if (!g_option_context_parse_strv(context, &argv, error))
        return nullptr;
    if (dumps_usage) {
        usage_json_print(usage_json_create(usage, entries, extra_entries));
        exit(EXIT_SUCCESS);
    }
    /* GLib keeps the "--" separator if a later argument starts with a dash. */
    return g_strdupv(argv + 1 + (g_strcmp0(argv[1], "--") == 0));
}

char **options_split_off_flags(char **arguments)
{
    while (*arguments && !g_str_equal(*arguments, "--"))
        arguments++;
    if (!*arguments)
        return arguments;
    *arguments = nullptr;
    return arguments + 1;
}

static uint64_t parse_time_unit(const char *name, uint64_t default_unit_ns)
{
    static const struct {
        const char *name;
        uint64_t ns;
    } units[] = {{"ns", 1},          {"us", US},           {"µs", US},          {"μs", US},
                 {"msec", MS},       {"sec", SECOND},      {"ms", MS},          {"s", SECOND},
                 {"m", 60 * SECOND}, {"min", 60 * SECOND}, {"h", 3600 * SECOND}};
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++)
        if (g_ascii_strcasecmp(name, units[i].name) == 0)
            return units[i].ns;
    return *name ? 0 : default_unit_ns;
}

static bool parse_time(const char *text, uint64_t default_unit_ns, double min_ns, uint64_t *ns)
{

    g_autofree char *copy = g_strdup(text);
    char *rest;
    double number = g_ascii_strtod(copy, &rest);
    bool has_number = rest != copy;
    uint64_t unit = parse_time_unit(g_strstrip(rest), number == 0 ? 1 : default_unit_ns);
    double value_ns = number * (double)unit;
    if (!has_number || !unit || !(value_ns >= min_ns && value_ns <= max_quantity))
        return false;
    *ns = (uint64_t)(value_ns + 0.5);
    return true;
}

bool options_parse_duration(const char *option, const char *text, uint64_t default_unit_ns,
                            uint64_t *ns, GError **error)
{
    return parse_time(text, default_unit_ns, 1, ns) ||
           set_error(error, FAILURE_INPUT, "%s: '%s' is not a duration%s, as in 50ms or 1.5s",
                     option, text,
                     parse_time(text, 1, 0, &(uint64_t){}) && !parse_time(text, 0, 0, &(uint64_t){})
                         ? ": it has no unit; add one"
                         : "; give a number above 0 and a unit");
}

bool options_parse_timestamp(const char *option, const char *text, uint64_t *ns, GError **error)
{
    return parse_time(text, 0, 0, ns) ||
           set_error(
               error, FAILURE_INPUT,
               "%s: '%s' is not a time from the trace's start; give a number and a unit, as in "
               "250ms or 1.5s",
               option, text);
}

/* Returns the size in bytes of unit `name` (B, k, kB, KiB, M...), or 0 if it is unknown. */
static double parse_size_unit(const char *name)
{
    static const char prefixes[] = "bkmgt";
    const char *prefix = *name ? strchr(prefixes, g_ascii_tolower(*name)) : nullptr;
    const char *rest = prefix ? name + 1 : name;
    bool is_binary = g_ascii_strcasecmp(rest, "ib") == 0;
    if (!prefix || (*rest && !is_binary && g_ascii_strcasecmp(rest, "b") != 0))
        return 0;
    return pow(is_binary ? 1024 : 1000, (double)(prefix - prefixes));
}

bool options_parse_size(const char *option, const char *text, uint64_t *bytes, GError **error)
{
    g_autofree char *copy = g_strdup(text);
    char *unit;
    double size = g_ascii_strtod(copy, &unit);
    size *= parse_size_unit(g_strstrip(unit));
    if (!(size >= 1 && size <= max_quantity))
        return set_error(
            error, FAILURE_INPUT,
            "%s: '%s' is not a size; give a number above 0 and a unit, as in 500MB or 2GiB", option,
            text);
    *bytes = (uint64_t)size;
    return true;
}

bool options_parse_pid(const char *text, pid_t *pid, GError **error)
{
    guint64 value;
    if (!g_ascii_string_to_unsigned(text, 10, 1, G_MAXINT, &value, nullptr))
        return set_error(error, FAILURE_INPUT, "--pid: '%s' is not a process id", text);
    *pid = (pid_t)value;
    return true;
}
