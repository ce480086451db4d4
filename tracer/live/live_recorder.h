/*
 * An unbounded recording, written to a pipe by a separate thread.
 *
 * The pipe carries a sequence of traces. New stacks and modules keep adding metadata, so at a size
 * limit the recorder starts a new trace and frees the old one's. In each flush period it writes a
 * watermark: the time up to which all events have been written.
 */
#pragma once

#include "common/base/clock.h"
#include "common/base/error.h"

#include <stdint.h>
#include <stdio.h>
#include <sys/types.h>

#define LIVE_FLUSH_PERIOD_NS (250 * MS)

struct live_recorder_options {
    pid_t pid;            /* traced until it exits; or 0 */
    const char *cgroup;   /* its directory, if pid is 0 */
    uint64_t duration_ns; /* 0 for no limit */
};

struct live_recorder;

/* Returns after the target's running loops have been registered. */
struct live_recorder *live_recorder_start(struct live_recorder_options options, GError **error);

/* Returns the target's command, as stored in its traces. */
const char *live_recorder_get_command(const struct live_recorder *recorder);

bool live_recorder_is_tcp_only(const struct live_recorder *recorder);

/* The input of live_reader. It is unbuffered, so poll() on its descriptor is accurate. */
FILE *live_recorder_get_pipe(const struct live_recorder *recorder);

/* Rotation would split a stall, so it is deferred, up to a limit, while `is_stalled`. */
void live_recorder_set_stalled(struct live_recorder *recorder, bool is_stalled);

/* Returns the next error about a process, or NULL. The caller frees it. */
GError *live_recorder_pop_warning(struct live_recorder *recorder);

/* Asks the thread to finish the trace and close the pipe. */
void live_recorder_stop(struct live_recorder *recorder);

/* Whether the pipe was closed because the target exited. */
bool live_recorder_has_target_exited(const struct live_recorder *recorder);

/* Stops the thread if it is still running. */
void live_recorder_free(struct live_recorder *recorder);
