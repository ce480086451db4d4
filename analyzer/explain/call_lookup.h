/* Looks up calls by name: a callback's function name, label or location, or "#" and a call id. */
#pragma once

#include "analyzer/timeline/entry.h"

struct call_match {
    uint32_t loop;
    struct call call;
    uint64_t count; /* of all calls that match the name */
};

/*
 * Finds the call of `name` with the longest wait, including a job's wait for a worker. The error
 * for an unknown name suggests similar names. Both functions add the trace's lost events to
 * `*lost_event_count`.
 */
[[nodiscard]] bool call_lookup_find_longest_wait(const struct trace *trace, const char *name,
                                                 struct call_match *match,
                                                 uint64_t *lost_event_count, GError **error);

/* Finds the first two calls, one of each name, with no other call of either between them. */
[[nodiscard]] bool call_lookup_find_pair(const struct trace *trace, const char *const names[2],
                                         struct call_match match[2], uint64_t *lost_event_count,
                                         GError **error);

/* 0 unless this is the callback of a pool job. */
uint64_t call_get_worker_wait_ns(const struct trace *trace, uint32_t loop, const struct call *call);
