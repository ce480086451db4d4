/* Finds the suppression comments, and the lines that they apply to. */
#include "analyzer/lint/suppression_syntax.h"
#include "lowering.h"

struct file_tokens {
    CXTranslationUnit unit;
    CXToken *items;
    unsigned count;
};

static struct source_location get_token_location(struct lowering_context *lowering,
                                                 const struct file_tokens *tokens, unsigned index)
{
    return lowering_convert_location(lowering,
                                     clang_getTokenLocation(tokens->unit, tokens->items[index]));
}

/* A trailing comment applies to its own line; any other applies to the next line of code. */
static struct source_location find_suppressed_location(struct lowering_context *lowering,
                                                       const struct file_tokens *tokens,
                                                       unsigned index)
{
    struct source_location comment = get_token_location(lowering, tokens, index);
    if (index && get_token_location(lowering, tokens, index - 1).line == comment.line)
        return comment;
    while (index + 1 < tokens->count && clang_getTokenKind(tokens->items[index]) == CXToken_Comment)
        index++;
    return get_token_location(lowering, tokens, index);
}

static void lower_comment(struct lowering_context *lowering, const struct file_tokens *tokens,
                          unsigned index)
{
    g_autofree char *text =
        libclang_steal_string(clang_getTokenSpelling(tokens->unit, tokens->items[index]));
    g_autofree char *reason = suppression_parse_reason(text);
    if (!reason)
        return;
    struct suppression_comment comment = {find_suppressed_location(lowering, tokens, index),
                                          get_token_location(lowering, tokens, index),
                                          program_intern_string(lowering->program, reason)};
    call_graph_add_suppression(lowering->program->graph, &comment);
}

static void scan_file(struct lowering_context *lowering, CXTranslationUnit unit, CXFile file)
{
    size_t size;
    const char *text = clang_getFileContents(unit, file, &size);
    if (!text || !suppression_marker_occurs_in(text, size))
        return;
    struct file_tokens tokens = {unit};
    clang_tokenize(unit,
                   clang_getRange(clang_getLocationForOffset(unit, file, 0),
                                  clang_getLocationForOffset(unit, file, (unsigned)size)),
                   &tokens.items, &tokens.count);
    for (unsigned i = 0; i < tokens.count; i++)
        if (clang_getTokenKind(tokens.items[i]) == CXToken_Comment)
            lower_comment(lowering, &tokens, i);
    clang_disposeTokens(unit, tokens.items, tokens.count);
}

/* `lowering->paths` contains only the files in which code was lowered. */
void lower_suppression_comments(struct lowering_context *lowering, CXTranslationUnit unit)
{
    g_autoptr(GList) files = g_hash_table_get_keys(lowering->paths);
    for (GList *file = files; file; file = file->next)
        if (file->data)
            scan_file(lowering, unit, file->data);
}
