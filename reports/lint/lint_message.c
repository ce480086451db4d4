#include "lint_message.h"

#include "analyzer/check/source_root.h"
#include "reports/format/format.h"

constexpr guint MAX_NAMES_SHOWN = 5;

struct located_message lint_create_message(const char *root, struct source_location location,
                                           char *text)
{
    return (struct located_message){
        location.file ? source_root_shorten(root, location.file) : nullptr, location.line, text};
}

char *lint_format_name_list(const GPtrArray *names)
{
    GString *list = g_string_new(nullptr);
    for (guint i = 0; i < MIN(names->len, MAX_NAMES_SHOWN); i++)
        g_string_append_printf(list, "%s%s", i ? ", " : "", (const char *)names->pdata[i]);
    if (names->len > MAX_NAMES_SHOWN)
        g_string_append_printf(list, " and %s more",
                               format_count(names->len - MAX_NAMES_SHOWN).text);
    return g_string_free(list, false);
}
