/*
 * A map describes one generated text. An inline map is part of the text that ran. A linked map
 * belongs to the file on disk, so it applies only if that file is the text that ran.
 */
#include "loaded_script.h"

#include "common/base/error.h"
#include "map_link.h"

#include <string.h>

enum {
    MAX_FILE_BYTES = MAX_SCRIPT_UNITS,
    MAX_URL_UNITS = 4096,
    ENTRY_BYTES = 1024,
    NO_BREAK_SPACE = 0xa0,
    EN_SPACE = 0x2002,
    ZERO_WIDTH_NO_BREAK_SPACE = 0xfeff,
};

static struct text *read_text_file(struct source_reader *reader, const char *path,
                                   int64_t *modified_us)
{
    g_autoptr(GBytes) bytes = source_reader_read_file(reader, path, MAX_FILE_BYTES, modified_us);
    return bytes ? text_new_from_utf8(bytes) : nullptr;
}

/* Stripping keeps every offset. It also adds semicolons, and moves parentheses and line breaks. */
static bool can_replace_type(gunichar2 unit)
{
    return (unit && unit < 0x80 && strchr(" ;()\n", unit)) || unit == NO_BREAK_SPACE ||
           unit == EN_SPACE || unit == ZERO_WIDTH_NO_BREAK_SPACE;
}

/* A wrapper's prefix takes the lines that the line offset hides, and the start of the next. */
static int64_t compute_wrapper_length(const struct loaded_script *script, const struct text *file)
{
    int64_t first_line = MAX(-(int64_t)script->header.line_offset, 0);
    if (first_line >= script->text->line_starts->len)
        return -1;
    return (int64_t)text_get_line(script->text, first_line).end - text_get_line(file, 0).end;
}

static enum script_origin compare_with_file(const struct text *script, uint32_t trailer_start,
                                            int64_t wrapper_length, const struct text *file)
{
    enum script_origin origin = ORIGIN_FILE;
    int64_t end = wrapper_length + file->length;
    if (wrapper_length < 0 || end < trailer_start || end > script->length)
        return ORIGIN_TRANSFORMED_FILE;
    for (uint32_t offset = 0; offset < file->length; offset++) {
        gunichar2 unit = text_get_unit(script, wrapper_length + offset);
        bool is_in_hashbang = offset < strlen("#!") && text_get_unit(file, 0) == '#';
        if (unit == text_get_unit(file, offset) || is_in_hashbang)
            continue;
        if (wrapper_length || !can_replace_type(unit))
            return ORIGIN_TRANSFORMED_FILE;
        origin = ORIGIN_STRIPPED_FILE;
    }
    return origin;
}

/* Returns whether the file could be read. */
static bool find_origin(struct loaded_script *script, uint32_t trailer_start, const char *path,
                        struct source_reader *reader)
{
    int64_t modified_us;
    g_autoptr(text_t) file = read_text_file(reader, path, &modified_us);
    if (!file)
        return false;
    int64_t wrapper_length = compute_wrapper_length(script, file);
    script->origin = compare_with_file(script->text, trailer_start, wrapper_length, file);
    if (script->origin == ORIGIN_FILE) {
        script->wrapper_length = wrapper_length;
        script->built_us = modified_us;
    } else if (script->origin == ORIGIN_STRIPPED_FILE &&
               g_regex_match_simple("\\.[cm]?ts$", path, 0, 0)) {
        script->stripped_file = g_steal_pointer(&file);
    } else {
        script->origin = modified_us > script->built_us || script->header.line_offset > 0
                             ? ORIGIN_UNKNOWN
                             : ORIGIN_TRANSFORMED_FILE;
    }
    return true;
}

static bool parse_map(struct loaded_script *script, GBytes *json, const char *name, GError **error)
{
    script->map = source_map_parse(json, error);
    g_prefix_error(error, "%s is damaged: ", name);
    return script->map;
}

static bool load_inline_map(struct loaded_script *script, struct text_range url, GError **error)
{
    g_autoptr(GBytes) json = decode_data_url(script->text, url);
    return json ? parse_map(script, json, "its inline map", error)
                : set_error(error, FAILURE_INPUT, "the data: URL of its inline map is malformed");
}

static bool load_linked_map(struct loaded_script *script, struct text_range url_range,
                            bool has_file, struct source_reader *reader, GError **error)
{
    int64_t modified_us;
    url_range.end = MIN(url_range.end, url_range.start + MAX_URL_UNITS);
    g_autofree char *url = text_copy_utf8(script->text, url_range);
    g_autofree char *path = resolve_local_url(url, script->map_directory);
    if (!path)
        return set_error(error, FAILURE_INPUT, "its map is not a local file");
    g_autoptr(GBytes) json =
        source_reader_read_file(reader, path, MAX_SOURCE_MAP_BYTES, &modified_us);
    if (!json)
        return set_errno_error(error, FAILURE_INPUT, "cannot read %s", path);
    if (script->origin != ORIGIN_FILE && (has_file || modified_us > script->built_us))
        return set_error(error, FAILURE_INPUT, "%s describes other text than the text that ran",
                         path);
    script->built_us = modified_us;
    g_free(script->map_directory);
    script->map_directory = g_path_get_dirname(path);
    return parse_map(script, json, path, error);
}

static bool load_map(struct loaded_script *script, const char *path, struct source_reader *reader,
                     GError **error)
{
    if (!script->text)
        return set_error(error, FAILURE_INPUT, "its text cannot be read, or has too many lines");
    struct script_trailer trailer = find_script_trailer(script->text);
    bool has_path = path && g_path_is_absolute(path);
    bool has_file = has_path && find_origin(script, trailer.start, path, reader);
    script->map_directory =
        has_path ? g_path_get_dirname(path) : g_strdup(source_reader_get_working_directory(reader));
    if (trailer.map_url.start == trailer.map_url.end)
        return script->origin != ORIGIN_TRANSFORMED_FILE ||
               set_error(error, FAILURE_INPUT, "a loader transformed it without a source map");
    return is_data_url(script->text, trailer.map_url)
               ? load_inline_map(script, trailer.map_url, error)
               : load_linked_map(script, trailer.map_url, has_file, reader, error);
}

static void free_source(void *data)
{
    g_autofree struct loaded_source *source = data;
    g_free(source->path);
    text_free(source->text);
}

struct loaded_script *loaded_script_new(const struct script *script, const char *path,
                                        struct source_reader *reader)
{
    g_autoptr(GBytes) bytes = script_read_text(script);
    g_autoptr(GError) error = nullptr;
    struct loaded_script loaded = {
        bytes ? text_new(bytes, script->header.is_wide != 0) : nullptr, script->header,
        .built_us = source_reader_get_built_us(reader),
        .sources = g_hash_table_new_full(nullptr, nullptr, nullptr, free_source)};
    if (!load_map(&loaded, path, reader, &error))
        loaded.map_error = g_strdup(error->message);
    loaded.size = ENTRY_BYTES + text_get_size(loaded.text) + text_get_size(loaded.stripped_file) +
                  source_map_get_size(loaded.map);
    return g_memdup2(&loaded, sizeof loaded);
}

void loaded_script_free(struct loaded_script *script)
{
    g_hash_table_unref(script->sources);
    text_free(script->text);
    text_free(script->stripped_file);
    source_map_free(script->map);
    g_free(script->map_error);
    g_free(script->map_directory);
    g_free(script);
}

struct text_position loaded_script_get_position(const struct loaded_script *script, uint32_t offset)
{
    struct text_position position = text_get_position(script->text, offset);
    int64_t line = (int64_t)position.line + script->header.line_offset;
    int64_t column = position.column;
    if (script->origin == ORIGIN_FILE && line <= 0)
        column = (int64_t)offset - script->wrapper_length;
    else if (position.line == 0)
        column += script->header.column_offset;
    return (struct text_position){CLAMP(line, 0, INT32_MAX), CLAMP(column, 0, INT32_MAX)};
}

struct mapping loaded_script_map_offset(const struct loaded_script *script, uint32_t offset,
                                        uint32_t *segment_offset)
{
    struct text_position position = loaded_script_get_position(script, offset);
    struct mapping mapping = source_map_find_mapping(script->map, position);
    if (segment_offset)
        *segment_offset = offset - MIN(offset, position.column - mapping.generated_column);
    return mapping;
}

/* A bundle is written below its project's directory, which the map does not name. */
static char *find_in_project(struct source_reader *reader, const char *map_directory,
                             const char *relative_path)
{
    for (g_autofree char *directory = g_strdup(map_directory);;) {
        g_autofree char *path = g_canonicalize_filename(relative_path, directory);
        if (source_reader_has_file(reader, path))
            return g_steal_pointer(&path);
        if (!*directory || !directory[1])
            return g_strdup(relative_path);
        char *slash = strrchr(directory, '/');
        slash[slash == directory] = '\0';
    }
}

static void locate_source(struct loaded_source *loaded, const char *url, const char *map_directory,
                          struct source_reader *reader)
{
    bool is_synthetic = false;
    g_autofree char *bundler_path = get_bundler_path(url, &is_synthetic);
    loaded->is_ignored |= is_synthetic;
    if (bundler_path)
        loaded->path = find_in_project(reader, map_directory, bundler_path);
    else if (g_str_has_prefix(url, "data:")) /* the URL is source code */
        loaded->path = g_strdup("data:");
    else
        loaded->path = resolve_local_url(url, map_directory) ?: g_strdup(url);
}

static struct text *read_unchanged_source(const struct loaded_script *script, const char *path,
                                          struct source_reader *reader)
{
    int64_t modified_us;
    g_autoptr(text_t) text =
        g_path_is_absolute(path) ? read_text_file(reader, path, &modified_us) : nullptr;
    return text && modified_us <= script->built_us ? g_steal_pointer(&text) : nullptr;
}

const struct loaded_source *loaded_script_get_source(struct loaded_script *script,
                                                     const struct original_source *source,
                                                     struct source_reader *reader)
{
    struct loaded_source *loaded = g_hash_table_lookup(script->sources, source);
    if (loaded)
        return loaded;
    g_autofree char *url = original_source_get_url(source);
    loaded = g_new(struct loaded_source, 1);
    *loaded = (struct loaded_source){.is_ignored = source->is_ignored};
    if (url)
        locate_source(loaded, url, script->map_directory, reader);
    if (source->content.start)
        loaded->text = original_source_decode_content(source);
    else if (loaded->path)
        loaded->text = read_unchanged_source(script, loaded->path, reader);
    script->size += ENTRY_BYTES + text_get_size(loaded->text);
    g_hash_table_insert(script->sources, (void *)source, loaded);
    return loaded;
}
