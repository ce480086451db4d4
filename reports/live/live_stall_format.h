/* Formats one stall for `top` and `watch`. The caller frees the strings. */
#pragma once

#include "analyzer/live/snapshot.h"

/* "03:15:09", in local time. */
char *format_wall_clock(uint64_t time_ns);

/* "blocking-cpu in validateName (server.js:7)" */
char *format_live_stall(const struct live_stall *stall);

/* Returns all details of `stall`, including its full stack, as lines. */
char *format_live_stall_details(const struct trace *trace, const struct live_stall *stall,
                                struct time_range session_range);

/* One line of JSON, all printable. `trace_path` may be NULL. */
char *format_live_stall_json(const struct trace *trace, const struct live_stall *stall,
                             const char *trace_path);
