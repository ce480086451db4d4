/* What every test includes: set-up, teardown and basic assertions. */
#pragma once

#include "command.h"
#include "common/base/clock.h"
#include "json_path.h"
#include "polling.h"
#include "recording.h"

#include <criterion/criterion.h>

#define LOOPSCOPE BUILD_DIR "/loopscope"
#define PLAIN_LOOPSCOPE PLAIN_BUILD_DIR "/loopscope" /* without sanitizers */
#define PROGRAM(name) PLAIN_BUILD_DIR "/tests/programs/" name
#define EXAMPLE(name) PLAIN_BUILD_DIR "/examples/" name
#define AS_NOBODY "setpriv --reuid 65534 --regid 65534 --clear-groups "
#define WITHOUT_EBPF "setpriv --bounding-set -all "

/* The sanitized build cannot run under RLIMIT_DATA. */
#define MEMORY_LIMITED_LOOPSCOPE "prlimit --data=268435456 " PLAIN_LOOPSCOPE

/* Each test of the suite runs in a temporary working directory of its own. */
#define SUITE(name) TestSuite(name, .init = set_up_test, .fini = tear_down_test, .timeout = 120)
void set_up_test(void);
void tear_down_test(void);

/* Called by set_up_test(). The unit and the integration tests each define it in their setup.c. */
void prepare_test_process(void);

/* Calls destroy(pointer) at teardown, and returns `pointer`. */
void *defer_free(void *pointer, GDestroyNotify destroy);

#define FORMAT(...) ((const char *)defer_free(g_strdup_printf(__VA_ARGS__), g_free))

/* Formats the variadic arguments that follow the parameter `format`. */
#define FORMAT_ARGUMENTS(format)                                                                   \
    ({                                                                                             \
        va_list arguments;                                                                         \
        va_start(arguments, format);                                                               \
        char *formatted = defer_free(g_strdup_vprintf(format, arguments), g_free);                 \
        va_end(arguments);                                                                         \
        formatted;                                                                                 \
    })

/* Returns the environment variable `name` as a number, or default_value if it is not set. */
unsigned get_env_unsigned(const char *name, unsigned default_value);

void write_file(const char *path, const char *text);
const char *read_file(const char *path);

/* Returns the number of the first line of `source` that contains `marker`. */
int find_marker_line(const char *source, const char *marker);

void expect_substring(const char *text, const char *substring);
void expect_no_substring(const char *text, const char *substring);

#define expect_between(value, low, high)                                                           \
    cr_assert((int64_t)(value) >= (int64_t)(low) && (int64_t)(value) <= (int64_t)(high),           \
              #value " is %ld, not %ld to %ld", (long)(value), (long)(low), (long)(high))
