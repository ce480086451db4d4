#include "line_cache.h"

constexpr size_t MAX_QUOTED_BYTES = 200;

void line_cache_clear(struct line_cache *cache)
{
    g_strfreev(cache->lines);
}

static void load_file(struct line_cache *cache, const char *file)
{
    g_autofree char *text = nullptr;
    g_file_get_contents(file, &text, nullptr, nullptr);
    line_cache_clear(cache);
    GStrv lines = g_regex_split_simple("\r\n|\r|\n", text ?: "", G_REGEX_RAW, 0);
    *cache = (struct line_cache){file, lines, g_strv_length(lines)};
}

char *line_cache_read(struct line_cache *cache, struct source_location location)
{
    if (cache->file != location.file)
        load_file(cache, location.file);
    if (location.line < 1 || location.line > cache->line_count)
        return nullptr;
    const char *line = cache->lines[location.line - 1];
    char *trimmed = g_strndup(line + strspn(line, " \t"), MAX_QUOTED_BYTES);
    return g_strchomp(g_strdelimit(trimmed, "\t", ' '));
}
