#include "harness.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Weak, so that the tests also link without sanitizers. */
int __lsan_do_recoverable_leak_check(void) __attribute__((weak)); // NOLINT

static char call_log[4096];

void log_call(const char *label)
{
    size_t length = strlen(call_log);
    snprintf(call_log + length, sizeof call_log - length, "%s%s", length ? " " : "", label);
}

const char *get_call_log(void)
{
    return call_log;
}

void log_call_callback(ls_loop *loop, void *label)
{
    log_call(label);
}

void fail_if_called(ls_loop *loop, void *arg)
{
    cr_assert_fail("unexpected callback; call log: %s", call_log);
}

void do_nothing(void *arg)
{
}

void block_ms(unsigned ms)
{
    uv_sleep(ms);
}

uint64_t get_time_ms(void)
{
    return uv_hrtime() / 1000000;
}

char *create_byte_pattern(size_t size)
{
    char *bytes = malloc(size);
    cr_assert_not_null(bytes);
    for (size_t i = 0; i < size; i++)
        bytes[i] = (char)((uint32_t)i * 2654435761U >> 24);
    return bytes;
}

/* Criterion records the result before a worker exits, so the leak check at exit has no effect. */
void assert_no_leaks(void)
{
    if (__lsan_do_recoverable_leak_check)
        cr_assert_eq(__lsan_do_recoverable_leak_check(), 0, "memory leaked");
}

static int count_descriptors(void)
{
    DIR *directory = opendir("/proc/self/fd");
    int count = 0;
    while (directory && readdir(directory))
        count++;
    if (directory)
        closedir(directory);
    return count;
}

/* libuv's first loop opens a pipe that it keeps for the life of the process. */
static void warm_up_libuv(void)
{
    uv_loop_t uv;
    assert_ok(uv_loop_init(&uv));
    assert_ok(uv_loop_close(&uv));
}

void run_script(ls_callback script)
{
    warm_up_libuv();
    int descriptor_count = count_descriptors();
    call_log[0] = '\0';
    assert_ok(ls_main(script, nullptr));
    cr_assert_leq(count_descriptors(), descriptor_count, "descriptors leaked");
    assert_no_leaks();
}

void run_and_expect_log(ls_callback script, const char *expected)
{
    run_script(script);
    cr_assert_str_eq(call_log, expected, "expected \"%s\", got \"%s\"", expected, call_log);
}
