#include "json_file.h"

#include "common/base/text_file.h"

json_t *json_file_read(const char *path, GError **error)
{
    g_autofree char *text = text_file_read(path, error);
    if (!text)
        return nullptr;
    json_error_t parse_error;
    json_t *json = json_loads(text, 0, &parse_error);
    if (!json)
        set_error(error, FAILURE_INPUT, "%s:%d: this is not JSON in UTF-8: %s", path,
                  parse_error.line, parse_error.text);
    return json;
}
