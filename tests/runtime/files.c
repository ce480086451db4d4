/* Whole-file reads and writes. */
#include "harness.h"

#include <loopscope/file.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    LARGE_FILE_SIZE = 5 * 1024 * 1024 + 3,
};

static char directory[] = "/tmp/loopscope-files-XXXXXX";
static char *pattern;

static void enter_directory(void)
{
    cr_assert(mkdtemp(directory) && chdir(directory) == 0);
}

static void remove_directory(void)
{
    unlink("file");
    rmdir(directory);
}

TestSuite(files, .init = enter_directory, .fini = remove_directory, .timeout = 30);

static void log_file_text(ls_loop *loop, int status, const char *data, size_t size, void *arg)
{
    assert_ok(status);
    cr_assert_eq(strlen(data), size);
    log_call(size ? data : "(empty)");
}

static void read_back(ls_loop *loop, int status, const char *data, size_t size, void *arg)
{
    assert_ok(status);
    cr_assert(!data && size == 0);
    assert_ok(ls_read_file(loop, "file", log_file_text, nullptr));
}

static void write_from_scratch_buffers(ls_loop *loop, void *arg)
{
    char path[] = "file";
    char text[] = "original";
    assert_ok(ls_write_file(loop, path, text, strlen(text), read_back, nullptr));
    path[0] = text[0] = 'X';
}

static void write_shorter(ls_loop *loop, void *arg)
{
    assert_ok(ls_write_file(loop, "file", "new", 3, read_back, nullptr));
}

static void write_empty_file(ls_loop *loop, void *arg)
{
    assert_ok(ls_write_file(loop, "file", nullptr, 0, read_back, nullptr));
}

Test(files, a_write_copies_its_arguments_and_replaces_the_file)
{
    run_and_expect_log(write_from_scratch_buffers, "original");
    run_and_expect_log(write_shorter, "new");
    run_and_expect_log(write_empty_file, "(empty)");
}

static void append_text(ls_loop *loop, void *arg)
{
    assert_ok(ls_append_file(loop, "file", "ab", 2, read_back, nullptr));
}

Test(files, an_append_creates_and_then_extends)
{
    struct stat info;
    umask(027);
    run_and_expect_log(append_text, "ab");
    run_and_expect_log(append_text, "abab");
    assert_ok(stat("file", &info));
    cr_assert_eq(info.st_mode & 0777, 0640);
}

static void compare_large(ls_loop *loop, int status, const char *data, size_t size, void *arg)
{
    assert_ok(status);
    cr_assert(size == LARGE_FILE_SIZE && memcmp(data, pattern, LARGE_FILE_SIZE) == 0 &&
              data[size] == '\0');
    log_call("same");
}

static void read_large(ls_loop *loop, int status, const char *data, size_t size, void *arg)
{
    assert_ok(status);
    assert_ok(ls_read_file(loop, "file", compare_large, nullptr));
}

static void write_large(ls_loop *loop, void *arg)
{
    pattern = create_byte_pattern(LARGE_FILE_SIZE);
    assert_ok(ls_write_file(loop, "file", pattern, LARGE_FILE_SIZE, read_large, nullptr));
}

Test(files, large_binary_data_round_trips)
{
    run_and_expect_log(write_large, "same");
}

static void check_smaps(ls_loop *loop, int status, const char *data, size_t size, void *arg)
{
    assert_ok(status);
    cr_assert(size > 8192 && strlen(data) == size && strstr(data, "[stack]"));
    log_call("whole");
}

static void read_smaps(ls_loop *loop, void *arg)
{
    assert_ok(ls_read_file(loop, "/proc/self/smaps", check_smaps, nullptr));
}

Test(files, a_proc_file_is_read_past_its_reported_size)
{
    run_and_expect_log(read_smaps, "whole");
}

static void expect_error(ls_loop *loop, int status, const char *data, size_t size, void *name)
{
    cr_assert_lt(status, 0);
    cr_assert_str_eq(uv_err_name(status), name);
    cr_assert(!data && size == 0);
    log_call("failed");
}

static void trigger_each_error(ls_loop *loop, void *arg)
{
    assert_ok(ls_read_file(loop, "missing", expect_error, "ENOENT"));
    assert_ok(ls_read_file(loop, ".", expect_error, "EISDIR"));
    assert_ok(ls_write_file(loop, "missing/file", "x", 1, expect_error, "ENOENT"));
    assert_ok(ls_append_file(loop, ".", "x", 1, expect_error, "EISDIR"));
    assert_ok(ls_write_file(loop, "/dev/full", "x", 1, expect_error, "ENOSPC"));
    log_call("script");
}

Test(files, errors_reach_the_callback)
{
    run_and_expect_log(trigger_each_error, "script failed failed failed failed failed");
}

static void pass_invalid_arguments(ls_loop *loop, void *arg)
{
    assert_status(ls_read_file(loop, nullptr, log_file_text, nullptr), UV_EINVAL);
    assert_status(ls_read_file(loop, "file", nullptr, nullptr), UV_EINVAL);
    assert_status(ls_write_file(loop, "file", nullptr, 1, log_file_text, nullptr), UV_EINVAL);
    assert_status(ls_append_file(loop, "file", "x", SIZE_MAX, log_file_text, nullptr), UV_EINVAL);
}

Test(files, invalid_arguments_fail_synchronously)
{
    run_and_expect_log(pass_invalid_arguments, "");
    cr_assert_neq(access("file", F_OK), 0);
}
