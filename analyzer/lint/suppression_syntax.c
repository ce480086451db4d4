#include "suppression_syntax.h"

#include <glib.h>

static const GRegex *get_marker_regex(void)
{
    static GRegex *regex;
    if (!regex)
        regex = g_regex_new("loopscope(?:[-_: \\t]|\\xc2\\xa0)*ignore\\b(?:[-: \\t]|\\xc2\\xa0)*",
                            G_REGEX_CASELESS | G_REGEX_RAW, 0, nullptr);
    return regex;
}

bool suppression_marker_occurs_in(const char *source_text, size_t size)
{
    return g_regex_match_full(get_marker_regex(), source_text, (gssize)size, 0, 0, nullptr,
                              nullptr);
}

static char *join_comment_lines(const char *text)
{
    g_auto(GStrv) lines =
        g_regex_split_simple("[ \\t]*(?:[\\r\\n][\\s*]*/?|\\*+/$)", text, G_REGEX_RAW, 0);
    return g_strstrip(g_strjoinv(" ", lines));
}

char *suppression_parse_reason(const char *comment)
{
    g_autoptr(GMatchInfo) match = nullptr;
    if (!g_regex_match(get_marker_regex(), comment, 0, &match))
        return nullptr;
    int marker_end;
    g_match_info_fetch_pos(match, 0, nullptr, &marker_end);
    return join_comment_lines(comment + marker_end);
}
