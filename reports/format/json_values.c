#include "json_values.h"

json_t *json_from_text(const char *text)
{
    g_autofree char *valid = text ? g_utf8_make_valid(text, -1) : nullptr;
    return json_string(valid);
}

json_t *json_steal_text(char *text)
{
    g_autofree char *owned = text;
    return json_from_text(owned);
}
