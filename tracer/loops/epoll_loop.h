/*
 * A loop reconstructed from the kernel's epoll and socket events. It does not record its callbacks,
 * so they are synthesized: a synthetic call starts when the loop reads a socket that had become
 * ready, and ends at the next such read or the next poll. A phase that has a uprobe is a
 * synthetic call too, and a timer that has one is a named call that ends in the same way.
 */
#pragma once

#include "process_context.h"

struct epoll_loop;

/*
 * A non-NULL `stream` is of a loop whose agent records its calls, and must outlive the result. Only
 * polls, arrivals and jobs are added to it.
 */
struct epoll_loop *epoll_loop_new(const struct process_context *process, pid_t tid, int poll_fd,
                                  struct stream *stream, uint64_t time_ns);

/* `end_kind` is EVENT_CLOSE or EVENT_RECORDING_END. */
void epoll_loop_close(struct epoll_loop *loop, enum event_kind end_kind, uint64_t time_ns);

/* Ends `loop` in one trace, and continues it in the next. `stream` is as for epoll_loop_new(). */
void epoll_loop_suspend(struct epoll_loop *loop, enum event_kind end_kind, uint64_t time_ns);
void epoll_loop_resume(struct epoll_loop *loop, pid_t tid, struct stream *stream, uint64_t time_ns);

struct stream *epoll_loop_get_stream(const struct epoll_loop *loop);
bool epoll_loop_has_agent(const struct epoll_loop *loop);
int epoll_loop_get_poll_fd(const struct epoll_loop *loop);

/* Transfers ownership of the stream to the caller. Returns NULL if `loop` does not own it. */
struct stream *epoll_loop_steal_stream(struct epoll_loop *loop);

struct pool_job {
    pid_t tid;             /* of its loop */
    enum uprobe_kind kind; /* of the uprobe at which it started */
    uint32_t stack;
    uint64_t submitted_ns;
    uint64_t started_ns; /* 0 while it is queued */
    uint64_t address;
    uint32_t slot; /* of its completion callback; 0 if no agent records that */
};

/* `until_ns` is the last time at which `job` is known to have been queued or running. */
void epoll_loop_add_job(struct epoll_loop *loop, const struct pool_job *job, uint64_t until_ns);

/* Adds an EVENT_SCHEDULE, EVENT_WORK or EVENT_DUE for the completion callback in `slot`. */
void epoll_loop_add_job_event(struct epoll_loop *loop, enum event_kind kind, uint32_t slot,
                              uint64_t time_ns);

/* Processes a poll, read, arrival, phase or idle message. `offset_ns` is added to its times. */
void epoll_loop_process_message(struct epoll_loop *loop, const struct message *message,
                                int64_t offset_ns);

/* Call when all kernel messages up to `time_ns` have been processed. */
void epoll_loop_flush(struct epoll_loop *loop, uint64_t time_ns);
