/*
 * Records the jobs of a process's thread pool. For a loop with an agent, it also schedules each
 * job's completion callback, which the agent then starts.
 */
#pragma once

#include "epoll_loop.h"

struct job_tracker;

/* `loops` is the process's table of struct epoll_loop by tid. Both must outlive the tracker. */
struct job_tracker *job_tracker_new(GHashTable *loops, struct wakeup_table *wakeups);
void job_tracker_free(struct job_tracker *tracker);

void job_tracker_submit_job(struct job_tracker *tracker, const struct uprobe_event *event,
                            uint64_t time_ns, uint32_t stack);
void job_tracker_start_job(struct job_tracker *tracker, const struct uprobe_event *event,
                           uint64_t time_ns);
void job_tracker_end_job(struct job_tracker *tracker, const struct uprobe_event *event,
                         uint64_t time_ns);

/*
 * Records the jobs that saturation has delayed up to `time_ns`, so that it is visible while it
 * lasts.
 */
void job_tracker_flush(struct job_tracker *tracker, uint64_t time_ns);

/* Records the queued and running jobs of loop `tid`, which is about to end. */
void job_tracker_end_loop(struct job_tracker *tracker, pid_t tid, uint64_t time_ns);
