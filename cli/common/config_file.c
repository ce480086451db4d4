/* GKeyFile is not used because it does not report the line number of a key. */
#include "config_file.h"

#include "tracer/os/sudo_user.h"

#include <stdio.h>
#include <string.h>

enum {
    MAX_CONFIG_BYTES = 1 << 20,
};

static GString *read_bytes(const char *path, GError **error)
{
    g_autoptr(GString) bytes = g_string_set_size(g_string_new(nullptr), MAX_CONFIG_BYTES + 1);
    switch_fs_credentials();
    FILE *file = fopen(path, "re");
    restore_fs_credentials();
    if (file)
        g_string_truncate(bytes, fread(bytes->str, 1, bytes->len, file));
    bool is_read =
        (file && !ferror(file)) || set_errno_error(error, FAILURE_INPUT, "cannot read %s", path);
    if (file)
        fclose(file);
    if (is_read && bytes->len > MAX_CONFIG_BYTES)
        is_read = set_error(error, FAILURE_INPUT,
                            "%s is too large to be a config file: the limit is %d bytes", path,
                            MAX_CONFIG_BYTES);
    return is_read ? g_steal_pointer(&bytes) : nullptr;
}

/* Invalid UTF-8 is replaced: the parser rejects it outside comments and exemption reasons. */
static char *read_text(const char *path, GError **error)
{
    g_autoptr(GString) bytes = read_bytes(path, error);
    if (!bytes)
        return nullptr;
    bool is_utf16 =
        g_str_has_prefix(bytes->str, "\xff\xfe") || g_str_has_prefix(bytes->str, "\xfe\xff");
    char *text =
        is_utf16 ? g_convert(bytes->str, bytes->len, "UTF-8", "UTF-16", nullptr, nullptr, nullptr)
                 : nullptr;
    if (!text && memchr(bytes->str, '\0', bytes->len)) {
        set_error(error, FAILURE_INPUT, "%s is not a text file; save it as UTF-8", path);
        return nullptr;
    }
    return text ?: g_utf8_make_valid(bytes->str, bytes->len);
}

/* A comment begins at a # or ; that is first, or follows a space. */
static char *strip_comment(const char *text)
{
    const char *end = text;
    while (*end && !(strchr("#;", *end) && (end == text || g_ascii_isspace(end[-1]))))
        end++;
    return g_strstrip(g_strndup(text, end - text));
}

static char *strip_quotes(char *text)
{
    size_t length = strlen(g_strstrip(text));
    if (length < 2 || !strchr("\"'", text[0]) || text[length - 1] != text[0])
        return text;
    text[length - 1] = '\0';
    return g_strstrip(text + 1);
}

static bool visit_parts(struct config_line line, const char *text, size_t key_length,
                        config_visitor visit, void *data, GError **error)
{
    const char *rest = text + key_length + (text[key_length] != '\0');
    g_autofree char *key = g_ascii_strdown(text, (gssize)key_length);
    g_autofree char *value = line.is_heading ? g_strdup(rest) : strip_comment(rest);
    g_autofree char *raw_value = g_strdup(rest);
    line.key = g_strdelimit(g_strstrip(key), "_", '-');
    line.value = strip_quotes(value);
    line.raw_value = strip_quotes(raw_value);
    return visit(&line, data, error);
}

static bool parse_line(const char *text, uint32_t number, config_visitor visit, void *data,
                       GError **error)
{
    g_autofree char *stripped = strip_comment(text);
    if (!*stripped)
        return true;
    if (*stripped != '[' && !strchr(stripped, '='))
        return set_error(error, FAILURE_INPUT,
                         "'%s' is neither a [heading] nor a line of key = value", stripped);
    if (*stripped != '[')
        return visit_parts((struct config_line){number}, text, strcspn(text, "="), visit, data,
                           error);
    if (!g_str_has_suffix(stripped, "]"))
        return set_error(error, FAILURE_INPUT, "the heading '%s' does not end with ]", stripped);
    stripped[strlen(stripped) - 1] = '\0';
    const char *heading = g_strstrip(stripped + 1);
    return visit_parts((struct config_line){number, true}, heading, strcspn(heading, " \t"), visit,
                       data, error);
}

bool config_file_read(const char *path, config_visitor visit, void *data, GError **error)
{
    g_autofree char *text = read_text(path, error);
    if (!text)
        return false;
    g_autoptr(GRegex) unicode_spaces = g_regex_new("[\\p{Zs}\\x{feff}\\x{200b}]", 0, 0, nullptr);
    g_autofree char *normalized =
        g_regex_replace_literal(unicode_spaces, text, -1, 0, " ", 0, nullptr);
    g_auto(GStrv) lines = g_regex_split_simple("\r\n|\r|\n", normalized, G_REGEX_RAW, 0);
    for (uint32_t i = 0; lines[i]; i++) {
        if (!parse_line(lines[i], i + 1, visit, data, error)) {
            g_prefix_error(error, "%s:%u: ", path, i + 1);
            return false;
        }
    }
    return true;
}

char *config_file_find(const char *root)
{
    g_autoptr(GString) relative_prefix = g_string_new(nullptr);
    for (;; g_string_append(relative_prefix, "../")) {
        g_autofree char *path = g_strconcat(relative_prefix->str, CONFIG_FILE_NAME, nullptr);
        g_autofree char *directory =
            realpath(relative_prefix->len ? relative_prefix->str : ".", nullptr);
        if (g_file_test(path, G_FILE_TEST_EXISTS | G_FILE_TEST_IS_SYMLINK))
            return g_steal_pointer(&path);
        if (!directory || strlen(directory) <= strlen(root))
            return nullptr;
    }
}
