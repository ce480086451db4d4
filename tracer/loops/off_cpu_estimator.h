/* Estimates a loop thread's off-CPU intervals and their states from its scheduler counters. */
#pragma once

#include "process_context.h"

struct sched_stats_reading {
    uint64_t time_ns; /* 0 for no reading */
    struct sched_stats stats;
};

/* The loop's state before a reading, according to its events. */
struct loop_activity {
    uint64_t last_event_ns;
    bool was_polling; /* from last_event_ns until wake_ns */
    uint64_t wake_ns; /* 0 if the loop is still polling */
};

struct off_cpu_estimator {
    struct stream *stream;
    const struct process_context *process;
    uint32_t stack[MAX_INTERPRETED_FRAMES]; /* the frames of the next reading */
    uint32_t depth;
    struct sched_stats_reading last_reading;
    struct sched_stats_reading last_proc_reading; /* read by the tracer from /proc */
    struct sched_stats_reading last_asleep_proc_reading;
};

/* Adds the off-CPU intervals between the thread's previous reading and `reading` to the stream. */
void off_cpu_estimator_process_reading(struct off_cpu_estimator *estimator,
                                       struct sched_stats_reading reading,
                                       struct loop_activity activity);

/* Reads /proc, in case the thread records no more readings. Returns false if it has exited. */
bool off_cpu_estimator_poll_thread(struct off_cpu_estimator *estimator, pid_t tid);

/* Accounts for the time after the loop's last event. Returns the time of the last observation. */
uint64_t off_cpu_estimator_finish(struct off_cpu_estimator *estimator,
                                  struct loop_activity activity);
