/* Helpers for the tests of `check` and `diff`. */
#pragma once

#include "trace_builder.h"

#define CHECK LOOPSCOPE " check "
#define ALL_FILES " --junit j.xml --sarif s.json --markdown m.md"

/* Adds a call of `timer`, followed by a poll. */
void trace_builder_add_timer_call(struct trace_builder *builder, uint32_t timer, double start_ms,
                                  double end_ms);

/* Writes a trace in which `function` blocks for `ms` and delays the timer "heartbeat". */
void write_blocking_trace(const char *path, const char *function, double ms);
void trace_builder_close_at(struct trace_builder *builder, double ms);

/* Runs `check`, asserts its exit `status`, and returns its standard output and error. */
const char *run_check(int status, const char *arguments);

/* Validates "s.json" against the SARIF schema, and returns its first run. */
json_t *read_valid_sarif(void);

/* Returns the string value of `xpath` in "j.xml". */
const char *query_junit(const char *xpath);
