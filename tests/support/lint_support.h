/* Helpers for the tests of `lint` and `order`. */
#pragma once

#include "check_support.h"

#define LINT LOOPSCOPE " lint "

/* Declares the functions that the cases call, on one line. Real headers are slow to parse. */
#define LINT_PRELUDE                                                                               \
    "typedef void (*cb)(void); int uv_idle_start(void *, cb); int sleep(int); int fsync(int);\n"

/* Uses the unsanitized build, because the sanitizers reserve terabytes of address space. */
#define WITH_LIMITED_ADDRESS_SPACE(arguments)                                                      \
    "prlimit --as=1331200000 " PLAIN_LOOPSCOPE " " arguments

/* Runs `lint --json`, asserts its exit `status`, and returns the parsed output. */
json_t *run_lint(int status, const char *arguments);

/* Returns one line "callback call line" for each element of `findings`, sorted. */
const char *summarize_findings(json_t *findings);

/* Sorts `lines`, joins them with newlines, and frees the array. */
const char *join_sorted_lines(GPtrArray *lines);
