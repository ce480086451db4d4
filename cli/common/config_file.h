/* The syntax of loopscope.conf: `[kind argument]` headings, and `key = value` lines. */
#pragma once

#include "common/base/error.h"

#include <stdint.h>

#define CONFIG_FILE_NAME "loopscope.conf"

/* A heading has its kind in `key`, and its argument, which may be empty, in `value`. */
struct config_line {
    uint32_t number;
    bool is_heading;
    const char *key;       /* in lower case, with hyphens for underscores */
    const char *value;     /* without a comment or quotes */
    const char *raw_value; /* like `value`, but with any comment retained */
};

/* Only `lint` parses the [lint] section. */
static inline bool config_line_opens_lint(const struct config_line *line)
{
    return line->is_heading && g_str_equal(line->key, "lint") && !*line->value;
}

typedef bool (*config_visitor)(const struct config_line *line, void *data, GError **error);

/* Calls `visit` for each line. Prefixes every error with `path` and the line number. */
[[nodiscard]] bool config_file_read(const char *path, config_visitor visit, void *data,
                                    GError **error);

/* Returns the nearest config file from the working directory up to `root`, or NULL. */
char *config_file_find(const char *root);
