#include "source_map.h"

#include "common/base/error.h"
#include "mappings.h"

#include <string.h>

enum {
    SOURCE_MAP_VERSION = 3,
    MAX_SECTION_DEPTH = 4,
    MAX_INDEX_BYTES = 64 << 20, /* of the arrays that point into the JSON */
    SECTION_BYTES = 512,
    MAX_URL_BYTES = 4096,
};

/* A map, or a section of an index map. It has either `sections` or the members after that. */
struct section {
    struct text_position offset; /* in its parent */
    GArray *sections;            /* struct section, sorted by offset */
    GArray *sources;             /* struct original_source */
    GArray *names;               /* struct json_string */
    struct mappings mappings;
    char *unescaped_mappings; /* NULL unless the string has escapes */
};

struct source_map {
    GBytes *json;
    struct section root;
    size_t index_bytes;
};

struct parser {
    struct json_cursor cursor;
    size_t index_bytes;
    int depth;
    const char *field_name; /* of the innermost known field that is being read; may be NULL */
};

/* The fields that are checked or merged after the whole object is read, as any may come first. */
struct fields {
    struct section *section;
    uint32_t version;
    struct json_string source_root;
    struct json_string mappings;
    GArray *urls;            /* struct json_string */
    GArray *contents;        /* likewise */
    GArray *ignored_indexes; /* uint32_t */
};

static void free_array(GArray **array)
{
    g_clear_pointer(array, g_array_unref);
}

static void clear_section(void *data)
{
    struct section *section = data;
    free_array(&section->sections);
    free_array(&section->sources);
    free_array(&section->names);
    mappings_clear(&section->mappings);
    g_clear_pointer(&section->unescaped_mappings, g_free);
}

static bool is_key(struct json_string key, const char *name)
{
    return key.size == strlen(name) && memcmp(key.start, name, key.size) == 0;
}

/* Fails the parser, with `field_name` as the cause, unless `is_valid` or it has already failed. */
static bool check_field(struct parser *parser, const char *field_name, bool is_valid)
{
    if (!is_valid && !parser->cursor.has_failed) {
        parser->field_name = field_name;
        parser->cursor.has_failed = true;
    }
    return !parser->cursor.has_failed;
}

static bool reserve_index_bytes(struct parser *parser, size_t size)
{
    parser->index_bytes += size;
    return check_field(parser, nullptr, parser->index_bytes <= MAX_INDEX_BYTES);
}

/* Enters a JSON array, and replaces `*array`: of duplicate keys, the last applies. */
static void begin_array(struct parser *parser, GArray **array, size_t element_size)
{
    free_array(array);
    *array = g_array_new(false, true, element_size);
    json_cursor_enter(&parser->cursor, '[');
}

static void read_strings(struct parser *parser, GArray **strings, bool allows_null)
{
    struct json_cursor *cursor = &parser->cursor;
    begin_array(parser, strings, sizeof(struct json_string));
    while (json_cursor_next_element(cursor) &&
           reserve_index_bytes(parser, sizeof(struct json_string))) {
        struct json_string string = allows_null && json_cursor_accept_null(cursor)
                                        ? (struct json_string){}
                                        : json_cursor_read_string(cursor);
        g_array_append_val(*strings, string);
    }
}

static void read_version(struct parser *parser, struct fields *fields)
{
    fields->version = json_cursor_read_index(&parser->cursor);
}

static void read_file(struct parser *parser, struct fields *fields)
{
    json_cursor_read_string(&parser->cursor);
}

static void read_source_root(struct parser *parser, struct fields *fields)
{
    fields->source_root = json_cursor_read_string(&parser->cursor);
}

static void read_mappings(struct parser *parser, struct fields *fields)
{
    fields->mappings = json_cursor_read_string(&parser->cursor);
}

static void read_sources(struct parser *parser, struct fields *fields)
{
    read_strings(parser, &fields->urls, true);
}

static void read_contents(struct parser *parser, struct fields *fields)
{
    read_strings(parser, &fields->contents, true);
}

static void read_names(struct parser *parser, struct fields *fields)
{
    read_strings(parser, &fields->section->names, false);
}

static void read_ignore_list(struct parser *parser, struct fields *fields)
{
    begin_array(parser, &fields->ignored_indexes, sizeof(uint32_t));
    while (json_cursor_next_element(&parser->cursor) &&
           reserve_index_bytes(parser, sizeof(uint32_t)))
        g_array_append_vals(fields->ignored_indexes,
                            &(uint32_t){json_cursor_read_index(&parser->cursor)}, 1);
}

static void read_legacy_ignore_list(struct parser *parser, struct fields *fields)
{
    if (fields->ignored_indexes)
        json_cursor_skip_value(&parser->cursor);
    else
        read_ignore_list(parser, fields);
}

static void read_map(struct parser *parser, struct section *section);

static struct text_position read_offset(struct parser *parser)
{
    struct text_position offset = {UINT32_MAX, UINT32_MAX};
    json_cursor_enter(&parser->cursor, '{');
    for (struct json_string key; json_cursor_next_member(&parser->cursor, &key);) {
        if (is_key(key, "line"))
            offset.line = json_cursor_read_index(&parser->cursor);
        else if (is_key(key, "column"))
            offset.column = json_cursor_read_index(&parser->cursor);
        else
            json_cursor_skip_value(&parser->cursor);
    }
    return offset;
}

static void read_section(struct parser *parser, struct section *section)
{
    section->offset = (struct text_position){UINT32_MAX, UINT32_MAX};
    json_cursor_enter(&parser->cursor, '{');
    for (struct json_string key; json_cursor_next_member(&parser->cursor, &key);) {
        if (is_key(key, "offset"))
            section->offset = read_offset(parser);
        else if (is_key(key, "map"))
            read_map(parser, section);
        else
            json_cursor_skip_value(&parser->cursor);
    }
    check_field(parser, "offset",
                section->offset.line != UINT32_MAX && section->offset.column != UINT32_MAX);
    check_field(parser, "map", section->sections || section->sources);
}

/* Only an empty section may start where the next one does. */
static bool are_sections_ordered(const struct section *first, const struct section *second)
{
    int order = compare_text_positions(first->offset, second->offset);
    return order < 0 || (order == 0 && !first->sections && first->mappings.checkpoints->len == 0);
}

static void read_sections(struct parser *parser, struct fields *fields)
{
    begin_array(parser, &fields->section->sections, sizeof(struct section));
    GArray *sections = fields->section->sections;
    g_array_set_clear_func(sections, clear_section);
    check_field(parser, "sections", ++parser->depth <= MAX_SECTION_DEPTH);
    for (guint i = 0;
         json_cursor_next_element(&parser->cursor) && reserve_index_bytes(parser, SECTION_BYTES);
         i++) {
        struct section *section =
            &g_array_index(g_array_set_size(sections, i + 1), struct section, i);
        read_section(parser, section);
        check_field(parser, "offset", i == 0 || are_sections_ordered(section - 1, section));
    }
    parser->depth--;
}

/* Some tools write null for an absent field. */
static void read_field(struct parser *parser, struct fields *fields, struct json_string key)
{
    static const struct {
        const char *name;
        void (*read)(struct parser *parser, struct fields *fields);
    } readers[] = {
        {"version", read_version},
        {"file", read_file},
        {"sourceRoot", read_source_root},
        {"mappings", read_mappings},
        {"sources", read_sources},
        {"sourcesContent", read_contents},
        {"names", read_names},
        {"sections", read_sections},
        {"ignoreList", read_ignore_list},
        {"x_google_ignoreList", read_legacy_ignore_list},
    };
    const char *outer_name = parser->field_name;
    size_t i = 0;
    while (i < G_N_ELEMENTS(readers) && !is_key(key, readers[i].name))
        i++;
    if (i == G_N_ELEMENTS(readers)) {
        json_cursor_skip_value(&parser->cursor);
    } else if (!json_cursor_accept_null(&parser->cursor)) {
        parser->field_name = readers[i].name;
        readers[i].read(parser, fields);
    }
    if (!parser->cursor.has_failed)
        parser->field_name = outer_name;
}

static void build_sources(struct parser *parser, const struct fields *fields)
{
    guint count = fields->urls->len;
    if (!reserve_index_bytes(parser, count * sizeof(struct original_source)))
        return;
    fields->section->sources =
        g_array_set_size(g_array_new(false, true, sizeof(struct original_source)), count);
    struct original_source *sources = (struct original_source *)fields->section->sources->data;
    for (guint i = 0; i < count; i++) {
        sources[i].root = fields->source_root;
        sources[i].url = g_array_index(fields->urls, struct json_string, i);
        if (fields->contents && i < fields->contents->len)
            sources[i].content = g_array_index(fields->contents, struct json_string, i);
    }
    for (guint i = 0; fields->ignored_indexes && i < fields->ignored_indexes->len; i++) {
        uint32_t index = g_array_index(fields->ignored_indexes, uint32_t, i);
        if (check_field(parser, "ignoreList", index < count))
            sources[index].is_ignored = true;
    }
}

/* Some JSON encoders escape the slash, which is a Base64 digit. */
static bool build_mappings(struct section *section, struct json_string encoded)
{
    if (memchr(encoded.start, '\\', encoded.size)) {
        if (!(section->unescaped_mappings = json_string_decode_utf8(encoded)))
            return false;
        encoded =
            (struct json_string){section->unescaped_mappings, strlen(section->unescaped_mappings)};
    }
    section->mappings = (struct mappings){encoded.start, encoded.size, section->sources->len,
                                          section->names ? section->names->len : 0};
    return mappings_build_index(&section->mappings);
}

static void build_section(struct parser *parser, const struct fields *fields)
{
    bool is_index = fields->section->sections;
    check_field(parser, "version", fields->version == SOURCE_MAP_VERSION);
    check_field(parser, "mappings", is_index != (fields->mappings.start != nullptr));
    if (is_index || !check_field(parser, "sources", fields->urls))
        return;
    build_sources(parser, fields);
    if (!parser->cursor.has_failed)
        check_field(parser, "mappings", build_mappings(fields->section, fields->mappings));
}

static void read_map(struct parser *parser, struct section *section)
{
    struct fields fields = {section};
    clear_section(section);
    json_cursor_enter(&parser->cursor, '{');
    for (struct json_string key; json_cursor_next_member(&parser->cursor, &key);)
        read_field(parser, &fields, key);
    build_section(parser, &fields);
    free_array(&fields.urls);
    free_array(&fields.contents);
    free_array(&fields.ignored_indexes);
}

static bool has_prefix(const struct json_cursor *cursor, const char *prefix)
{
    return (size_t)(cursor->end - cursor->position) >= strlen(prefix) &&
           memcmp(cursor->position, prefix, strlen(prefix)) == 0;
}

/* Skips a byte order mark, and the first line if it is a guard against script inclusion. */
static void skip_preamble(struct json_cursor *cursor)
{
    if (has_prefix(cursor, "\ufeff"))
        cursor->position += strlen("\ufeff");
    if (has_prefix(cursor, ")]}'"))
        while (cursor->position < cursor->end && *cursor->position != '\n' &&
               *cursor->position != '\r')
            cursor->position++;
}

static void set_parse_error(const struct parser *parser, GError **error)
{
    if (parser->index_bytes > MAX_INDEX_BYTES)
        set_error(error, FAILURE_INPUT, "it has too many sources, names or sections");
    else if (parser->field_name)
        set_error(error, FAILURE_INPUT, "its \"%s\" is missing or invalid", parser->field_name);
    else
        set_error(error, FAILURE_INPUT, "it is not a JSON object");
}

struct source_map *source_map_parse(GBytes *json, GError **error)
{
    size_t size;
    const char *start = g_bytes_get_data(json, &size) ?: "";
    struct parser parser = {{start, start + size}};
    g_autoptr(source_map_t) map = g_new0(struct source_map, 1);
    map->json = g_bytes_ref(json);
    skip_preamble(&parser.cursor);
    read_map(&parser, &map->root);
    json_cursor_expect_end(&parser.cursor);
    map->index_bytes = parser.index_bytes;
    if (!parser.cursor.has_failed)
        return g_steal_pointer(&map);
    set_parse_error(&parser, error);
    return nullptr;
}

void source_map_free(struct source_map *map)
{
    if (!map)
        return;
    clear_section(&map->root);
    g_bytes_unref(map->json);
    g_free(map);
}

size_t source_map_get_size(const struct source_map *map)
{
    return map ? g_bytes_get_size(map->json) + map->index_bytes : 0;
}

/* Returns the last section that does not start after `generated`, or NULL. */
static const struct section *find_section(const GArray *sections, struct text_position generated)
{
    guint low = 0;
    for (guint high = sections->len; low < high;) {
        guint middle = low + (high - low) / 2;
        if (compare_text_positions(g_array_index(sections, struct section, middle).offset,
                                   generated) <= 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? &g_array_index(sections, struct section, low - 1) : nullptr;
}

struct mapping source_map_find_mapping(const struct source_map *map, struct text_position generated)
{
    const struct section *section = &map->root;
    struct text_position relative = generated;
    struct segment segment;
    while (section->sections) {
        if (!(section = find_section(section->sections, relative)))
            return (struct mapping){};
        relative.line -= section->offset.line;
        relative.column -= relative.line ? 0 : section->offset.column;
    }
    if (!mappings_find_segment(&section->mappings, relative, &segment) ||
        segment.source_index == NO_INDEX)
        return (struct mapping){};
    return (struct mapping){
        &g_array_index(section->sources, struct original_source, segment.source_index),
        segment.original,
        segment.name_index == NO_INDEX
            ? (struct json_string){}
            : g_array_index(section->names, struct json_string, segment.name_index),
        segment.generated.column + generated.column - relative.column};
}

char *original_source_get_url(const struct original_source *source)
{
    if (source->root.size + source->url.size > MAX_URL_BYTES)
        return nullptr;
    g_autofree char *root = json_string_decode_utf8(source->root);
    g_autofree char *url = json_string_decode_utf8(source->url);
    if (!url || !root || !*root)
        return g_steal_pointer(&url);
    return g_strconcat(root, g_str_has_suffix(root, "/") ? "" : "/", url, nullptr);
}

struct text *original_source_decode_content(const struct original_source *source)
{
    GArray *units = json_string_decode_units(source->content);
    g_autoptr(GBytes) bytes = units ? convert_units_to_bytes(units) : nullptr;
    return bytes ? text_new(bytes, true) : nullptr;
}
