#include "json_path.h"

#include "support.h"

static void unref_json(void *json)
{
    json_decref(json);
}

json_t *parse_json(const char *text)
{
    json_error_t error;
    json_t *json = json_loads(text, JSON_REJECT_DUPLICATES, &error);
    cr_assert(json, "invalid JSON (%s): %.3000s", error.text, text);
    return defer_free(json, unref_json);
}

static json_t *get_json_child(json_t *json, const char *component)
{
    g_auto(GStrv) key_and_value = g_strsplit(component, "=", 2);
    if (!json_is_array(json))
        return json_object_get(json, component);
    if (!key_and_value[1])
        return json_array_get(json, strtoul(component, nullptr, 10));
    for (size_t i = 0; i < json_array_size(json); i++) {
        json_t *item = json_array_get(json, i);
        if (g_strcmp0(json_string_value(json_object_get(item, key_and_value[0])),
                      key_and_value[1]) == 0)
            return item;
    }
    return nullptr;
}

json_t *get_json_path(json_t *root, const char *path)
{
    json_t *value = root;
    GStrv components = g_strsplit(path, ".", -1);
    for (char **component = components; *component && value; component++) {
        root = value;
        value = get_json_child(root, *component);
    }
    /* A failed assertion skips cleanup attributes, which would be reported as a leak. */
    g_strfreev(components);
    cr_assert(value, "no %s in %.3000s", path,
              (char *)defer_free(json_dumps(root, JSON_ENCODE_ANY), free));
    return value;
}

int64_t get_json_integer(json_t *root, const char *path)
{
    json_t *number = get_json_path(root, path);
    cr_assert(json_is_integer(number), "%s is not an integer", path);
    return json_integer_value(number);
}

const char *get_json_string(json_t *root, const char *path)
{
    cr_assert(json_is_string(get_json_path(root, path)), "%s is not a string", path);
    return json_string_value(get_json_path(root, path));
}

size_t get_json_length(json_t *root, const char *path)
{
    return json_array_size(get_json_path(root, path));
}
