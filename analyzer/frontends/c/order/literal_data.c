#include "literal_data.h"

#include <stdio.h>

/* Clang prints an escape as one letter or as three octal digits. Returns the text after it. */
static const char *decode_escape(const char *text, GString *bytes)
{
    static const char letters[] = "abfnrtv", values[] = "\a\b\f\n\r\t\v";
    if (g_ascii_isdigit(*text)) {
        g_string_append_c(bytes, (text[0] - '0') << 6 | (text[1] - '0') << 3 | (text[2] - '0'));
        return text + 3;
    }
    const char *letter = strchr(letters, *text);
    g_string_append_c(bytes, letter ? values[letter - letters] : *text);
    return text + 1;
}

GString *literal_data_decode_string(CXCursor literal)
{
    if (clang_Type_getSizeOf(syntax_get_type(literal)) > (long long)MAX_LITERAL_BYTES)
        return nullptr;
    g_autofree char *spelling = syntax_get_name(literal);
    const char *text = spelling + (g_str_has_prefix(spelling, "u8") ? strlen("u8") : 0);
    if (*text++ != '"')
        return nullptr;
    GString *bytes = g_string_new(nullptr);
    while (*text != '"') {
        if (*text == '\\')
            text = decode_escape(text + 1, bytes);
        else
            g_string_append_c(bytes, *text++);
    }
    return bytes;
}

/* The directive at the item's location, on one line and without comments; or NULL. */
static char *get_directive(CXCursor item, CXFile *file)
{
    unsigned offset;
    size_t size;
    clang_getSpellingLocation(clang_getCursorLocation(item), file, nullptr, nullptr, &offset);
    CXTranslationUnit unit = clang_Cursor_getTranslationUnit(item);
    const char *text = *file ? clang_getFileContents(unit, *file, &size) : nullptr;
    if (!text || offset >= size || text[offset] != '#')
        return nullptr;
    g_autoptr(GRegex) line =
        g_regex_new("(/\\*[\\s\\S]*?\\*/|\\\\\\r?\\n|[^\\r\\n])*", G_REGEX_RAW, 0, nullptr);
    g_autoptr(GMatchInfo) match = nullptr;
    if (!g_regex_match_full(line, text + offset, (gssize)(size - offset), 0, 0, &match, nullptr))
        return nullptr;
    g_autofree char *directive = g_match_info_fetch(match, 0);
    g_auto(GStrv) pieces =
        g_regex_split_simple("/\\*[\\s\\S]*?\\*/|\\\\\\r?\\n|\\s//.*", directive, G_REGEX_RAW, 0);
    return g_strjoinv(" ", pieces);
}

bool literal_data_is_embed(CXCursor item)
{
    CXFile file;
    g_autofree char *directive = item.kind == CXCursor_UnexposedExpr &&
                                         syntax_strip_casts(item).kind == CXCursor_UnexposedExpr
                                     ? get_directive(item, &file)
                                     : nullptr;
    return directive;
}

/* The first group of the first match, for g_free(); or NULL. */
static char *capture_group(const char *pattern, const char *text)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, nullptr);
    g_autoptr(GMatchInfo) match = nullptr;
    return g_regex_match(regex, text, 0, &match) ? g_match_info_fetch(match, 1) : nullptr;
}

/* Leaves `*value` if the parameter is absent. False if its argument is not a decimal literal. */
static bool parse_parameter(const char *directive, const char *name, guint64 *value)
{
    g_autofree char *pattern = g_strdup_printf("\\b(?:__)?%s(?:__)?\\s*\\(([^)]*)\\)", name);
    g_autofree char *argument = capture_group(pattern, directive);
    return !argument || (*g_strstrip(argument) != '0' &&
                         g_ascii_string_to_unsigned(argument, 10, 1, LONG_MAX, value, nullptr));
}

static FILE *open_in_directory(const char *directory, const char *name)
{
    g_autofree char *path =
        g_path_is_absolute(name) ? g_strdup(name) : g_build_filename(directory, name, nullptr);
    return g_file_test(path, G_FILE_TEST_IS_REGULAR) ? fopen(path, "rbe") : nullptr;
}

static FILE *open_resource(const char *directive, CXFile includer, char *const *arguments)
{
    g_autofree char *quoted = capture_group("^#\\s*embed\\s*(\"[^\"]+(?=\")|<[^>]+)", directive);
    if (!quoted)
        return nullptr;
    g_autofree char *includer_path = libclang_steal_string(clang_getFileName(includer));
    g_autofree char *directory = g_path_get_dirname(includer_path);
    FILE *file = *quoted == '"' ? open_in_directory(directory, quoted + 1) : nullptr;
    for (; !file && *arguments; arguments++)
        if (g_str_has_prefix(*arguments, "--embed-dir="))
            file = open_in_directory(strchr(*arguments, '=') + 1, quoted + 1);
    return file;
}

GString *literal_data_read_embed(CXCursor item, char *const *arguments)
{
    CXFile includer;
    g_autofree char *directive = get_directive(item, &includer);
    guint64 limit = G_MAXUINT64, offset = 0;
    if (!parse_parameter(directive, "limit", &limit) ||
        !parse_parameter(directive, "offset", &offset))
        return nullptr;
    FILE *file = open_resource(directive, includer, arguments);
    if (!file)
        return nullptr;
    g_autofree char *buffer = g_malloc(MAX_LITERAL_BYTES + 1);
    bool is_positioned = fseek(file, (long)offset, SEEK_SET) == 0;
    size_t size = is_positioned ? fread(buffer, 1, MIN(limit, MAX_LITERAL_BYTES + 1), file) : 0;
    fclose(file);
    return size && size <= MAX_LITERAL_BYTES ? g_string_new_len(buffer, (gssize)size) : nullptr;
}
