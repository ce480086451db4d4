/* The names and lines of JavaScript frames, in supported and in unknown builds of V8. */
#include "targets/node/v8/versions.h"
#include "tests/support/fault_injection.h"
#include "tests/support/nodes.h"
#include "tracer/symbolize/module.h"

#include <fcntl.h>
#include <unistd.h>

SUITE(v8_frames);

#define HIDDEN_V8_LOOPSCOPE BUILD_DIR "/loopscope-hidden-v8"

static const char *const tiers[] = {"Ignition", "Sparkplug", "Maglev", "Turbofan"};

static int get_node_major(const char *node)
{
    return (int)strtol(run_ok("%s --version", node).out + strlen("v"), nullptr, 10);
}

/* Returns the user's frames in the stack of the Atomics.wait() call in trace "t". */
static json_t *get_user_frames(void)
{
    json_t *stack = get_json_path(get_finding_by_kind(get_json_report("t"), "lock-wait"), "stack");
    json_t *frames = parse_json("[]");
    for (size_t i = 0; i < json_array_size(stack); i++)
        if (g_str_equal(get_json_string(json_array_get(stack, i), "owner"), "user"))
            json_array_append(frames, json_array_get(stack, i));
    return frames;
}

static void expect_tier_lines(const char *loopscope, const char *node, const char *tier)
{
    static const char *const expected[][2] = {{"leaf", "// blocks"},
                                              {"middle", "// calls leaf"},
                                              {"outer", "// calls middle"},
                                              {"onTimer", "// calls outer"}};
    struct recording recording = {
        .out =
            run_ok("%s record -o t -- %s --allow-natives-syntax --sparkplug --maglev " NODE_FIXTURE(
                       "tier_lines.cjs") " %s",
                   loopscope, node, tier)
                .out};
    bool has_tier = !g_str_equal(tier, "Maglev") || get_node_major(node) >= 24;
    cr_assert(get_reported_value(recording, "compiled") || !has_tier, "%s did not use %s", node,
              tier);
    json_t *frames = get_user_frames();
    cr_assert_eq(json_array_size(frames), G_N_ELEMENTS(expected), "%s, %s:\n%s", node, tier,
                 get_text_report());
    for (size_t i = 0; i < G_N_ELEMENTS(expected); i++)
        expect_frame(json_array_get(frames, i), expected[i][0], "node/tier_lines.cjs",
                     expected[i][1]);
}

struct frame_counts {
    size_t expected;
    size_t named;
    size_t with_line;
};

static void compare_frame(json_t *frame, json_t *expected, struct frame_counts *counts)
{
    expect_substring(get_json_string(frame, "file"), "/function_kinds.cjs");
    if (!g_str_equal(get_json_string(frame, "function"), UNNAMED_FUNCTION)) {
        expect_string(frame, "function",
                      json_string_value(get_json_path(expected, "function")) ?: "(anonymous)");
        counts->named++;
    }
    if (!json_is_null(get_json_path(frame, "line"))) {
        expect_integer(frame, "line", get_json_integer(expected, "line"));
        counts->with_line++;
    }
}

/* Fails if a recorded name or line differs from V8's own stack trace. Either may be absent. */
static struct frame_counts compare_with_v8(const char *loopscope, const char *node,
                                           const char *flags)
{
    json_t *expected =
        parse_json(run_ok("%s record -o t -- %s --no-addons %s " NODE_FIXTURE("function_kinds.cjs"),
                          loopscope, node, flags)
                       .out);
    json_t *frames = get_user_frames();
    struct frame_counts counts = {json_array_size(expected)};
    cr_assert(json_array_size(frames) == 0 || json_array_size(frames) == counts.expected, "%s",
              get_text_report());
    for (size_t i = 0; i < json_array_size(frames); i++)
        compare_frame(json_array_get(frames, i), json_array_get(expected, i), &counts);
    return counts;
}

static void expect_exact_frames(const char *loopscope, const char *node)
{
    for (size_t i = 0; i < G_N_ELEMENTS(tiers); i++)
        expect_tier_lines(loopscope, node, tiers[i]);
    struct frame_counts counts = compare_with_v8(loopscope, node, "");
    cr_assert(counts.expected == 10 && counts.named == 10 && counts.with_line == 10, "%s",
              get_text_report());
}

static bool has_unknown_v8_caveat(void)
{
    return strstr(get_text_report(), "is not one that loopscope was tested with");
}

Test(v8_frames, each_tier_of_each_supported_version_has_exact_lines)
{
    FOR_EACH_NODE (node) {
        expect_exact_frames(LOOPSCOPE, *node);
        cr_assert_not(has_unknown_v8_caveat(), "%s", *node);
    }
}

Test(v8_frames, node_24_and_26_are_exact_without_their_own_layouts)
{
    for (int hidden_major = 26; hidden_major >= 24; hidden_major -= 2) {
        g_setenv("HIDDEN_NODE_MAJOR", FORMAT("%d", hidden_major), true);
        FOR_EACH_NODE (node) {
            if (get_node_major(*node) < hidden_major)
                continue;
            expect_exact_frames(HIDDEN_V8_LOOPSCOPE, *node);
            cr_assert(has_unknown_v8_caveat(), "%s", *node);
        }
    }
}

/* The fields of Code that have no constant moved between Node 20 and 22. */
Test(v8_frames, field_moved_without_a_constant_drops_only_lines)
{
    g_setenv("HIDDEN_NODE_MAJOR", "22", true);
    struct frame_counts counts = compare_with_v8(HIDDEN_V8_LOOPSCOPE, "node", "--always-sparkplug");
    cr_assert(counts.named == counts.expected && counts.with_line == 0, "%s", get_text_report());
}

/* Writes `value` over an exported int of ./node, and returns the previous value. */
static int replace_constant(const char *symbol, int value)
{
    struct module_cache *modules = module_cache_new();
    struct module *node = module_cache_get(modules, getpid(), "node", "node");
    uint64_t address = module_find_export(node, symbol);
    uint64_t offset;
    int previous;
    int fd = open("node", O_RDWR | O_CLOEXEC);
    cr_assert(fd >= 0 && address && module_get_file_offset(node, address, &offset), "no %s",
              symbol);
    cr_assert(pread(fd, &previous, sizeof previous, (off_t)offset) == sizeof previous &&
              pwrite(fd, &value, sizeof value, (off_t)offset) == sizeof value);
    close(fd);
    module_cache_free(modules);
    return previous;
}

static void copy_newest_official_node(void)
{
    size_t count;
    const struct v8_version *versions = v8_get_versions(&count);
    run_ok("cp " PLAIN_BUILD_DIR "/nodes/%d/node_modules/*/bin/node node",
           versions[count - 1].node_major);
}

/* V8 does not read its v8dbg_* constants, so a false one acts as an undeclared layout change. */
Test(v8_frames, wrong_constant_drops_names_or_lines_and_never_falsifies_them)
{
    static const struct {
        const char *symbol;
        int value;
        bool keeps_names;
    } cases[] = {
        {"v8dbg_TaggedSize", 4},
        {"v8dbg_class_Script__name__Object", 8},
        {"v8dbg_class_Script__name__Object", 24},
        {"v8dbg_class_Script__source__Object", 16},
        {"v8dbg_class_SharedFunctionInfo__flags__int", 64},
        {"v8dbg_class_SeqOneByteString__chars__char", 17},
        {"v8dbg_scopeinfo_idx_first_vars", 4},
        {"v8dbg_scopeinfo_idx_first_vars", 7},
        {"v8dbg_scopeinfo_idx_ncontextlocals", 1},
        {"v8dbg_off_fp_bytecode_offset", -48, true},
        {"v8dbg_class_Script__line_ends__Object", 64, true},
        {"v8dbg_class_BytecodeArray__data__uintptr_t", 72, true},
        {"v8dbg_class_Code__instruction_size__int", 52, true},
        {"v8dbg_CodeKindBaseline", 10, true},
    };
    copy_newest_official_node();
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        int previous = replace_constant(cases[i].symbol, cases[i].value);
        cr_log_info("%s = %d", cases[i].symbol, cases[i].value);
        for (int is_baseline = 0; is_baseline <= 1; is_baseline++) {
            struct frame_counts counts =
                compare_with_v8(LOOPSCOPE, "./node", is_baseline ? "--always-sparkplug" : "");
            cr_assert(!cases[i].keeps_names || counts.named == counts.expected, "%s:\n%s",
                      cases[i].symbol, get_text_report());
        }
        replace_constant(cases[i].symbol, previous);
    }
}

Test(v8_frames, doctor_reports_an_unknown_version_as_uncertain)
{
    copy_newest_official_node();
    g_setenv("HIDDEN_NODE_MAJOR", "24", true);
    const char *out = run_ok(HIDDEN_V8_LOOPSCOPE " doctor ./node").out;
    expect_substring(out, "?    JavaScript functions");
    expect_substring(out, "the supported versions are Node 20, 22 on");
    expect_substring(out, "yes  A record of each timer");
    replace_constant("v8dbg_TaggedSize", 4);
    expect_substring(run_ok(LOOPSCOPE " doctor ./node").out, "no   JavaScript functions");
}

Test(v8_frames, preload_has_a_minimum_version_and_no_maximum)
{
    size_t count;
    int min_major = v8_get_versions(&count)[0].node_major;
    const int majors[] = {min_major - 1, min_major, 99};
    for (size_t i = 0; i < G_N_ELEMENTS(majors); i++) {
        run_ok(
            "echo 'Object.defineProperty(process.versions, `node`, {value: `%d.0.0`})' >fake.cjs",
            majors[i]);
        json_t *report =
            record_and_report("sh -c 'NODE_OPTIONS=\"--require ./fake.cjs $NODE_OPTIONS\" exec "
                              "node $0' " NODE_FIXTURE("queues.js"));
        cr_assert_eq(strstr(defer_free(json_dumps(get_json_path(report, "callbacks"), 0), free),
                            "onTick") != nullptr,
                     majors[i] >= min_major, "Node %d", majors[i]);
    }
}
