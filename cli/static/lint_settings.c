#include "lint_settings.h"

#include "cli/common/config_file.h"

#include <string.h>

/* `argument_position` is the number after the colon, or 0 if there is none. */
static void set_blocking(struct api *api, int argument_position)
{
    api->rule = LINT_RULE_BLOCKING_CALL;
    api->conditions[0] =
        (struct condition){argument_position ? IF_ZERO : TEST_NONE, argument_position};
}

static void set_registers(struct api *api, int argument_position)
{
    api->registered_arguments |= argument_position ? ARG(argument_position) : ANY_ARGUMENT;
}

static void set_calls(struct api *api, int argument_position)
{
    api->called_arguments |= argument_position ? ARG(argument_position) : ANY_ARGUMENT;
}

static void set_nonblocking(struct api *api, int argument_position)
{
    api->effect = EFFECT_SETS_NONBLOCKING;
    api->operand_position = argument_position ?: 1;
}

static void set_safe(struct api *api, int argument_position)
{
    api->rule = LINT_RULE_NONE;
}

static const struct setting_key {
    const char *name;
    void (*set)(struct api *api, int argument_position);
} keys[] = {
    {"blocking", set_blocking},       {"registers", set_registers}, {"calls", set_calls},
    {"nonblocking", set_nonblocking}, {"safe", set_safe},
};

static bool parse_entry(struct apis *apis, const struct setting_key *key, const char *entry,
                        GError **error)
{
    g_auto(GStrv) parts = g_strsplit(entry, ":", 2);
    guint64 argument_position = 0;
    if (!g_regex_match_simple("^[\\w*$]+(\\.\\w+)?$", parts[0], 0, 0) || g_ascii_isdigit(*entry))
        return set_error(error, FAILURE_INPUT, "%s: '%s' is not the name of a function", key->name,
                         entry);
    if (parts[1] && !g_ascii_string_to_unsigned(parts[1], 10, 1, LAST_ARGUMENT - 1,
                                                &argument_position, nullptr))
        return set_error(error, FAILURE_INPUT,
                         "%s: in '%s', the colon must be followed by a 1-based argument position",
                         key->name, entry);
    key->set(apis_configure(apis, parts[0]), (int)argument_position);
    return true;
}

static bool parse_entries(struct apis *apis, const struct setting_key *key, const char *value,
                          GError **error)
{
    g_auto(GStrv) entries = g_strsplit_set(value, ", \t", -1);
    if (!*entries)
        return set_error(error, FAILURE_INPUT, "%s needs the names of functions", key->name);
    for (char **entry = entries; *entry; entry++)
        if (**entry && !parse_entry(apis, key, *entry, error))
            return false;
    return true;
}

struct settings_parser {
    struct apis *apis;
    bool is_in_lint_section;
};

static bool parse_line(const struct config_line *line, void *data, GError **error)
{
    struct settings_parser *parser = data;
    if (line->is_heading)
        parser->is_in_lint_section = config_line_opens_lint(line);
    if (line->is_heading || !parser->is_in_lint_section)
        return true;
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        if (g_str_equal(line->key, keys[i].name))
            return parse_entries(parser->apis, &keys[i], line->value, error);
    return set_error(
        error, FAILURE_INPUT,
        "unknown key '%s'; [lint] has blocking, registers, calls, nonblocking and safe", line->key);
}

bool lint_settings_read(const char *path, struct apis *apis, GError **error)
{
    return config_file_read(path, parse_line, &(struct settings_parser){apis}, error);
}
