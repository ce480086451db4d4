/*
 * Resolves frames of scripts and maps that each test writes. In a text, '@' marks the start of a
 * segment, '^' the start of the frame's function, and '`' the frame's position.
 */
#include "reports/format/frame_format.h"
#include "targets/node/target.h"
#include "tests/support/mapping_encoder.h"
#include "tests/support/support.h"

#include <unistd.h>

SUITE(source_resolver);

#define MARKERS "@^`"
#define LINK "\n//# sourceMappingURL=main.js.map"

enum {
    MAX_SEGMENTS = 8,
};

struct marked_text {
    const char *text; /* without the markers */
    struct text_position segments[MAX_SEGMENTS];
    size_t segment_count;
    struct script_offsets offsets;
};

static struct marked_text parse_markers(const char *marked)
{
    GString *text = g_string_new(nullptr);
    struct marked_text result = {.offsets = {UNKNOWN_SCRIPT_OFFSET, UNKNOWN_SCRIPT_OFFSET}};
    struct text_position position = {};
    for (int32_t offset = 0; *marked; marked = g_utf8_next_char(marked)) {
        int unit_count = g_utf8_get_char(marked) > 0xffff ? 2 : 1;
        if (*marked == '@')
            result.segments[result.segment_count++] = position;
        else if (strchr(MARKERS, *marked))
            *(*marked == '^' ? &result.offsets.definition : &result.offsets.position) = offset;
        if (strchr(MARKERS, *marked))
            continue;
        g_string_append_unichar(text, g_utf8_get_char(marked));
        offset += unit_count;
        position = *marked == '\n'
                       ? (struct text_position){position.line + 1}
                       : (struct text_position){position.line, position.column + unit_count};
    }
    result.text = defer_free(g_string_free(text, false), g_free);
    return result;
}

struct map_options {
    const char *url;  /* of the source; "../src/main.ts" by default */
    const char *name; /* of the first segment; may be NULL */
    bool omits_content;
    bool is_ignored;
};

/* Maps the segments of `generated` to those of `original`, in order. */
static const char *create_map(const char *generated, const char *original,
                              struct map_options options)
{
    struct marked_text from = parse_markers(generated);
    struct marked_text to = parse_markers(original);
    struct segment segments[MAX_SEGMENTS];
    cr_assert_eq(from.segment_count, to.segment_count);
    for (size_t i = 0; i < from.segment_count; i++)
        segments[i] = (struct segment){from.segments[i], 0, to.segments[i],
                                       i == 0 && options.name ? 0 : NO_INDEX};
    json_auto_t *map = json_pack("{s:i, s:[s], s:[s?], s:[s*], s:[o*], s:s}", "version", 3,
                                 "sources", options.url ?: "../src/main.ts", "sourcesContent",
                                 options.omits_content ? nullptr : to.text, "names", options.name,
                                 "ignoreList", options.is_ignored ? json_integer(0) : nullptr,
                                 "mappings", encode_mappings(segments, from.segment_count));
    return defer_free(json_dumps(map, JSON_COMPACT), free);
}

static const char *append_inline_map(const char *generated, const char *original,
                                     struct map_options options)
{
    const char *map = create_map(generated, original, options);
    g_autofree char *encoded = g_base64_encode((const uint8_t *)map, strlen(map));
    return FORMAT("%s\n//# sourceMappingURL=data:application/json;base64,%s", generated, encoded);
}

static void write_source(const char *path, const char *marked)
{
    g_autofree char *directory = g_path_get_dirname(path);
    cr_assert_eq(g_mkdir_with_parents(directory, 0755), 0);
    write_file(path, parse_markers(marked).text);
}

static void free_frame(void *frame)
{
    frame_clear(frame);
    g_free(frame);
}

static const char *get_absolute_path(const char *path)
{
    return defer_free(g_canonicalize_filename(path, nullptr), g_free);
}

/* The process is taken to have started now. */
static const struct frame *resolve_script(const char *path, const char *function,
                                          const char *marked, struct script_header header)
{
    struct marked_text code = parse_markers(marked);
    glong length;
    gunichar2 *units = g_utf8_to_utf16(code.text, -1, nullptr, &length, nullptr);
    g_autoptr(GBytes) bytes = g_bytes_new_take(units, length * sizeof *units);
    header.is_wide = true;
    struct script_reference reference = {script_new(header, bytes), code.offsets};
    struct source_reader *reader = source_reader_new(getpid(), g_get_real_time());
    struct frame *frame = defer_free(g_new(struct frame, 1), free_frame);
    GData *caches = nullptr;
    *frame = (struct frame){g_strdup(function), path ? g_strdup(get_absolute_path(path)) : nullptr,
                            .category = path ? node_categorize_script(get_absolute_path(path))
                                             : FRAME_USER};
    node_resolve_source(frame, &reference, reader, &caches);
    g_datalist_clear(&caches);
    source_reader_unref(reader);
    script_unref(reference.script);
    return frame;
}

static const struct frame *resolve_frame(const char *function, const char *marked)
{
    return resolve_script("dist/main.js", function, marked, (struct script_header){});
}

static void expect_location(const struct frame *frame, const char *path, uint32_t line,
                            uint32_t column, const char *text)
{
    cr_assert_str_eq(
        FORMAT("%s:%u:%u %s", frame->file, frame->line, frame->column, frame->text ?: "(none)"),
        FORMAT("%s:%u:%u %s", get_absolute_path(path), line, column, text ?: "(none)"));
}

static const char generated[] = "'\U0001F600';function @a^(){@`wait(1)}";
static const char original[] =
    "// Types\nfunction @block(): void {\n  '\U0001F600'; @wait(1);\n}\n";
static const char original_line[] = "'\U0001F600'; wait(1);";

static void expect_original(const struct frame *frame)
{
    expect_location(frame, "src/main.ts", 3, 9, original_line);
    cr_assert_str_eq(frame->function, "block");
    cr_assert_str_eq(frame->generated_name, "a");
    cr_assert(frame->defined_at == 2 && frame->defined_column == 10);
    cr_assert_null(frame->map_error);
}

static void expect_generated(const struct frame *frame, const char *cause)
{
    expect_location(frame, "dist/main.js", 1, 19, parse_markers(generated).text);
    cr_assert_str_eq(frame->function, "a");
    expect_substring(frame->map_error ?: "", cause);
}

/* Returns the script. */
static const char *write_linked_build(struct map_options options)
{
    write_source("src/main.ts", original);
    write_source("dist/main.js", FORMAT("%s" LINK, generated));
    write_file("dist/main.js.map", create_map(generated, original, options));
    return FORMAT("%s" LINK, generated);
}

Test(source_resolver, inline_map_needs_no_file)
{
    const char *script = append_inline_map(generated, original, (struct map_options){});
    expect_original(resolve_frame("a", script));
    expect_original(resolve_frame("a", FORMAT("%s\r\n//# sourceURL=x\n}});\n", script)));
}

Test(source_resolver, link_has_several_spellings)
{
    const char *const links[] = {
        "//# sourceMappingURL=main.js.map\r\n",
        "\n//# sourceMappingURL=./ma%69n.js.map?v=2",
        "\n/*# sourceMappingURL=../dist/main.js.map */",
        "\n//# sourceMappingURL=old.map\n//#sourceMappingURL=main.js.map",
        FORMAT("\n//# sourceMappingURL=file://%s", get_absolute_path("dist/main.js.map")),
    };
    write_linked_build((struct map_options){});
    for (size_t i = 0; i < G_N_ELEMENTS(links); i++) {
        const char *script = FORMAT("%s %s", generated, links[i]);
        write_source("dist/main.js", script);
        expect_original(resolve_frame("a", script));
    }
}

Test(source_resolver, link_in_a_string_is_not_a_link)
{
    write_linked_build((struct map_options){});
    const char *script = FORMAT("%s\nprint('//# sourceMappingURL=main.js.map')", generated);
    write_source("dist/main.js", script);
    const struct frame *frame = resolve_frame("a", script);
    expect_location(frame, "dist/main.js", 1, 19, parse_markers(generated).text);
    cr_assert_null(frame->map_error);
}

Test(source_resolver, source_is_read_from_disk_only_if_it_predates_the_map)
{
    const char *script = write_linked_build((struct map_options){.omits_content = true});
    expect_original(resolve_frame("a", script));
    run_ok("touch -d '+1 minute' src/main.ts");
    expect_location(resolve_frame("a", script), "src/main.ts", 3, 9, nullptr);
}

Test(source_resolver, embedded_content_takes_precedence_over_the_file)
{
    const char *script = write_linked_build((struct map_options){});
    write_file("src/main.ts", "one\ntwo\nthree four five\n");
    run_ok("touch -d '-1 minute' src/main.ts");
    expect_original(resolve_frame("a", script));
}

Test(source_resolver, unusable_map_gives_the_generated_position_and_a_cause)
{
    const char *script = write_linked_build((struct map_options){});
    write_source("dist/main.js", FORMAT("rebuilt();\n%s", script));
    expect_generated(resolve_frame("a", script), "describes other text");
    write_source("dist/main.js", script);
    run_ok("truncate -s 40 dist/main.js.map");
    expect_generated(resolve_frame("a", script), "is damaged");
    run_ok("truncate -s 129M dist/main.js.map");
    expect_generated(resolve_frame("a", script), "File too large");
    run_ok("rm dist/main.js.map");
    expect_generated(resolve_frame("a", script), "No such file");
    run_ok("mkfifo dist/main.js.map");
    expect_generated(resolve_frame("a", script), "cannot read");
    expect_generated(resolve_frame("a", FORMAT("%s\n//# sourceMappingURL=scheme://map", generated)),
                     "not a local file");
    expect_generated(resolve_frame("a", FORMAT("%s\n//# sourceMappingURL=data:", generated)),
                     "malformed");
}

Test(source_resolver, transformed_script_without_a_map_quotes_the_text_that_ran)
{
    write_source("dist/main.js", original);
    expect_generated(resolve_frame("a", generated), "without a source map");
}

Test(source_resolver, package_without_its_map_gives_no_notice)
{
    const struct frame *frame = resolve_script(
        "node_modules/p/index.js", "a", FORMAT("%s" LINK, generated), (struct script_header){});
    cr_assert(frame->category == FRAME_PACKAGE && !frame->map_error && frame->line == 1);
}

Test(source_resolver, wrapper_does_not_shift_the_first_line)
{
    const char *script = write_linked_build((struct map_options){});
    expect_original(resolve_frame("a", FORMAT("(function(exports){%s\n});", script)));
    expect_original(resolve_script("dist/main.js", "a", FORMAT("(function(){\n%s\n})", script),
                                   (struct script_header){.line_offset = -1}));
    script = append_inline_map(generated, original, (struct map_options){});
    expect_original(resolve_script("dist/main.js", "a", FORMAT("async(exports)=>{{%s\n}}", script),
                                   (struct script_header){.column_offset = -18}));
}

Test(source_resolver, stripped_types_are_quoted_from_the_file)
{
    static const char script[] = "function f^(a        ) {\n  `g     (a);\n}\n\n//# sourceURL=x";
    write_source("main.ts", "function f(a: number) {\n  g<'\u00e9'>(a);\n}");
    expect_location(resolve_script("main.ts", "f", script, (struct script_header){}), "main.ts", 2,
                    3, "g<'\u00e9'>(a);");
    write_source("main.ts", "function f(a: number) {\n  h<'\u00e9'>(a);\n}");
    expect_location(resolve_script("main.ts", "f", script, (struct script_header){}), "main.ts", 2,
                    3, "g     (a);");
}

Test(source_resolver, long_line_gives_a_column_and_an_excerpt)
{
    g_autofree char *padding = g_strnfill(300, ';');
    const struct frame *frame =
        resolve_frame("a", FORMAT("%sfunction a^(){`wait()}%s", padding, padding));
    expect_location(frame, "dist/main.js", 1, 314,
                    FORMAT("...%.11sfunction a(){wait()}%.49s...", padding, padding));
    cr_assert_str_eq(defer_free(format_location(frame), g_free),
                     FORMAT("%s:1:314", get_absolute_path("dist/main.js")));
}

Test(source_resolver, evaluated_code_is_quoted_only_through_a_map)
{
    const struct frame *frame = resolve_script(nullptr, "a", generated, (struct script_header){});
    cr_assert(!frame->file && !frame->text && !frame->line);
    expect_original(resolve_script(
        nullptr, "a", append_inline_map(generated, original, (struct map_options){"src/main.ts"}),
        (struct script_header){}));
}

Test(source_resolver, source_url_gives_the_path_and_the_category)
{
    static const struct {
        struct map_options options;
        const char *path; /* absolute if it starts with "./" */
        enum frame_category category;
    } cases[] = {
        {{"webpack://app/./src/main.ts"}, "./src/main.ts"},
        {{"webpack://@scope/app/./src/main.ts?1f2e"}, "./src/main.ts"},
        {{"webpack:///./src/absent.ts"}, "src/absent.ts"},
        {{"turbopack:///[project]/src/main.ts"}, "./src/main.ts"},
        {{"../src/a%20b.ts"}, "./src/a b.ts"},
        {{"../src/100%.ts"}, "./src/100%.ts"},
        {{"scheme://host/main.ts"}, "scheme://host/main.ts"},
        {{"../node_modules/p/index.js"}, "./node_modules/p/index.js", FRAME_PACKAGE},
        {{"webpack://app/./node_modules/p/index.js"}, "node_modules/p/index.js", FRAME_PACKAGE},
        {{"webpack://app/webpack/bootstrap"}, "app/webpack/bootstrap", FRAME_PACKAGE},
        {{"../vendor.ts", .is_ignored = true}, "./vendor.ts", FRAME_PACKAGE},
    };
    write_source("src/main.ts", original);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const struct frame *frame =
            resolve_frame("a", append_inline_map(generated, original, cases[i].options));
        cr_assert_str_eq(frame->file,
                         *cases[i].path == '.' ? get_absolute_path(cases[i].path) : cases[i].path);
        cr_assert_eq(frame->category, cases[i].category, "%s", frame->file);
    }
}

Test(source_resolver, unmapped_code_is_a_helper)
{
    const char *script =
        append_inline_map("var __name=^()=>`1;\n@f()", "@f()", (struct map_options){});
    const struct frame *frame = resolve_frame("__name", script);
    expect_location(frame, "dist/main.js", 0, 0, nullptr);
    cr_assert_eq(frame->category, FRAME_PACKAGE);
}

Test(source_resolver, function_gets_its_original_name_or_keeps_its_own)
{
    static const struct {
        const char *function;
        const char *generated;
        const char *original;
        const char *segment_name;
        const char *expected;
    } cases[] = {
        {"a", ";function @a^(){}", "@x", "parse", "parse"},
        {"a", ";@async function*a^(){}", "@x", "parse", "parse"},
        {"a", ";const @a=^async()=>{}", "@x", "parse", "parse"},
        {"e.a", ";e.@a=function^(){}", "@x", "parse", "parse"},
        {"a", ";class @a extends b{constructor^(){}}", "@x", "Parser", "Parser"},
        {"a", ";@function a^(){}", "@export default async function parse<T>(x: T) {}", nullptr,
         "parse"},
        {ANONYMOUS_FUNCTION, ";!function@^(){}()", "function \u00e9crire @() {}", nullptr,
         "\u00e9crire"},
        {ANONYMOUS_FUNCTION, ";a=n(@^async e=>{},'a')",
         "const parse: F<() => T> = @async (x) => {}", nullptr, "parse"},
        {ANONYMOUS_FUNCTION, ";a=n(@^e=>{},'a')", "class A {\n  parse = (@x: T) => {}", "x",
         "parse"},
        {ANONYMOUS_FUNCTION, ";a={b:n(@^()=>{})}", "a = {\n  parse: @() => {} }", nullptr, "parse"},

        /* The segment or its name belongs to other code. */
        {"a", ";@b();function a^(){}", "function @other() {}", "other", "a"},
        {ANONYMOUS_FUNCTION, ";a(@^e=>{})", "run(@request => {})", "request", ANONYMOUS_FUNCTION},
        {ANONYMOUS_FUNCTION, ";a=b(@^()=>{})", "const f = debounce(@() => {})", nullptr,
         ANONYMOUS_FUNCTION},
        {ANONYMOUS_FUNCTION, ";a?b:@^()=>{}", "ok\n  ? other : @() => {}", nullptr,
         ANONYMOUS_FUNCTION},
        {ANONYMOUS_FUNCTION, ";return@^()=>{}", "return @() => {}", nullptr, ANONYMOUS_FUNCTION},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const char *script = append_inline_map(cases[i].generated, cases[i].original,
                                               (struct map_options){.name = cases[i].segment_name});
        cr_expect_str_eq(resolve_frame(cases[i].function, script)->function, cases[i].expected,
                         "%s", cases[i].original);
    }
}

Test(source_resolver, function_that_a_minifier_inlined_gets_a_frame)
{
    g_autofree char *padding = g_strnfill(300, ';');
    const char *script = append_inline_map(
        FORMAT("%sfunction @a^(){if(b)@`wait()}", padding),
        "function @caller() {\n  callee();\n}\nfunction callee(\n  x: T,\n): void {\n  if (x) {\n"
        "  } else {\n    @wait();\n  }\n}",
        (struct map_options){});
    const struct frame *frame = resolve_frame("a", script);
    expect_location(frame, "src/main.ts", 9, 5, "wait();");
    cr_assert_str_eq(frame->function, "callee");
    cr_assert_eq(frame->defined_at, 4);
    cr_assert_str_eq(frame->inlined_into->function, "caller");
    expect_location(frame->inlined_into, "src/main.ts", 0, 0, nullptr);
}

Test(source_resolver, short_path_tells_source_from_output)
{
    struct source_reader *reader =
        defer_free(source_reader_new(getpid(), 0), (GDestroyNotify)source_reader_unref);
    static const char *const cases[][2] = {
        {"src/routes/a.ts", "src/routes/a.ts"},
        {"a.js", "a.js"},
        {"/absent/dist/a.js", "dist/a.js"},
        {"/a.js", "a.js"},
        {SOURCE_DIR "/tests/programs/node/a.js", "tests/programs/node/a.js"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *path =
            source_reader_shorten_path(reader, get_absolute_path(cases[i][0]), "package.json");
        cr_assert_str_eq(path, cases[i][1]);
    }
}
