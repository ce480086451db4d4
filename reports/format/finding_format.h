/* Formats findings for all reports. The caller frees each string that is not const. */
#pragma once

#include "analyzer/pipeline/analysis.h"
#include "format.h"
#include "frame_format.h"

const char *get_finding_kind_name(enum finding_kind kind);
const char *get_finding_cause_name(const struct finding *finding);
const char *get_finding_advice(const struct finding *finding);

/* Returns the source line of `frame`, the reason why that line is unknown, or NULL. */
const char *get_finding_frame_text(const struct trace *trace, const struct finding *finding,
                                   const struct frame *frame);

/* "up to 765 ms, twice" */
char *format_finding_duration(const struct finding *finding);

/* "asleep in wait4 for child process gzip, poll phase" */
char *format_finding_summary(const struct finding *finding);

/* "on CPU", or "asleep in fsync on file /var/log/app.log": the thread's state in `stall`. */
char *format_thread_state(const struct diagnosis *stall);

/* "timer heartbeat 3 times (up to 750 ms)" */
char *format_delayed_callback(const struct delayed_callback *delayed);
