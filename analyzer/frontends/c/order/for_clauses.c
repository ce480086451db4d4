#include "for_clauses.h"

#include "ir.h"

struct scanned_loop {
    CXSourceLocation location;
    unsigned clause_mask;
};

static struct scanned_loop *find_loop(const GArray *loops, CXCursor cursor)
{
    CXSourceLocation location = clang_getCursorLocation(cursor);
    for (guint i = 0; i < loops->len; i++)
        if (clang_equalLocations(g_array_index(loops, struct scanned_loop, i).location, location))
            return &g_array_index(loops, struct scanned_loop, i);
    return nullptr;
}

/* A subtree can be visited twice, as the first operand of a ?: b is. */
static enum CXChildVisitResult add_loop(CXCursor cursor, CXCursor parent, CXClientData loops)
{
    if (cursor.kind == CXCursor_ForStmt && !find_loop(loops, cursor))
        g_array_append_vals(loops, &(struct scanned_loop){clang_getCursorLocation(cursor)}, 1);
    return CXChildVisit_Recurse;
}

/* Skips one character, or all of a quoted literal. */
static const char *skip_character(const char *text)
{
    char quote = *text++;
    if (quote != '"' && quote != '\'')
        return text;
    while (*text && *text != quote)
        text += *text == '\\' && text[1] ? 2 : 1;
    return *text ? text + 1 : text;
}

/* The first ';' or ')' that is not within brackets. */
static const char *find_clause_end(const char *text)
{
    for (int depth = 0; *text && (depth || !strchr(";)", *text)); text = skip_character(text))
        depth += (*text == '(' || *text == '{') - (*text == ')' || *text == '}');
    return text;
}

/* `text` starts at the opening parenthesis. */
static unsigned parse_clauses(const char *text)
{
    static const enum loop_clause clauses[] = {LOOP_INIT, LOOP_CONDITION, LOOP_STEP};
    unsigned clause_mask = 1 << LOOP_BODY;
    for (size_t i = 0; i < G_N_ELEMENTS(clauses) && *text; i++) {
        const char *start = text + 1 + strspn(text + 1, " ");
        text = find_clause_end(start);
        clause_mask |= (text > start) << clauses[i];
    }
    return clause_mask;
}

GArray *for_clauses_scan(CXCursor function)
{
    static const char keyword[] = " for ("; /* every statement is indented */
    GArray *loops = g_array_new(false, false, sizeof(struct scanned_loop));
    clang_visitChildren(function, add_loop, loops);
    g_autofree char *printed = syntax_print_declaration(function, false);
    g_strdelimit(printed, "\n", ' ');
    guint printed_count = 0;
    for (const char *text = printed; *text; text = skip_character(text))
        if (strncmp(text, keyword, strlen(keyword)) == 0 && printed_count++ < loops->len)
            g_array_index(loops, struct scanned_loop, printed_count - 1).clause_mask =
                parse_clauses(strchr(text, '('));
    return printed_count == loops->len ? loops : g_array_set_size(loops, 0);
}

unsigned for_clauses_find(const GArray *scanned_loops, CXCursor loop)
{
    const struct scanned_loop *found = find_loop(scanned_loops, loop);
    return found ? found->clause_mask : 0;
}
