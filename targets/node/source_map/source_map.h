/* A source map as ECMA-426 defines it, regular or indexed. The input is untrusted. */
#pragma once

#include "json_cursor.h"
#include "text.h"

enum {
    MAX_SOURCE_MAP_BYTES = 128 << 20,
};

struct source_map;

/* One element of "sources". Its strings point into the map. */
struct original_source {
    struct json_string root;
    struct json_string url;
    struct json_string content;
    bool is_ignored; /* it is in "ignoreList": third-party or generated code */
};

struct mapping {
    const struct original_source *source; /* NULL if the generated code has no original */
    struct text_position original;
    struct json_string name;
    uint32_t generated_column; /* where the segment starts */
};

/* Takes a reference to `json`. Returns NULL if it is not a valid map, and `error` says why. */
struct source_map *source_map_parse(GBytes *json, GError **error);

void source_map_free(struct source_map *map);
typedef struct source_map source_map_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(source_map_t, source_map_free)

/* Returns the memory that `map` uses, in bytes. `map` may be NULL. */
size_t source_map_get_size(const struct source_map *map);

struct mapping source_map_find_mapping(const struct source_map *map,
                                       struct text_position generated);

/* Returns the URL of `source`, prefixed with "sourceRoot", or NULL. The caller frees it. */
char *original_source_get_url(const struct original_source *source);

/* Returns the "sourcesContent" of `source`, or NULL. */
struct text *original_source_decode_content(const struct original_source *source);
