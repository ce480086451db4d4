#include "demangle.h"

#include <glib.h>
#include <setjmp.h>
#include <string.h>

enum {
    MAX_DEMANGLED_BYTES = 16 << 10,
};

/* From GCC's libsupc++, which has no header for it. It does not allocate, so longjmp() is safe. */
int __gcclibcxx_demangle_callback(const char *symbol,
                                  void (*callback)(const char *, size_t, void *), void *data);

struct expansion {
    GString *name;
    jmp_buf too_long;
};

static void append_name_part(const char *part, size_t size, void *data)
{
    struct expansion *expansion = data;
    if (g_string_append_len(expansion->name, part, (gssize)size)->len > MAX_DEMANGLED_BYTES)
        longjmp(expansion->too_long, 1);
}

/* A name can be exponential in the length of `symbol`, and __cxa_demangle() cannot be aborted. */
static char *demangle_with_limit(const char *symbol)
{
    struct expansion expansion = {g_string_new(nullptr)};
    if (setjmp(expansion.too_long))
        return g_string_free(expansion.name, true);
    int status = __gcclibcxx_demangle_callback(symbol, append_name_part, &expansion);
    return g_string_free(expansion.name, status != 0);
}

static void remove_matches(char **name, const char *pattern)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, nullptr);
    g_autofree char *original = *name;
    *name = g_regex_replace_literal(regex, original, -1, 0, "", 0, nullptr) ?: g_strdup(original);
}

/* Reduces `*name` to its source form: "shop::Cart<int>::total", "script::{lambda#1}". */
static void simplify_name(char **name)
{
    /* Parameters, with their qualifiers: the function's own, and those of the scopes around it. */
    remove_matches(name, "(?!(?<=operator)\\(\\)|\\(anonymous )(\\((?:[^()]++|(?1))*\\))"
                         "( const| volatile| &&?)*(?=$|::|#)");
    /* A template's return type. */
    if (g_str_has_suffix(*name, ">") && !strstr(*name, "operator"))
        remove_matches(name, "^(?:[^<(]|(<(?:[^<>]++|(?1))*>)|\\([^()]*\\))* ");
    /* The compiler's names for a lambda's call operator and its function pointer thunk. */
    remove_matches(name, "(\\}|\\$_\\d+)\\K::(operator\\(\\)|_FUN|__invoke)$");
}

char *demangle_symbol(const char *symbol)
{
    g_autofree char *base_symbol = g_strndup(symbol, *symbol ? 1 + strcspn(symbol + 1, ".@") : 0);
    char *demangled =
        g_str_has_prefix(base_symbol, "_Z") ? demangle_with_limit(base_symbol) : nullptr;
    if (!demangled)
        return g_steal_pointer(&base_symbol);
    simplify_name(&demangled);
    return demangled;
}
