/*
 * Records a Node loop's polls when eBPF is unavailable. Node runs I/O callbacks directly from its
 * poll, so the end of a poll is computed afterwards, from libuv's idle time counter.
 */
#pragma once

#include "runtime/emitter/emitter.h"

#include <uv.h>

struct poll_recorder {
    struct emitter *emitter;
    uv_loop_t *loop;                                     /* NULL while polls are not recorded */
    bool is_polling;                                     /* according to the emitted records */
    const struct interpreted_function *running_function; /* set by the owner; a poll clears it */
    uint64_t wake_ns;
    uint64_t sleep_ns;
    uint64_t idle_ns; /* libuv's idle time counter at sleep_ns */
};

void poll_recorder_start(struct poll_recorder *recorder, uv_loop_t *loop, struct emitter *emitter);
void poll_recorder_stop(struct poll_recorder *recorder);

/* When its loop has ended, Node waits for its background threads. Counts that as their time. */
void poll_recorder_exclude_shutdown(struct poll_recorder *recorder);

/* Records that the loop is polling from now on. */
void poll_recorder_record_sleep(struct poll_recorder *recorder);
void poll_recorder_record_wake(struct poll_recorder *recorder);

/* Returns when the last poll ended. Call only from a callback, which implies that it has. */
uint64_t poll_recorder_update_wake_ns(struct poll_recorder *recorder);

/* Call before anything else is recorded. */
static inline void poll_recorder_flush_wake(struct poll_recorder *recorder)
{
    if (__builtin_expect(recorder->is_polling, 0))
        poll_recorder_record_wake(recorder);
}
