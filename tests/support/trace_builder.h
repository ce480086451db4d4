/* Builds synthetic traces, to test the analyzer and reports without a kernel. */
#pragma once

#include "common/trace/writer.h"
#include "support.h"

#define TRACE_START_NS (1000 * SECOND)

struct trace_builder {
    FILE *file;
    struct trace_writer *writer;
    struct loop_writer *loop;
    uint32_t loop_count;
};

/* Creates the trace file `path` and its first loop. */
struct trace_builder trace_builder_open(const char *path, const char *command);
void trace_builder_add_loop(struct trace_builder *builder);
void trace_builder_close(struct trace_builder *builder);

/* Adds a site to the current loop, for a function at line 1 of FUNCTION.c. */
uint32_t trace_builder_add_site(struct trace_builder *builder, const char *function,
                                enum queue queue);

/* Times are milliseconds after TRACE_START_NS. A site's slot number equals its site number. */
void trace_builder_add_event(struct trace_builder *builder, double ms, enum event_kind kind,
                             uint32_t site);

/* If end_ms < start_ms, the call has no end event. */
void trace_builder_add_call(struct trace_builder *builder, double start_ms, double end_ms,
                            uint32_t site, enum phase phase);
void trace_builder_add_gap(struct trace_builder *builder, double ms, uint64_t lost);

/* Adds a timer that is scheduled at time 0, and returns its site. */
uint32_t trace_builder_add_timer(struct trace_builder *builder, const char *function,
                                 double due_ms);

/* Adds last_event, closes the trace, whose path must be "t", and returns its JSON report. */
json_t *trace_builder_get_report(struct trace_builder *builder, double ms,
                                 enum event_kind last_event);

/*
 * `frames` is a list such as "usleep@system save:7 ls_main@loop main:3", innermost first. The file
 * of a user frame is FUNCTION.c.
 */
uint32_t trace_builder_add_stack(struct trace_builder *builder, const char *frames);

/* Adds `count` samples, 1 ms apart. */
void trace_builder_add_samples(struct trace_builder *builder, double start_ms, int count,
                               uint32_t stack);
void trace_builder_add_off_cpu(struct trace_builder *builder, double start_ms, double end_ms,
                               struct off_cpu_reason reason, uint32_t stack);

/* Adds a callback that waits on `fd` from time 0, and returns its site. */
uint32_t trace_builder_add_socket(struct trace_builder *builder, const char *function,
                                  enum source source, uint32_t fd);
void trace_builder_add_arrival(struct trace_builder *builder, double ms, uint32_t fd,
                               uint32_t backlog);
void trace_builder_add_socket_call(struct trace_builder *builder, double ms, uint32_t site,
                                   uint32_t fd);
void trace_builder_add_hangup(struct trace_builder *builder, double ms, uint32_t fd);

struct synthetic_job {
    uint32_t site;
    uint32_t work_site;
};

/* Queues a job with the callback WORK_done. trace_builder_finish_job() runs that at end_ms. */
struct synthetic_job trace_builder_queue_job(struct trace_builder *builder, double ms,
                                             const char *work);
void trace_builder_finish_job(struct trace_builder *builder, struct synthetic_job job,
                              double start_ms, double end_ms);
