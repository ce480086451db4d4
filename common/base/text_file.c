#include "text_file.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

char *text_file_read(const char *path, GError **error)
{
    g_autofree char *text = nullptr;
    size_t size;
    if (!g_file_get_contents(path, &text, &size, nullptr)) {
        set_errno_error(error, FAILURE_INPUT, "cannot read %s", path);
        return nullptr;
    }
    if (strlen(text) != size) {
        set_error(error, FAILURE_INPUT, "%s contains NUL bytes; save it as UTF-8", path);
        return nullptr;
    }
    return g_strdup(text + (g_str_has_prefix(text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0));
}
