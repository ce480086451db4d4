/* The sourceMappingURL comment of a script, and the URLs that it and a map contain. */
#pragma once

#include "text.h"

struct script_trailer {
    uint32_t start;            /* only comments and closing brackets follow this offset */
    struct text_range map_url; /* empty if the script has no map */
};

struct script_trailer find_script_trailer(const struct text *script);

/* Whether the URL in `range` contains the map itself. */
bool is_data_url(const struct text *script, struct text_range range);

/* Returns the payload of the data: URL in `range`, or NULL if it is malformed. */
GBytes *decode_data_url(const struct text *script, struct text_range range);

/*
 * Returns the absolute path of `url`, which may be relative to `directory`, or NULL if it is not a
 * local file's. The caller frees it.
 */
char *resolve_local_url(const char *url, const char *directory);

/*
 * Returns the path in a bundler's URL, such as webpack://app/./src/main.ts, or NULL if `url` is
 * another kind. The path is relative to the project, or names a module of the bundler itself.
 */
char *get_bundler_path(const char *url, bool *is_synthetic);
