/* Compares a diagnosis with the values that a program with an injected stall reports. */
#pragma once

#include "support.h"

struct recording {
    json_t *report;
    const char *out; /* lines of a name and a number */
};

/* Records `command` into "t", and asserts status 0 and no lost events. */
struct recording record_case(const char *command);

/* Returns the value that follows occurrence `index` of `name` in recording.out. */
int64_t get_nth_reported_value(struct recording recording, const char *name, int index);
#define get_reported_value(recording, name) get_nth_reported_value(recording, name, 0)

/* Returns nullptr if there is none, whereas the get_* functions fail the test. */
json_t *find_finding_by_cause(json_t *report, const char *cause);
json_t *get_finding_by_kind(json_t *report, const char *kind);
json_t *get_finding_by_cause(json_t *report, const char *cause);
json_t *expect_single_finding(json_t *report, const char *kind);
void expect_no_finding(json_t *report);

/* Asserts that `frame` is `function`, at the line of tests/programs/FILE that contains `marker`. */
void expect_frame(json_t *frame, const char *function, const char *file, const char *marker);

/* The tolerance is 2 ms, which is more than 2% of these short stalls. */
#define expect_close(value, expected)                                                              \
    expect_between(value, (expected) - 2 * MS, (expected) + 2 * MS)

/* Returns total_ns of the `cpu-starved` finding, which is usual on one CPU, or 0. */
int64_t get_starved_ns(json_t *report);
