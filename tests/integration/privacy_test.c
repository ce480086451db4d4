/* Credentials under sudo, and data that a trace must not contain. */
#include "common/trace/format.h"
#include "tests/support/support.h"

#include <sys/stat.h>
#include <zstd.h>

SUITE(privacy);

#define AS_IF_SUDO "env SUDO_UID=65534 SUDO_GID=65534 "

static void expect_private(const char *path, uid_t owner)
{
    struct stat file;
    cr_assert_eq(stat(path, &file), 0);
    cr_assert_eq(file.st_uid, owner);
    cr_assert_eq(file.st_mode & 0777, 0600);
}

Test(privacy, sudo_user_runs_the_command_and_owns_the_output)
{
    run_ok("cp " PROGRAM("chain") " " LOOPSCOPE " .");
    struct command_result result =
        run_ok(AS_IF_SUDO LOOPSCOPE " run -- sh -c 'id -ru; id -u; id -G; "
                                    "echo $USER; grep CapEff /proc/self/status; ./chain tick 9'");
    cr_assert(
        g_str_has_prefix(result.out, "65534\n65534\n65534\nnobody\nCapEff:\t0000000000000000\n"),
        "%s", result.out);
    expect_private("loopscope.trace", 65534);
    expect_private("loopscope.html", 65534);
    expect_substring(run_ok(AS_NOBODY "./loopscope report loopscope.trace").out, "step");
}

Test(privacy, output_requires_the_sudo_users_write_permission)
{
    run_ok("sh -c 'echo original >root_file; chmod 644 root_file; ln -s root_file link; mkdir -m "
           "755 directory'");
    static const char *const paths[] = {"root_file", "link", "directory/t"};
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
        struct command_result result =
            run_command(AS_IF_SUDO LOOPSCOPE " record -o %s -- echo ran", paths[i]);
        expect_substring(expect_status(result, 2).err, "Permission denied");
        cr_assert_str_empty(result.out);
    }
    cr_assert_str_eq(run_ok("cat root_file").out, "original\n");
}

Test(privacy, replaced_trace_is_private)
{
    run_ok("install -m 666 /dev/null t");
    record_and_report(PROGRAM("chain") " tick 1");
    expect_private("t", 0);
}

Test(privacy, unprivileged_run_without_a_loop_suggests_sudo)
{
    run_ok("cp " LOOPSCOPE " .");
    struct command_result result = run_command(AS_NOBODY "./loopscope run -- echo ran");
    expect_substring(expect_status(result, 3).err, "sudo");
    cr_assert_str_eq(result.out, "ran\n");
}

Test(privacy, trace_omits_command_arguments)
{
    run_ok("cp " PROGRAM("chain") " .");
    json_t *report = record_and_report("env TOKEN=hunter2 ./chain tick 5 --password hunter2");
    expect_string(report, "capture.command", "env ./chain");
}

static bool decompressed_trace_contains(const char *text)
{
    g_autofree char *file = nullptr;
    g_autofree char *decompressed = g_malloc(MAX_CHUNK_BYTES);
    size_t size;
    struct chunk_header chunk;
    cr_assert(g_file_get_contents("t", &file, &size, nullptr));
    for (size_t offset = sizeof(struct file_header); offset < size;
         offset += sizeof chunk + chunk.size) {
        memcpy(&chunk, file + offset, sizeof chunk);
        size_t length = ZSTD_decompress(decompressed, MAX_CHUNK_BYTES, file + offset + sizeof chunk,
                                        chunk.size);
        cr_assert_not(ZSTD_isError(length));
        if (memmem(decompressed, length, text, strlen(text)))
            return true;
    }
    return false;
}

Test(privacy, trace_contains_no_stack_payload_or_environment_bytes)
{
    g_setenv("SECRET", "hunter2-hunter2-hunter2", true);
    expect_string(record_and_report(PROGRAM("unwind_cases") " secret"),
                  "findings.callback=on_secret.culprit.function", "on_secret");
    cr_assert(decompressed_trace_contains("on_secret"));
    cr_assert_not(decompressed_trace_contains("hunter2"));
}

static json_t *get_cause_with_source_mode(mode_t mode)
{
    cr_assert_eq(chmod("unwind_cases.c", mode), 0);
    run_ok(AS_IF_SUDO LOOPSCOPE " record -o t -- ./app sleep");
    return get_json_path(get_json_report("t"), "findings.callback=on_save.culprit");
}

Test(privacy, source_text_is_read_with_the_target_credentials)
{
    run_ok("install -m 644 " SOURCE_DIR "/tests/programs/unwind_cases.c " SOURCE_DIR
           "/tests/programs/fixture.h .");
    run_ok("gcc -O2 -g -D_GNU_SOURCE -I" SOURCE_DIR
           "/runtime/include unwind_cases.c " PLAIN_BUILD_DIR
           "/libloopscope.a -luv -lpthread -o app");
    expect_substring(get_json_string(get_cause_with_source_mode(0644), "text"), "/* saves */");
    json_t *cause = get_cause_with_source_mode(0640);
    expect_string(cause, "function", "save");
    cr_assert_null(json_object_get(cause, "text"));
    cr_assert_not(decompressed_trace_contains("/* saves */"));
}
