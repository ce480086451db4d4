#include "budget_settings.h"

#include "config_file.h"
#include "options.h"
#include "reports/format/finding_format.h"

struct setting {
    struct budgets *budgets;
    struct budget_scope *scope;
    const char *label;     /* the key or the flag, for messages */
    const char *qualifier; /* the suffix of max-wait; may be empty */
    const char *value;
    uint32_t line;
};

struct budget_parser {
    struct budgets *budgets;
    struct budget_scope *scope; /* NULL under [lint] */
    GHashTable *lines_by_key;   /* by scope and key */
};

static int find_name_index(const char *name, const char *const *names, int count)
{
    for (int i = 0; i < count; i++)
        if (g_ascii_strcasecmp(name, names[i]) == 0)
            return i;
    return -1;
}

static bool set_max_block(const struct setting *setting, GError **error)
{
    return options_parse_duration(setting->label, setting->value, 0, &setting->scope->max_block_ns,
                                  error);
}

static bool parse_qualifier(const char *token, struct wait_budget *budget)
{
    int queue = find_name_index(token, (const char *[]){QUEUE_NAMES}, QUEUE_COUNT);
    guint64 percent = MAX_PERCENTILE;
    if (queue >= 0 && queue != QUEUE_MAIN && budget->queue == QUEUE_COUNT)
        budget->queue = queue;
    else if (g_ascii_strcasecmp(token, "max") == 0 ||
             (g_ascii_tolower(*token) == 'p' &&
              g_ascii_string_to_unsigned(token + 1, 10, 1, MAX_PERCENTILE, &percent, nullptr)))
        budget->percent = (unsigned)percent;
    else
        return !*token;
    return true;
}

static bool set_max_wait(const struct setting *setting, GError **error)
{
    struct wait_budget budget = {QUEUE_COUNT, MAX_PERCENTILE};
    g_auto(GStrv) tokens = g_strsplit_set(setting->qualifier, ".: ", -1);
    for (char **token = tokens; *token; token++)
        if (!parse_qualifier(*token, &budget))
            return set_error(error, FAILURE_INPUT,
                             "%s: invalid qualifier '%s'; expected one queue (timers, io, "
                             "immediate, close, tick or "
                             "microtask), a percentile from p1 to p99, or both",
                             setting->label, *token);
    if (!options_parse_duration(setting->label, setting->value, 0, &budget.limit_ns, error))
        return false;
    budget_scope_set_wait(setting->scope, budget);
    return true;
}

static bool forbid_kind(const struct setting *setting, const char *name, GError **error)
{
    g_autoptr(GString) choices = g_string_new(nullptr);
    for (enum finding_kind kind = 0; kind < FINDING_KIND_COUNT; kind++) {
        bool is_match = g_ascii_strcasecmp(name, get_finding_kind_name(kind)) == 0;
        if (is_match && kind == FINDING_CPU_STARVED)
            return set_error(error, FAILURE_INPUT,
                             "%s: finding kind '%s' cannot be forbidden: it is caused by CPU "
                             "contention, not by the program",
                             setting->label, name);
        if (is_match) {
            setting->scope->forbidden |= 1U << kind;
            return true;
        }
        if (kind != FINDING_CPU_STARVED)
            g_string_append_printf(choices, "%s, ", get_finding_kind_name(kind));
    }
    return g_ascii_strcasecmp(name, "none") == 0 ||
           set_error(error, FAILURE_INPUT, "%s: unknown finding kind '%s'; expected %sor none",
                     setting->label, name, choices->str);
}

static bool set_forbid(const struct setting *setting, GError **error)
{
    g_auto(GStrv) names = g_strsplit_set(setting->value, ", \t", -1);
    setting->scope->sets_forbidden = true;
    if (!*names)
        return forbid_kind(setting, "", error);
    for (char **name = names; *name; name++)
        if (**name && !forbid_kind(setting, g_strdelimit(*name, "_", '-'), error))
            return false;
    return true;
}

/* "a before b before c" is two rules. */
static bool set_order(const struct setting *setting, GError **error)
{
    g_auto(GStrv) names =
        g_regex_split_simple("\\s+before\\s+", setting->value, G_REGEX_CASELESS | G_REGEX_RAW, 0);
    if (g_strv_length(names) < 2)
        return set_error(error, FAILURE_INPUT, "%s: '%s' is not of the form 'A before B'",
                         setting->label, setting->value);
    for (char **name = names; name[1]; name++) {
        if (!*g_strstrip(name[0]) || !*g_strstrip(name[1]) || g_str_equal(name[0], name[1]))
            return set_error(error, FAILURE_INPUT, "%s: '%s' needs two different callbacks",
                             setting->label, setting->value);
        struct order_budget rule = {g_strdup(name[0]), g_strdup(name[1]), setting->line};
        g_array_append_val(setting->budgets->orders, rule);
    }
    return true;
}

static bool set_exempt(const struct setting *setting, GError **error)
{
    if (g_regex_match_simple("^(yes|no|true|false|on|off|0|1)?\\s*([#;].*)?$", setting->value,
                             G_REGEX_CASELESS, 0) &&
        !g_regex_match_simple("^#\\d", setting->value, 0, 0))
        return set_error(error, FAILURE_INPUT,
                         "exempt: '%s' is not a reason; give one, as in: exempt = runs once, "
                         "before the port opens",
                         setting->value);
    setting->scope->exemption = g_strdup(setting->value);
    return true;
}

enum {
    CODE_SCOPES = 1 << SCOPE_ALL | 1 << SCOPE_CALLBACK | 1 << SCOPE_PATH,
};

static const struct budget_key {
    const char *name;
    bool (*set)(const struct setting *setting, GError **error);
    unsigned scopes;
    bool is_repeatable;
    bool has_qualifier;  /* such as the queue and percentile of max-wait */
    bool uses_raw_value; /* a # in the value is not a comment */
} keys[] = {
    {"max-block", set_max_block, CODE_SCOPES},
    {"max-wait", set_max_wait, CODE_SCOPES, .has_qualifier = true},
    {"forbid", set_forbid, CODE_SCOPES, .is_repeatable = true},
    {"order", set_order, 1 << SCOPE_ALL, .is_repeatable = true},
    {"exempt", set_exempt, ~(1U << SCOPE_ALL), .uses_raw_value = true},
};

static const struct budget_key *find_key(const char *text)
{
    for (const struct budget_key *key = keys; key < keys + G_N_ELEMENTS(keys); key++)
        if (g_str_equal(text, key->name) ||
            (key->has_qualifier && g_str_has_prefix(text, key->name) &&
             strchr(". ", text[strlen(key->name)])))
            return key;
    return nullptr;
}

static bool parse_heading(struct budget_parser *parser, const struct config_line *line,
                          GError **error)
{
    int kind = find_name_index(line->key, (const char *[]){SCOPE_NAMES}, SCOPE_KIND_COUNT);
    parser->scope = nullptr;
    if (config_line_opens_lint(line))
        return true;
    if (kind < 0 || (kind == SCOPE_ALL) != !*line->value)
        return set_error(
            error, FAILURE_INPUT,
            "unknown heading [%s%s%s]; expected [check], [callback NAME], [path PATTERN], "
            "[process NAME] or [lint]",
            line->key, *line->value ? " " : "", line->value);
    parser->scope = kind == SCOPE_ALL
                        ? parser->budgets->scopes->pdata[0]
                        : budgets_add_scope(parser->budgets, kind, line->value, line->number);
    return true;
}

static bool parse_config_line(const struct config_line *line, void *data, GError **error)
{
    struct budget_parser *parser = data;
    if (line->is_heading)
        return parse_heading(parser, line, error);
    if (!parser->scope)
        return true;
    const struct budget_key *key = find_key(line->key);
    if (!key)
        return set_error(error, FAILURE_INPUT,
                         "unknown key '%s'; expected max-block, max-wait, forbid, order or exempt",
                         line->key);
    if (!(key->scopes & 1U << parser->scope->kind))
        return set_error(error, FAILURE_INPUT, "%s %s", key->name,
                         parser->scope->kind == SCOPE_PROCESS
                             ? "cannot be set for a process; only exempt can"
                         : parser->scope->kind == SCOPE_ALL
                             ? "is valid only under a [callback], [path] or [process] heading"
                             : "is valid only before the first heading, or under [check]");
    char *name = g_strdup_printf("%u %s", parser->scope->line, line->key);
    guint previous_line = GPOINTER_TO_UINT(g_hash_table_lookup(parser->lines_by_key, name));
    g_hash_table_insert(parser->lines_by_key, name, GUINT_TO_POINTER(line->number));
    if (previous_line && !key->is_repeatable)
        return set_error(error, FAILURE_INPUT, "%s is already set on line %u", line->key,
                         previous_line);
    return key->set(
        &(struct setting){parser->budgets, parser->scope, line->key, line->key + strlen(key->name),
                          key->uses_raw_value ? line->raw_value : line->value, line->number},
        error);
}

static bool read_config(struct budgets *budgets, const char *explicit_path, GError **error)
{
    g_autofree char *path =
        explicit_path ? g_strdup(explicit_path) : config_file_find(budgets->root);
    g_autoptr(GHashTable) lines_by_key =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    budgets->config_path = path ? g_canonicalize_filename(path, nullptr) : nullptr;
    return !path ||
           config_file_read(
               path, parse_config_line,
               &(struct budget_parser){budgets, budgets->scopes->pdata[0], lines_by_key}, error);
}

/* A value of --max-wait may begin with its qualifier, as in timers.p99=5ms. */
static bool apply_flag_values(struct budgets *budgets, const char *flag, char *const *values,
                              GError **error)
{
    const struct budget_key *key = find_key(flag + strlen("--"));
    for (; values && *values; values++) {
        const char *equals = key->has_qualifier ? strchr(*values, '=') : nullptr;
        g_autofree char *qualifier = g_strndup(*values, equals ? equals - *values : 0);
        if (!key->set(&(struct setting){budgets, budgets->scopes->pdata[0], flag, qualifier,
                                        equals ? equals + 1 : *values},
                      error))
            return false;
    }
    return true;
}

struct budgets *budget_settings_read(const struct budget_flags *flags, GError **error)
{
    g_autoptr(budgets_t) budgets = budgets_new();
    if (!read_config(budgets, flags->config, error))
        return nullptr;
    if (flags->forbids)
        ((struct budget_scope *)budgets->scopes->pdata[0])->forbidden = 0;
    bool is_read =
        apply_flag_values(budgets, "--max-block", (char *[]){flags->max_block, nullptr}, error) &&
        apply_flag_values(budgets, "--max-wait", flags->max_waits, error) &&
        apply_flag_values(budgets, "--forbid", flags->forbids, error) &&
        apply_flag_values(budgets, "--order", flags->orders, error);
    return is_read ? g_steal_pointer(&budgets) : nullptr;
}

void budget_flags_clear(struct budget_flags *flags)
{
    g_free(flags->config);
    g_free(flags->max_block);
    g_strfreev(flags->max_waits);
    g_strfreev(flags->forbids);
    g_strfreev(flags->orders);
}
