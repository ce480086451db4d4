#include "parse_errors.h"

#include "syntax.h"

#define GCC_ONLY(feature) "; libclang cannot read " feature

/*
 * libclang has no identifier for an error, so each pattern matches its message, a line feed, and
 * the source text from its location on.
 */
static const struct {
    const char *pattern;
    const char *hint;
} hints[] = {
    {"file not found\n", "; give its directory with -- -I"},
    {"function definition is not allowed here\n", GCC_ONLY("GCC's nested functions")},
    {"expected expression\n(static|constexpr|register|thread_local|_Thread_local)\\b",
     GCC_ONLY("a storage class in a compound literal")},
    {"unknown type name '\\w+'\n\\w+(\\s*,\\s*\\w+)*\\s*\\)\\s*[a-zA-Z_{]",
     "; if this is an old-style definition, libclang reads it only up to -std=gnu17"},
};

static char *get_source_text(CXTranslationUnit unit, CXSourceLocation location)
{
    constexpr size_t max_length = 200;
    CXFile file;
    unsigned offset;
    size_t size;
    clang_getSpellingLocation(location, &file, nullptr, nullptr, &offset);
    const char *text = file ? clang_getFileContents(unit, file, &size) : nullptr;
    return text && offset < size ? g_strndup(text + offset, MIN(size - offset, max_length))
                                 : g_strdup("");
}

static char *describe_diagnostic(CXTranslationUnit unit, CXDiagnostic diagnostic)
{
    g_autofree char *message = libclang_steal_string(clang_formatDiagnostic(
        diagnostic, CXDiagnostic_DisplaySourceLocation | CXDiagnostic_DisplayColumn));
    g_autofree char *source_text = get_source_text(unit, clang_getDiagnosticLocation(diagnostic));
    g_autofree char *subject = g_strconcat(message, "\n", source_text, nullptr);
    for (size_t i = 0; i < G_N_ELEMENTS(hints); i++)
        if (g_regex_match_simple(hints[i].pattern, subject, G_REGEX_RAW, 0))
            return g_strconcat(message, hints[i].hint, nullptr);
    return g_steal_pointer(&message);
}

/* libclang parses C2y's `break label;`, but exposes it as a plain break. */
static char *describe_named_jump(const struct parsed_unit *parsed_unit)
{
    g_autofree char *arguments = g_strjoinv(" ", parsed_unit->arguments);
    if (!g_regex_match_simple("-std=(c|gnu)2y", arguments, G_REGEX_RAW, 0))
        return nullptr;
    g_autoptr(GArray) declarations =
        syntax_get_children(clang_getTranslationUnitCursor(parsed_unit->unit));
    for (guint i = 0; i < declarations->len; i++) {
        g_autofree char *text = syntax_print_declaration(CHILD(declarations, i), false);
        g_autofree char *name = syntax_get_name(CHILD(declarations, i));
        if (g_regex_match_simple("\n *(break|continue) \\w+;", text, G_REGEX_RAW, 0))
            return g_strdup_printf(
                "%s has a break or continue with a label" GCC_ONLY("named loops"), name);
    }
    return nullptr;
}

char *parse_errors_describe_first(const struct parsed_unit *parsed_unit)
{
    if (parsed_unit->status == CXError_Crashed)
        return g_strdup("libclang crashed on it; it may be nested too deeply for the stack");
    if (!parsed_unit->unit)
        return g_strdup("its name does not end in .c or .h; give -- -x c if it is C");
    char *description = nullptr;
    for (unsigned i = 0; !description && i < clang_getNumDiagnostics(parsed_unit->unit); i++) {
        CXDiagnostic diagnostic = clang_getDiagnostic(parsed_unit->unit, i);
        if (libclang_is_error(diagnostic))
            description = describe_diagnostic(parsed_unit->unit, diagnostic);
        clang_disposeDiagnostic(diagnostic);
    }
    return description ?: describe_named_jump(parsed_unit);
}
