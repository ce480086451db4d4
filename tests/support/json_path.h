/* Parses JSON, and asserts on the values at paths within it. */
#pragma once

#include <jansson.h>

/* The value is freed at teardown. */
json_t *parse_json(const char *text);

/* Looks up a path such as "findings.0.kind". A component such as "name=step" searches an array. */
json_t *get_json_path(json_t *root, const char *path);
int64_t get_json_integer(json_t *root, const char *path);
const char *get_json_string(json_t *root, const char *path);
size_t get_json_length(json_t *root, const char *path);

#define expect_integer(root, path, expected)                                                       \
    cr_assert_eq(get_json_integer(root, path), (int64_t)(expected), "%s is %ld", path,             \
                 get_json_integer(root, path))
#define expect_string(root, path, expected) cr_assert_str_eq(get_json_string(root, path), expected)
