/*
 * Samples JavaScript stacks during a stall when eBPF is unavailable. Without them, a stall in an
 * I/O callback or after an await would have no name. A dedicated thread requests an interrupt,
 * which V8 runs at the next function entry or loop back edge: in a computation, or after a sleep.
 */
#pragma once

#include "poll_recorder.h"
#include "script_table.h"

#include <pthread.h>

struct sampler {
    napi_env env;
    struct poll_recorder *poll_recorder;
    struct script_table *scripts;
    void *isolate;
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t state_changed;
    bool is_started;
    bool is_interrupt_pending; /* requested, and not yet run by V8 */
    bool is_paused;
};

/* Call both on the loop's thread. Stopping a zeroed or stopped sampler has no effect. */
void sampler_start(struct sampler *sampler, napi_env env, struct poll_recorder *poll_recorder,
                   struct script_table *scripts);
void sampler_stop(struct sampler *sampler);

/*
 * Call these around a sleep that the program requests. An interrupt would wake Atomics.wait()
 * briefly, and on a busy machine the wait for a CPU would then be subtracted from a sleep that
 * continues to its deadline regardless.
 */
void sampler_pause(struct sampler *sampler);
void sampler_resume(struct sampler *sampler);
