/* The decoder of source maps. */
#include "targets/node/source_map/source_map.h"
#include "tests/support/mapping_encoder.h"
#include "tests/support/support.h"

SUITE(source_map);

#define REGULAR_MAP(mappings)                                                                      \
    "{'version':3,'sources':['0','1','2'],'names':['0','1'],'mappings':'" mappings "'}"
#define SECTION(line, column, map)                                                                 \
    "{'offset':{'line':" #line ",'column':" #column "},'map':" map "}"
#define INDEX_MAP(sections) "{'version':3,'sections':[" sections "]}"

/* Single quotes in `json` stand for double quotes. */
static struct source_map *parse_map(const char *json, GError **error)
{
    g_autoptr(GBytes) bytes =
        g_bytes_new_take(g_strdelimit(g_strdup(json), "'", '"'), strlen(json));
    return defer_free(source_map_parse(bytes, error), (GDestroyNotify)source_map_free);
}

static const char *format_mapping(struct mapping mapping)
{
    if (!mapping.source)
        return "none";
    g_autofree char *url = original_source_get_url(mapping.source);
    g_autofree char *name = json_string_decode_utf8(mapping.name);
    return FORMAT("%s:%u:%u:%s", url, mapping.original.line, mapping.original.column, name ?: "");
}

static void expect_mapping(const struct source_map *map, uint32_t line, uint32_t column,
                           const char *expected)
{
    cr_assert_not_null(map);
    cr_assert_str_eq(
        format_mapping(source_map_find_mapping(map, (struct text_position){line, column})),
        expected);
}

enum {
    SEGMENT_COUNT = 1500,
    COLUMN_LIMIT = 4000,
};

static void generate_segments(GRand *random, bool is_sorted, struct segment *segments)
{
    struct text_position position = {};
    int line_length = g_rand_int_range(random, 1, 900);
    for (int i = 0; i < SEGMENT_COUNT; i++) {
        if (g_rand_int_range(random, 0, line_length) == 0)
            position = (struct text_position){position.line + g_rand_int_range(random, 1, 3)};
        position.column = is_sorted ? position.column + g_rand_int_range(random, 0, 4)
                                    : (uint32_t)g_rand_int_range(random, 0, COLUMN_LIMIT);
        segments[i] = (struct segment){position,
                                       g_rand_int_range(random, NO_INDEX, 3),
                                       {g_rand_int(random) >> 1, g_rand_int_range(random, 0, 99)},
                                       g_rand_int_range(random, NO_INDEX, 2)};
    }
}

static const char *search_linearly(const struct segment *segments, struct text_position position)
{
    const struct segment *best = nullptr;
    for (const struct segment *segment = segments; segment < segments + SEGMENT_COUNT; segment++)
        if (segment->generated.line == position.line &&
            segment->generated.column <= position.column &&
            (!best || segment->generated.column >= best->generated.column))
            best = segment;
    if (!best || best->source_index == NO_INDEX)
        return "none";
    return FORMAT("%d:%u:%u:%s", best->source_index, best->original.line, best->original.column,
                  best->name_index == NO_INDEX ? "" : FORMAT("%d", best->name_index));
}

Test(source_map, lookups_equal_a_linear_search)
{
    for (uint32_t seed = 0; seed < 20; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        struct segment segments[SEGMENT_COUNT];
        generate_segments(random, seed % 2, segments);
        const struct source_map *map =
            parse_map(FORMAT(REGULAR_MAP("%s"), encode_mappings(segments, SEGMENT_COUNT)), nullptr);
        for (int i = 0; i < 200; i++) {
            struct text_position position =
                segments[g_rand_int_range(random, 0, SEGMENT_COUNT)].generated;
            position.line += i % 10 == 0;
            position.column = MAX((int)position.column + g_rand_int_range(random, -1, 2), 0);
            expect_mapping(map, position.line, position.column,
                           search_linearly(segments, position));
        }
    }
}

Test(source_map, section_offset_shifts_columns_only_on_its_first_line)
{
    const struct source_map *map =
        parse_map(INDEX_MAP(SECTION(0, 5, REGULAR_MAP("AAAA")) "," SECTION(
                      1, 10, INDEX_MAP(SECTION(0, 2, REGULAR_MAP("ACCC;ECCCC"))))),
                  nullptr);
    expect_mapping(map, 0, 4, "none");
    expect_mapping(map, 0, 5, "0:0:0:");
    expect_mapping(map, 1, 11, "none");
    expect_mapping(map, 1, 12, "1:1:1:");
    expect_mapping(map, 2, 2, "2:2:2:1");
    cr_assert_eq(source_map_find_mapping(map, (struct text_position){1, 30}).generated_column, 12);
}

Test(source_map, accepts_every_spelling_of_a_map)
{
    static const char *const spellings[] = {
        "{'version':3,'sources':['src/a'],'mappings':'AA+/AA'}",
        "\ufeff{'version':3,'sources':['src/a'],'mappings':'AA+/AA'}",
        "{\r\n\t'mappings' : 'AA+\\/AA',\r\n 'sources': [ 'src\\u002fa' ], 'version': 3.0\r\n}\r\n",
        "{'version':3,'sourceRoot':'src','sources':['a'],'mappings':'AA+/"
        "AA','x':[{'y':-1e3},true]}",
        "{'version':3,'file':null,'names':null,'sourceRoot':'src/','sources':['a'],'mappings':'AA+/"
        "AA'}",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++)
        expect_mapping(parse_map(spellings[i], nullptr), 0, 0, "src/a:511:0:");

    static const char guarded[] =
        ")]}'\r\n{\"version\":3,\"sources\":[\"a\"],\"mappings\":\"AAAA\"}";
    g_autoptr(GBytes) bytes = g_bytes_new_static(guarded, strlen(guarded));
    g_autoptr(source_map_t) map = source_map_parse(bytes, nullptr);
    expect_mapping(map, 0, 0, "a:0:0:");
}

Test(source_map, error_names_the_invalid_field)
{
    static const struct {
        const char *json;
        const char *cause;
    } cases[] = {
        {"", "JSON"},
        {"<html>", "JSON"},
        {REGULAR_MAP("") "x", "JSON"},
        {"{'version':3,'sources':['a'],'mappings':'AAAA", "\"mappings\""},
        {"{'version':2,'sources':[],'mappings':''}", "\"version\""},
        {"{'version':3,'mappings':''}", "\"sources\""},
        {"{'version':3,'sources':[1],'mappings':''}", "\"sources\""},
        {"{'version':3,'sources':[],'ignoreList':[0],'mappings':''}", "\"ignoreList\""},
        {REGULAR_MAP("AAA"), "\"mappings\""},
        {REGULAR_MAP("AAAAAA"), "\"mappings\""},
        {REGULAR_MAP("AGAA"), "\"mappings\""},
        {REGULAR_MAP("AAAAE"), "\"mappings\""},
        {REGULAR_MAP("AADA"), "\"mappings\""},
        {REGULAR_MAP("AAAA,"), "\"mappings\""},
        {REGULAR_MAP("+/////D,C"), "\"mappings\""},
        {REGULAR_MAP("gggggggggggggggggggC"), "\"mappings\""},
        {INDEX_MAP("{'offset':{'line':0,'column':0}}"), "\"map\""},
        {INDEX_MAP(SECTION(1, 0, REGULAR_MAP("")) "," SECTION(0, 9, REGULAR_MAP(""))),
         "\"offset\""},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = nullptr;
        cr_assert_null(parse_map(cases[i].json, &error), "%s", cases[i].json);
        expect_substring(error->message, cases[i].cause);
    }
}

Test(source_map, depth_and_size_are_limited)
{
    g_autofree char *brackets = g_strnfill(1 << 20, '[');
    cr_assert_null(parse_map(FORMAT("{'x':%s", brackets), nullptr));

    const char *nested = REGULAR_MAP("AAAA");
    for (int depth = 1; depth <= 5; depth++) {
        nested = FORMAT(INDEX_MAP(SECTION(0, 0, "%s")), nested);
        cr_assert_eq(parse_map(nested, nullptr) != nullptr, depth <= 4);
    }

    g_autoptr(GError) error = nullptr;
    g_autoptr(GString) json = g_string_new("{'version':3,'mappings':'','sources':[''");
    for (int i = 0; i < 1 << 20; i++)
        g_string_append(json, ",''");
    cr_assert_null(parse_map(g_string_append(json, "]}")->str, &error));
    expect_substring(error->message, "too many");
}

Test(source_map, content_is_decoded_to_utf16)
{
    const struct source_map *map =
        parse_map("{'version':3,'sources':['a'],'mappings':'AAAA','sourcesContent':"
                  "['a\\\\\\r\\n\\t\\ud83d\\ude00 \U0001F600 \u00e9 \\ud800 \xff \\'x\\'\\\\']}",
                  nullptr);
    g_autoptr(text_t) text = original_source_decode_content(
        source_map_find_mapping(map, (struct text_position){}).source);
    uint32_t offset;
    cr_assert(text_find_offset(text, (struct text_position){1, 14}, &offset));
    cr_assert_eq(text_get_unit(text, offset), 'x');
    cr_assert_not(text_find_offset(text, (struct text_position){1, 18}, &(uint32_t){}));
    cr_assert_str_eq(defer_free(text_quote(text, offset), g_free),
                     "\U0001F600 \U0001F600 \u00e9 \ufffd \ufffd \"x\"\\");
}
