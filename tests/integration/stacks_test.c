/* Unwinding and symbolization, for each kind of build and stack. */
#include "tests/support/fault_injection.h"

SUITE(stacks);

#define UNWIND_CASES SOURCE_DIR "/tests/programs/unwind_cases.c"

static json_t *expect_cause(json_t *report, const char *function, const char *marker)
{
    json_t *finding = get_json_path(report, "findings.0");
    expect_frame(get_json_path(finding, "culprit"), function, "unwind_cases.c", marker);
    return finding;
}

static void expect_inlined_stack(json_t *report)
{
    json_t *finding = expect_cause(report, "checksum", "/* sums */");
    cr_assert(json_is_true(get_json_path(finding, "stack.function=checksum.inlined")));
    expect_frame(get_json_path(finding, "stack.function=encode"), "encode", "unwind_cases.c",
                 "/* inlines */");
    expect_frame(get_json_path(finding, "stack.function=on_upload"), "on_upload", "unwind_cases.c",
                 "/* encodes */");
}

Test(stacks, inlined_frames_from_gcc_and_clang)
{
    expect_inlined_stack(record_and_report(PROGRAM("unwind_cases") " inline"));
    compile_program(CLANG " -std=gnu23 -O2 -g", UNWIND_CASES, "app");
    expect_inlined_stack(record_and_report("./app inline"));
}

static void expect_classes(const char *compiler, const char *lambda)
{
    compile_program(compiler, SOURCE_DIR "/tests/programs/classes.cc", "app");
    json_t *report = record_and_report("./app");
    expect_string(report, "findings.0.callback", "shop::on_checkout");
    expect_frame(get_json_path(report, "findings.0.culprit"), "shop::Cart<int>::total",
                 "classes.cc", "// totals");
    expect_string(report, "findings.1.callback", lambda);
    expect_frame(get_json_path(report, "findings.1.culprit"), lambda, "classes.cc",
                 "// in a lambda");
}

Test(stacks, cxx_is_demangled_and_its_library_is_not_a_cause)
{
    expect_classes("g++ -O2 -g", "script::{lambda#1}");
    expect_classes(CLANG " --driver-mode=g++ -O2 -g", "script::$_0");
}

Test(stacks, static_libraries_are_not_user_code)
{
    run_ok("gcc -O2 -g -static -D_GNU_SOURCE -I" SOURCE_DIR "/runtime/include " UNWIND_CASES
           " " PLAIN_BUILD_DIR
           "/libloopscope.a $(pkg-config --libs libuv-static || echo -luv) -o app");
    expect_cause(record_and_report("./app sleep"), "save", "/* saves */");
    expect_cause(record_and_report("./app signal"), "on_signal", "/* handles */");
    expect_no_substring(get_text_report(), "from raise");
}

static void split_debug_file(const char *program)
{
    run_ok("objcopy --only-keep-debug %s app.debug", program);
    run_ok("strip -o app %s", program);
}

Test(stacks, debug_file_is_found_by_build_id)
{
    split_debug_file(PROGRAM("unwind_cases"));
    run_ok("install -D app.debug lib/debug/.build-id/"
           "$(readelf -n app | sed -n 's|.*Build ID: \\(..\\)|\\1/|p').debug");
    /* An overlay, because /usr/lib/debug may not exist. */
    expect_inlined_stack(
        record_and_report("unshare -m sh -c 'mount -t overlay -o lowerdir=lib:/usr/lib "
                          "none /usr/lib && exec ./app inline'"));
}

Test(stacks, debug_file_is_found_by_a_matching_debuglink)
{
    static const char *const builds[] = {"gcc -O2 -g -Wl,--build-id",
                                         "gcc -O2 -g -Wl,--build-id=none"};
    for (size_t i = 0; i < G_N_ELEMENTS(builds); i++) {
        compile_program(builds[i], UNWIND_CASES, "whole");
        split_debug_file("whole");
        run_ok("objcopy --add-gnu-debuglink=app.debug app");
        expect_inlined_stack(record_and_report("./app inline"));
        run_ok("cp " PROGRAM("unwind_cases") " app.debug");
        expect_substring(
            get_json_string(record_and_report("./app sleep"), "findings.0.culprit.function"),
            "app+0x");
    }
}

Test(stacks, frame_without_symbols_is_module_and_offset)
{
    run_ok("strip -o app " PROGRAM("unwind_cases"));
    json_t *cause = get_json_path(record_and_report("./app sleep"), "findings.0.culprit");
    const char *name = get_json_string(cause, "function");
    cr_assert(g_str_has_prefix(name, "app+0x") && json_is_null(get_json_path(cause, "file")));
    expect_substring(
        run_ok("addr2line -f -e " PROGRAM("unwind_cases") " %s", name + strlen("app+")).out,
        "save\n");
    expect_no_substring(get_text_report(), "tail call");
}

Test(stacks, large_buffer_truncates_the_stack_and_keeps_the_line)
{
    json_t *finding = expect_cause(record_and_report(PROGRAM("unwind_cases") " buffer"),
                                   "copy_through_buffer", "under a buffer");
    expect_string(finding, "callback", "on_copy");
    expect_substring(get_text_report(), "the stack is cut short");
    expect_cause(record_and_report(PROGRAM("unwind_cases") " libuv-buffer"), "copy_through_buffer",
                 "under a buffer");
}

Test(stacks, deep_recursion_is_collapsed)
{
    json_t *finding = expect_cause(record_and_report(PROGRAM("unwind_cases") " deep"), "descend",
                                   "at the bottom");
    expect_substring(get_text_report(), " deep)  unwind_cases.c:");
    expect_string(finding, "callback", "on_tree");
}

Test(stacks, signal_handler_unwinds_to_the_interrupted_frame)
{
    json_t *finding = expect_cause(record_and_report(PROGRAM("unwind_cases") " signal"),
                                   "on_signal", "/* handles */");
    expect_frame(get_json_path(finding, "stack.function=on_raise"), "on_raise", "unwind_cases.c",
                 "/* raises */");
}

Test(stacks, callback_that_ends_in_a_tail_call_is_named)
{
    expect_string(
        expect_cause(record_and_report(PROGRAM("unwind_cases") " tail"), "save", "/* saves */"),
        "callback", "on_tail");
    expect_substring(get_text_report(), "by a tail call");
    json_t *finding = get_json_path(record_and_report(PROGRAM("timeouts") " late"), "findings.0");
    expect_string(finding, "culprit.function", "render");
    expect_string(finding, "stack.function=usleep.owner", "system");
}

Test(stacks, clock_helper_is_attributed_to_its_caller)
{
    expect_cause(record_and_report(PROGRAM("unwind_cases") " clock"), "on_busy_wait",
                 "/* waits */");
}

Test(stacks, libuv_callback_is_named_from_its_stack)
{
    expect_string(
        expect_cause(record_and_report(PROGRAM("unwind_cases") " libuv"), "save", "/* saves */"),
        "callback", "on_libuv_timer");
    expect_no_substring(get_text_report(), "tail call");
}

Test(stacks, libraries_loaded_only_during_the_stall_are_symbolized)
{
    static const char *const source =
        "#include <unistd.h>\nint NAME(void) { return usleep(80000) + 1; }\n";
    write_file("plugin.c", source);
    run_ok("gcc -O2 -g -shared -fPIC -DNAME=first plugin.c -o first.so");
    run_ok("gcc -O2 -g -shared -fPIC -DNAME=second plugin.c -o second.so");
    json_t *report = record_and_report(PROGRAM("unwind_cases") " plugin");
    expect_string(report, "findings.phase=timers.culprit.function", "first");
    expect_string(report, "findings.phase=check.culprit.function", "second");
    expect_integer(report, "findings.phase=check.culprit.line", 2);
}

Test(stacks, program_in_a_private_mount_namespace_is_symbolized)
{
    expect_inlined_stack(record_and_report(
        "unshare -mpf sh -c 'mkdir inside && mount -t tmpfs none inside && cp " PROGRAM(
            "unwind_cases") " inside/app && inside/app inline'"));
    cr_assert_not(g_file_test("inside/app", G_FILE_TEST_EXISTS));
}

Test(stacks, replaced_or_deleted_program_is_symbolized)
{
    static const char *const changes[] = {"rm app",
                                          "cp --remove-destination " PROGRAM("chain") " app"};
    for (size_t i = 0; i < G_N_ELEMENTS(changes); i++) {
        run_ok("cp " PROGRAM("unwind_cases") " app");
        struct child *app = spawn_command("./app input");
        pid_t pid = read_pid(app);
        run_ok("%s", changes[i]);
        struct child *tracer = attach_tracer(pid, "t");
        expect_status(wait_for_exit(app), 0);
        expect_status(wait_for_exit(tracer), 0);
        expect_inlined_stack(get_json_report("t"));
    }
}
