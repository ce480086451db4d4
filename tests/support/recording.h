/* Records traces, and reads them through `loopscope report`. */
#pragma once

#include "command.h"

#include <jansson.h>

json_t *get_json_report(const char *trace);
json_t *get_json_calls(const char *trace);

/* Returns the wait of `call`, an element of get_json_calls(). */
int64_t get_wait_ns(json_t *call);

/* Returns the text report of "t". */
const char *get_text_report(void);

/* Records the command into "t", asserts status 0 and no lost events, and returns the report. */
json_t *record_and_report(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Starts recording `pid` into `trace`, and returns when the tracer is attached. */
struct child *attach_tracer(pid_t pid, const char *trace);

/* Sends SIGINT to `tracer` once the loop of `target` is idle, and returns the report of "t". */
json_t *stop_recording(struct child *tracer, pid_t target);
