#include "function_head.h"

#include <string.h>

enum {
    HEAD_UNITS = 200,      /* the most text that is searched on either side of an offset */
    CLASS_UNITS = 4096,    /* between a class's name and its constructor */
    MAX_BODY_LINES = 2000, /* between a declaration and an offset in its body */
};

#define IDENTIFIER "#?[\\pL$_][\\pL\\pN$_]*+"
#define WORD_START "(?<![\\pL\\pN$_#])"
#define NAME WORD_START "(" IDENTIFIER ")"
#define FUNCTION_KEYWORD WORD_START "function\\b\\s*+\\*?\\s*+"
#define TYPE_PARAMETERS "(?:<[^()]*>\\s*+)?"
#define TYPE_ANNOTATION "(?:[?!]?:(?:[^=;\\n]|=>)+)?"
#define VARIABLE_KEYWORD                                                                           \
    WORD_START "(?:const|let|var|readonly|static|private|protected|public)\\s++"

/* What can follow "=" or ":" before the parameters of a function without a name. */
#define ANONYMOUS_HEAD "\\s*+(?:async\\s*+)?(?:" FUNCTION_KEYWORD ")?" TYPE_PARAMETERS

/* Group 1 of each is the name, if the pattern has one. */
enum pattern {
    PATTERN_GENERATED_HEAD,
    PATTERN_GENERATED_KEYWORDS,
    PATTERN_CLASS,
    PATTERN_UNTIL_PARAMETERS,
    PATTERN_ORIGINAL_HEAD,
    PATTERN_DECLARATION,
    PATTERN_CLASS_OR_CLOSING_BRACKET,
    PATTERN_COUNT,
};

static const char *const patterns[PATTERN_COUNT] = {
    [PATTERN_GENERATED_HEAD] = "(?:async\\s++)?(?:" FUNCTION_KEYWORD ")?" NAME "\\s*+"
                               "(?:[=:]" ANONYMOUS_HEAD ")?$",
    [PATTERN_GENERATED_KEYWORDS] = "(?:async\\s*+)?(?:" FUNCTION_KEYWORD ")?$",
    [PATTERN_CLASS] = "(?s).*(?|\\bclass\\s++(?!extends\\b)" NAME "|" NAME "\\s*+=\\s*+class\\b)",
    [PATTERN_UNTIL_PARAMETERS] =
        "^(?:(?:export|default|async)\\b\\s*+)*+"
        "(?:" FUNCTION_KEYWORD ")?(?:" IDENTIFIER "\\s*+)?" TYPE_PARAMETERS "(?=\\()",
    [PATTERN_ORIGINAL_HEAD] =
        "(?|" FUNCTION_KEYWORD NAME "\\s*+" TYPE_PARAMETERS
        "|" VARIABLE_KEYWORD NAME TYPE_ANNOTATION "\\s*+=" ANONYMOUS_HEAD "|[{;.\\n]\\s*+" NAME
        "\\s*+=" ANONYMOUS_HEAD "|[{,]\\s*+" NAME "\\s*+:" ANONYMOUS_HEAD ")(?:\\(\\s*+)?$",
    [PATTERN_DECLARATION] = "^(?:(?:export|default|async)\\s++)*+(?|" FUNCTION_KEYWORD NAME
                            "|" VARIABLE_KEYWORD NAME TYPE_ANNOTATION "\\s*+=\\s*+(?:async\\s*+)?"
                            "(?:function\\b|" TYPE_PARAMETERS "(?:\\([^()]*\\)|" IDENTIFIER ")"
                            "\\s*+(?::[^=;]++)?=>))",
    [PATTERN_CLASS_OR_CLOSING_BRACKET] = "^(?:[)\\]}>]|.*\\b(class)\\b)",
};

struct match {
    bool is_found;
    struct text_range range;
    char *name; /* NULL if group 1 did not match */
    uint32_t name_offset;
};

static void clear_match(struct match *match)
{
    g_free(match->name);
}

typedef struct match match_t;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(match_t, clear_match)

static void *compile_patterns(void *unused)
{
    static GRegex *regexes[PATTERN_COUNT];
    for (int i = 0; i < PATTERN_COUNT; i++)
        regexes[i] = g_regex_new(patterns[i], G_REGEX_DOLLAR_ENDONLY, 0, nullptr);
    return regexes;
}

static uint32_t count_units(const char *utf8, int size)
{
    g_autoptr(GArray) units = g_array_new(false, false, sizeof(gunichar2));
    append_utf8_as_units(units, utf8, size);
    return units->len;
}

static struct match match_pattern(enum pattern pattern, const struct text *text,
                                  struct text_range range)
{
    static GOnce once = G_ONCE_INIT;
    GRegex **regexes = g_once(&once, compile_patterns, nullptr);
    g_autofree char *subject = text_copy_utf8(text, range);
    g_autoptr(GMatchInfo) info = nullptr;
    int start;
    int end;
    if (!g_regex_match(regexes[pattern], subject, 0, &info) ||
        !g_match_info_fetch_pos(info, 0, &start, &end))
        return (struct match){};
    struct match match = {
        true, {range.start + count_units(subject, start), range.start + count_units(subject, end)}};
    if (g_match_info_fetch_pos(info, 1, &start, &end) && start >= 0) {
        match.name = g_strndup(subject + start, end - start);
        match.name_offset = range.start + count_units(subject, start);
    }
    return match;
}

static struct match match_before(enum pattern pattern, const struct text *text, uint32_t offset,
                                 uint32_t max_units)
{
    return match_pattern(pattern, text,
                         (struct text_range){offset - MIN(offset, max_units), offset});
}

/* V8 names a constructor after its class. */
struct function_head find_generated_head(const struct text *text, uint32_t definition,
                                         const char *name)
{
    g_auto(match_t) head = match_before(PATTERN_GENERATED_HEAD, text, definition, HEAD_UNITS);
    if (g_strcmp0(head.name, name) == 0)
        return (struct function_head){head.range.start, true, head.name_offset};
    if (g_strcmp0(head.name, "constructor") == 0) {
        g_auto(match_t) class = match_before(PATTERN_CLASS, text, definition, CLASS_UNITS);
        if (g_strcmp0(class.name, name) == 0)
            return (struct function_head){class.name_offset, true, class.name_offset};
    }
    g_auto(match_t) keywords =
        match_before(PATTERN_GENERATED_KEYWORDS, text, definition, HEAD_UNITS);
    return (struct function_head){keywords.is_found ? keywords.range.start : definition};
}

char *read_declared_name(const struct text *text, uint32_t offset)
{
    g_auto(match_t) rest = match_pattern(PATTERN_UNTIL_PARAMETERS, text,
                                         (struct text_range){offset, offset + HEAD_UNITS});
    return match_before(PATTERN_ORIGINAL_HEAD, text, rest.is_found ? rest.range.end : offset,
                        HEAD_UNITS)
        .name;
}

static struct text_range get_line_head(const struct text *text, uint32_t line,
                                       uint32_t *indentation)
{
    struct text_range range = text_get_line(text, line);
    struct text_range trimmed = text_trim(text, range);
    *indentation = trimmed.start - range.start;
    return (struct text_range){trimmed.start, MIN(trimmed.end, trimmed.start + HEAD_UNITS)};
}

/* A closing bracket does not open the block around `offset`; the line that it matches does. */
char *find_enclosing_declaration(const struct text *text, uint32_t offset, uint32_t first_line,
                                 uint32_t *name_offset)
{
    uint32_t last_line = text_get_position(text, offset).line;
    uint32_t inner_indentation = UINT32_MAX;
    first_line = MAX(first_line, last_line - MIN(last_line, MAX_BODY_LINES));
    for (uint32_t line = last_line + 1; line-- > first_line && inner_indentation > 0;) {
        uint32_t indentation;
        struct text_range range = get_line_head(text, line, &indentation);
        if (range.start == range.end || indentation >= inner_indentation)
            continue;
        g_auto(match_t) declaration = match_pattern(PATTERN_DECLARATION, text, range);
        g_auto(match_t) other = match_pattern(PATTERN_CLASS_OR_CLOSING_BRACKET, text, range);
        *name_offset = declaration.name_offset;
        if (declaration.name && declaration.range.end <= offset)
            return g_steal_pointer(&declaration.name);
        if (other.name)
            return nullptr;
        inner_indentation = indentation + other.is_found;
    }
    return nullptr;
}
