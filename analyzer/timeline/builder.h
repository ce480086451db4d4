/* Builds a loop's timeline from its events. */
#pragma once

#include "entry.h"

enum {
    TIMELINE_MAX_EVENTS = 256,
};

struct event_counts {
    uint64_t event_count;
    uint64_t lost_event_count;
};

struct timeline_builder;

/* `trace` must outlive the builder. */
struct timeline_builder *timeline_builder_new(const struct trace *trace,
                                              const struct trace_loop *loop);
void timeline_builder_free(struct timeline_builder *builder);

/*
 * `count` is at most TIMELINE_MAX_EVENTS. Points `*entries` at the new entries, valid until the
 * next call, and returns their count.
 */
size_t timeline_builder_process_events(struct timeline_builder *builder, const struct event *events,
                                       size_t count, const struct timeline_entry **entries);

bool timeline_builder_has_ended(const struct timeline_builder *builder);
struct event_counts timeline_builder_get_counts(const struct timeline_builder *builder);

/* Returns an upper bound on the memory for pending callbacks, sockets and jobs, in slots. */
uint64_t timeline_builder_count_slots(const struct timeline_builder *builder);

/* Visits each call and job that was pending when the recording ended. */
void timeline_builder_foreach_pending(struct timeline_builder *builder, timeline_visitor visit,
                                      void *data);

/*
 * Visits the entries that would follow if the recording ended at `time_ns`, without changing
 * `builder`. All events up to `time_ns` must have been processed. With `includes_pending`, the cost
 * is linear in the number of pending callbacks.
 */
void timeline_builder_preview_end(const struct timeline_builder *builder, uint64_t time_ns,
                                  bool includes_pending, timeline_visitor visit, void *data);
