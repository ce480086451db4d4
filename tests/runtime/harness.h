/*
 * Helpers for the runtime's tests. Criterion runs each test in its own process, so the tests keep
 * their state in static variables.
 *
 * CPU contention can delay any step, so no test has an upper bound on a duration. Where an order
 * depends on time, block_ms() first makes all the timers involved overdue.
 */
#pragma once

#include <criterion/criterion.h>
#include <errno.h>
#include <loopscope/loop.h>
#include <uv.h>

#define SUITE(name) TestSuite(name, .timeout = 30)

#define assert_status(call, expected)                                                              \
    do {                                                                                           \
        long actual_status = (call);                                                               \
        cr_assert_eq(actual_status, (expected), "%s returned %ld, expected %s", #call,             \
                     actual_status, #expected);                                                    \
    } while (0)

#define assert_ok(call) assert_status(call, 0)

enum {
    ONE_HOUR_MS = 3600 * 1000,
};

/* Runs `script` with ls_main(), and fails the test if memory or descriptors leak. */
void run_script(ls_callback script);

/* As run_script(), and asserts that the space-separated call log equals `expected`. */
void run_and_expect_log(ls_callback script, const char *expected);

void assert_no_leaks(void);

void log_call(const char *label);
const char *get_call_log(void);

/* Callbacks for the loop and the thread pool. */
void log_call_callback(ls_loop *loop, void *label);
void fail_if_called(ls_loop *loop, void *arg);
void do_nothing(void *arg);

void block_ms(unsigned ms);
uint64_t get_time_ms(void);

/* Returns `size` bytes without a short period, so that reordering is detected. Use free(). */
char *create_byte_pattern(size_t size);
