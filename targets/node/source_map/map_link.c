#include "map_link.h"

#include <string.h>

enum {
    MAX_MEDIA_TYPE_UNITS = 256,
};

static bool has_text_at(const struct text *text, uint32_t offset, const char *ascii)
{
    while (*ascii && text_get_unit(text, offset++) == *ascii)
        ascii++;
    return !*ascii;
}

static bool is_one_of(gunichar2 unit, const char *set)
{
    return unit && unit < 0x80 && strchr(set, unit);
}

/*
 * Returns the URL of a comment that ends `line`, or an empty range. The URL has no white space or
 * quote, so a comment that is merely the text of a string does not match.
 */
static struct text_range find_url_in_line(const struct text *script, struct text_range line,
                                          uint32_t *comment_start)
{
    static const char key[] = "sourceMappingURL=";
    bool is_block = line.end - line.start >= 2 && has_text_at(script, line.end - 2, "*/");
    struct text_range url =
        text_trim(script, (struct text_range){line.start, line.end - (is_block ? 2 : 0)});
    uint32_t start = url.end;
    while (start > line.start && !is_one_of(text_get_unit(script, start - 1), " \t\"'`"))
        start--;
    while (start < url.end && !has_text_at(script, start, key))
        start++;
    uint32_t marker_end = text_trim(script, (struct text_range){line.start, start}).end;
    if (start == url.end || marker_end - line.start < strlen("//#") ||
        !is_one_of(text_get_unit(script, marker_end - 1), "#@") ||
        !has_text_at(script, marker_end - strlen("//#"), is_block ? "/*" : "//"))
        return (struct text_range){};
    *comment_start = marker_end - strlen("//#");
    return (struct text_range){start + strlen(key), url.end};
}

/* A test runner wraps a module in a function, whose closing brackets follow the comment. */
static bool is_trailer_line(const struct text *script, struct text_range line)
{
    if (has_text_at(script, line.start, "//"))
        return true;
    while (line.start < line.end && is_one_of(text_get_unit(script, line.start), "});"))
        line.start++;
    return line.start == line.end;
}

struct script_trailer find_script_trailer(const struct text *script)
{
    struct script_trailer trailer = {script->length};
    for (uint32_t index = script->line_starts->len; index-- > 0;) {
        struct text_range line = text_trim(script, text_get_line(script, index));
        if (trailer.map_url.start == trailer.map_url.end)
            trailer.map_url = find_url_in_line(script, line, &trailer.start);
        if (!is_trailer_line(script, line))
            break;
        trailer.start = line.start;
    }
    return trailer;
}

bool is_data_url(const struct text *script, struct text_range range)
{
    return has_text_at(script, range.start, "data:");
}

static GBytes *decode_base64(const struct text *script, struct text_range range)
{
    size_t size = range.end - range.start;
    g_autofree char *converted = script->is_wide ? text_copy_utf8(script, range) : nullptr;
    uint8_t *output = g_malloc(size / 4 * 3 + 6);
    int state = 0;
    guint saved = 0;
    size = g_base64_decode_step(converted ?: (const char *)script->units + range.start, size,
                                output, &state, &saved);
    if (state % 4) /* the padding is optional */
        size += g_base64_decode_step("==", 2, output + size, &state, &saved);
    return g_bytes_new_take(output, size);
}

GBytes *decode_data_url(const struct text *script, struct text_range range)
{
    struct text_range media_type = {range.start, range.start};
    while (text_get_unit(script, media_type.end) != ',')
        if (++media_type.end >= MIN(range.end, range.start + MAX_MEDIA_TYPE_UNITS))
            return nullptr;
    range.start = media_type.end + 1;
    if (has_text_at(script, media_type.end - MIN(media_type.end, strlen(";base64")), ";base64"))
        return decode_base64(script, range);
    g_autofree char *escaped = text_copy_utf8(script, range);
    return g_uri_unescape_bytes(escaped, -1, nullptr, nullptr);
}

/* Many tools write a path where a URL is due, so an invalid escape is literal. */
static char *unescape_path(const char *path)
{
    return g_uri_unescape_string(path, nullptr) ?: g_strdup(path);
}

char *resolve_local_url(const char *url, const char *directory)
{
    g_autofree char *without_query = g_strndup(url, strcspn(url, "?"));
    const char *scheme = g_uri_peek_scheme(url);
    g_autofree char *path = nullptr;
    if (g_strcmp0(scheme, "file") == 0)
        path = g_filename_from_uri(without_query, nullptr, nullptr);
    else if (!scheme && !g_str_has_prefix(url, "//"))
        path = unescape_path(without_query);
    return path ? g_canonicalize_filename(path, directory) : nullptr;
}

char *get_bundler_path(const char *url, bool *is_synthetic)
{
    g_auto(GStrv) parts = g_regex_split_simple(
        "^(?:(?:webpack|rspack)(?:-internal)?://(?:.*?/(?=\\.\\.?/))?|turbopack:///\\[project\\]/)"
        "([^?]*)",
        url, 0, 0);
    if (g_strv_length(parts) < 2)
        return nullptr;
    *is_synthetic = parts[1][0] != '.' && !g_str_has_prefix(url, "turbopack:") &&
                    g_regex_match_simple("(^|/)(webpack/|external |ignored\\|)", parts[1], 0, 0);
    return unescape_path(parts[1] + (g_str_has_prefix(parts[1], "./") ? 2 : 0));
}
