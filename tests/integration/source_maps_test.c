/* One TypeScript program, built and run with each real tool, and traced in each mode. */
#include "tests/support/fault_injection.h"
#include "tests/support/nodes.h"

SUITE(source_maps);

#define PROJECT "node/typescript/"
#define TOOL(name) "node_modules/.bin/" name
#define ESBUILD                                                                                    \
    TOOL("esbuild") " src/main.ts --bundle --minify --format=esm --outfile=dist/main.js "

static void copy_project(void)
{
    run_ok("cp -r '" SOURCE_DIR "/tests/programs/" PROJECT ".' .");
    run_ok("touch -d '-1 minute' src/*.ts");
    run_ok("mkdir node_modules"); /* the tools write their caches into it */
    run_ok("ln -s '" SOURCE_DIR "/node_modules/'* '" SOURCE_DIR "/node_modules/.bin' node_modules");
}

static int find_line(const char *file, const char *marker)
{
    return find_marker_line(FORMAT("tests/programs/" PROJECT "%s", file), marker);
}

static const char *get_absolute_path(const char *path)
{
    return defer_free(g_canonicalize_filename(path, nullptr), g_free);
}

/* The culprit is in the copy of the project, and its text is the whole line of the source. */
static void expect_culprit(json_t *report, const char *function, const char *marker)
{
    json_t *culprit = get_json_path(get_finding_by_cause(report, function), "culprit");
    int line = find_line("src/stalls.ts", marker);
    g_auto(GStrv) lines = g_strsplit(read_file("src/stalls.ts"), "\n", -1);
    expect_string(culprit, "file", get_absolute_path("src/stalls.ts"));
    expect_integer(culprit, "line", line);
    expect_between(get_json_integer(culprit, "column"), 3, strlen(lines[line - 1]));
    expect_string(culprit, "text", g_strstrip(lines[line - 1]));
}

static void expect_culprits(json_t *report)
{
    expect_culprit(report, "computeTotal", "// computing");
    expect_culprit(report, "waitForLock", "// waiting");
    expect_culprit(report, "settle", "// settling");
    cr_assert_eq(get_json_length(report, "capture.source_map_errors"), 0, "%s", get_text_report());
}

static json_t *get_callback_at(json_t *report, const char *marker)
{
    json_t *callbacks = get_json_path(report, "callbacks");
    const char *location =
        FORMAT("%s:%d", get_absolute_path("src/run.ts"), find_line("src/run.ts", marker));
    for (size_t i = 0; i < json_array_size(callbacks); i++)
        if (g_str_equal(get_json_string(json_array_get(callbacks, i), "location"), location))
            return json_array_get(callbacks, i);
    cr_assert_fail("no callback is at %s\n%s", location, get_text_report());
    return nullptr;
}

static void check_launched(const char *command)
{
    static const char *const prefixes[] = {"", WITHOUT_EBPF};
    for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++) {
        cr_log_info("%s%s, launched", prefixes[i], command);
        run_ok("%s" LOOPSCOPE " record -o t -- env TSX_DISABLE_CACHE=1 %s", prefixes[i], command);
        json_t *report = get_json_report("t");
        expect_string(report, "capture.source", i ? "in-process" : "ebpf");
        expect_culprits(report);
        expect_string(get_callback_at(report, "function onFirstTimer"), "name", "onFirstTimer");
        expect_integer(get_callback_at(report, "// second timer"), "count", 1);
        expect_integer(get_callback_at(report, "// third timer"), "count", 1);
    }
}

static void check_attached(const char *command)
{
    struct child *program = spawn_command("env TSX_DISABLE_CACHE=1 %s wait", command);
    cr_assert_str_eq(read_line(program), "ready\n");
    struct child *tracer = attach_tracer(program->pid, "t");
    cr_assert(fputs("start\n", program->in) >= 0 && fflush(program->in) == 0);
    read_line(program);
    expect_culprits(stop_recording(tracer, program->pid));
}

Test(source_maps, tsc)
{
    copy_project();
    run_ok(TOOL("tsc"));
    check_launched("node dist/main.js");
    expect_substring(get_text_report(), " src/stalls.ts:");
}

Test(source_maps, tsx)
{
    copy_project();
    check_launched(TOOL("tsx") " src/main.ts");
    check_attached("node --import tsx src/main.ts");
}

Test(source_maps, type_stripping)
{
    copy_project();
    check_launched("node src/main.ts");
}

Test(source_maps, minified_esbuild_bundle_on_each_node)
{
    copy_project();
    run_ok(ESBUILD "--sourcemap=inline");
    FOR_EACH_NODE (node)
        check_launched(FORMAT("%s dist/main.js", *node));
    run_ok(ESBUILD "--sourcemap");
    check_attached("node dist/main.js");
}

Test(source_maps, minified_webpack_bundle)
{
    copy_project();
    run_ok("node bundle.mjs source-map");
    check_launched("node dist/main.cjs");
}

Test(source_maps, jest_with_swc)
{
    copy_project();
    check_launched(TOOL("jest") " --no-watchman");
}

Test(source_maps, vitest)
{
    copy_project();
    check_launched(TOOL("vitest") " run --globals");
    check_launched(TOOL("vitest") " run --globals --pool vmThreads");
}

Test(source_maps, missing_map_gives_columns_and_one_notice)
{
    copy_project();
    run_ok(ESBUILD "--sourcemap");
    run_ok("rm dist/main.js.map");
    json_t *report = record_and_report("node dist/main.js");
    json_t *culprit = get_json_path(get_finding_by_cause(report, "settle"), "culprit");
    expect_string(culprit, "file", get_absolute_path("dist/main.js"));
    expect_substring(get_json_string(culprit, "text"), "Atomics.wait(");
    cr_assert_eq(get_json_length(report, "capture.source_map_errors"), 1);
    expect_substring(get_text_report(), "cannot read");
    expect_substring(get_text_report(),
                     FORMAT(" dist/main.js:%ld:%ld ", get_json_integer(culprit, "line"),
                            get_json_integer(culprit, "column")));
    expect_substring(run_command(LOOPSCOPE " check t").out,
                     FORMAT("dist/main.js:%ld:%ld: error", get_json_integer(culprit, "line"),
                            get_json_integer(culprit, "column")));
    expect_no_substring(run_ok(LOOPSCOPE " report t --no-source").out, "Atomics.wait(");
}

Test(source_maps, map_is_read_with_the_targets_rights)
{
    copy_project();
    run_ok(ESBUILD "--sourcemap");
    run_ok("chmod 600 dist/main.js.map");
    struct child *program = spawn_command(AS_NOBODY "node dist/main.js wait");
    read_line(program);
    struct child *tracer = attach_tracer(program->pid, "t");
    cr_assert(fputs("start\n", program->in) >= 0 && fflush(program->in) == 0);
    read_line(program);
    json_t *report = stop_recording(tracer, program->pid);
    expect_substring(get_json_string(report, "capture.source_map_errors.0.reason"),
                     "Permission denied");
    expect_no_substring(get_text_report(), "computeTotal");
}

Test(source_maps, scripts_of_one_name_keep_their_own_text)
{
    write_file(
        "main.cjs",
        "const cell = new Int32Array(new SharedArrayBuffer(4));\n"
        "for (const [name, lineOffset] of [['first', 0], ['second', 7]]) {\n"
        "  const code = `(cell) => function ${name}() {\\n"
        "Atomics.wait(cell, 0, 0, 60); // ${name}\\n}`;\n"
        "  const options = {filename: `${__dirname}/absent.js`, lineOffset};\n"
        "  setTimeout(require('vm').runInThisContext(code, options)(cell), 1 + lineOffset * 15);\n"
        "}\n");
    for (int i = 0; i < 2; i++) {
        run_ok("%s" LOOPSCOPE " record -o t -- node main.cjs", i ? WITHOUT_EBPF : "");
        json_t *first = get_finding_by_cause(get_json_report("t"), "first");
        json_t *second = get_finding_by_cause(get_json_report("t"), "second");
        expect_integer(first, "culprit.line", 2);
        expect_string(first, "culprit.text", "Atomics.wait(cell, 0, 0, 60); // first");
        expect_integer(second, "culprit.line", 9);
        expect_string(second, "culprit.text", "Atomics.wait(cell, 0, 0, 60); // second");
    }
}

Test(source_maps, evaluated_scripts_without_a_map_share_one_callback)
{
    write_file(
        "main.cjs",
        "for (let i = 0; i < 50; i++) setImmediate(eval(`(function run() { return ${i}; })`));");
    expect_integer(record_and_report("node main.cjs"), "callbacks.name=run.count", 50);
}

Test(source_maps, file_size_limit_gives_generated_positions_and_a_notice)
{
    write_file("main.cjs", "\nsetImmediate(function run() {});");
    json_t *report = record_and_report("prlimit --fsize=1000000 node main.cjs");
    expect_string(report, "callbacks.name=run.location",
                  FORMAT("%s:2", get_absolute_path("main.cjs")));
    expect_string(report, "capture.source_map_errors.0.file", get_absolute_path("main.cjs"));
}
