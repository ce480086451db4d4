/*
 * The only module that fires probes. Each event goes both to its own USDT probe, for tools such as
 * bpftrace, and into the batch that loopscope reads. Call ls__emit_*() only if probes_enabled().
 *
 * This directory depends only on libc, so that an agent for any language runtime can link it.
 */
#pragma once

#include "batch_file.h"
#include "sched_stats.h"
#include "socket_transport.h"

#include <stddef.h>
#include <stdint.h>

/* The kernel keeps this above zero while a tool is attached to any of the probes. */
extern volatile unsigned short ls__semaphore __attribute__((visibility("hidden")));

static inline bool probes_enabled(void)
{
#ifdef LS_NO_PROBES /* the benchmark's baseline */
    return false;
#else
    return __builtin_expect(ls__semaphore != 0, 0);
#endif
}

/* Any native callback, cast back to its own type by the code that calls it. */
typedef void (*native_function)(void);

/* A function that is identified by name and line. It must outlive the emitter. */
struct interpreted_function {
    const char *text; /* the name and the file, each NUL-terminated */
    uint32_t size;    /* of `text`, in bytes */
    uint32_t line;
    uint32_t column; /* from 1; 0 if it is unknown */
    struct script_location script_location;
};

struct interpreted_frame {
    struct interpreted_function location; /* `line` is the executing line */
    uint32_t defined_at;                  /* 0 if unknown */
};

/* A scheduled callback. The emitter keeps no pointer to it. */
struct emitter_call {
    union {
        native_function function;
        const struct interpreted_function *interpreted_function; /* if emitter.is_interpreted */
    };
    const void *return_address; /* in the native code that scheduled the callback */
    uint64_t id;                /* its low 32 bits are the slot, below WORD_SLOT_LIMIT */
    union {
        uint32_t delay_ms; /* in QUEUE_TIMERS */
        int fd;            /* in QUEUE_IO, if source_has_descriptor() */
    };
    uint8_t source; /* in QUEUE_IO, or SOURCE_JOIN */
    uint8_t queue;
};

struct emitter_site {
    native_function function;
    uintptr_t return_address_and_queue;
};

struct emitter {
    struct batch *batch;            /* NULL until it can be opened, and again after fork() */
    struct batch_settings settings; /* set by the owner */
    uint64_t used_words;
    uint64_t event_count;
    uint64_t synced_ticks;
    uint64_t last_end_ticks; /* of the last WORD_END if a start can reuse them; otherwise 0 */
    bool uses_cycle_counter;
    bool is_interpreted; /* set by the owner: every call has an interpreted_function */
    enum phase phase;    /* the argument of the last `phase` probe */
    uint64_t running_id; /* 0 between calls */
    unsigned long long library_generation;
    struct emitter_site sites[WORD_SITE_LIMIT]; /* the sites that this batch has defined */
    struct socket_transport transport;
    struct sched_stats_reader sched_stats_reader;
};

/* Opens the batch. If this process is traced, blocks until the tracer has attached. */
void ls__emitter_open(struct emitter *emitter);
void ls__emitter_close(struct emitter *emitter);

/* Call in the child after fork(), which does not inherit the batch. */
void ls__emitter_reset_after_fork(struct emitter *emitter);

/* Call before the schedule or start of an interpreted function, to reserve words for its name. */
void ls__emitter_reserve_interpreted_site(struct emitter *emitter);

void ls__emit_schedule(struct emitter *emitter, const struct emitter_call *call);
void ls__emit_cancel(struct emitter *emitter, const struct emitter_call *call);

/* The program is closing `fd`, on which it was waiting. */
void ls__emit_hangup(struct emitter *emitter, int fd);

/* `call` has just been scheduled, and waits for `work` on the thread pool. */
void ls__emit_job(struct emitter *emitter, const struct emitter_call *call, native_function work);

/* That work ran from `start_ns` to `end_ns`. */
void ls__emit_work(struct emitter *emitter, const struct emitter_call *call, native_function work,
                   uint64_t start_ns, uint64_t end_ns);

/* A timer has been armed to expire at `deadline_ns`. */
void ls__emit_arm(struct emitter *emitter, const struct emitter_call *call, uint64_t deadline_ns);

/* A call starts. `ready_ns` is when a timer or I/O callback began to wait, or 0 if unknown. */
void ls__emit_start(struct emitter *emitter, const struct emitter_call *call, enum phase phase,
                    uint64_t ready_ns);

/* As ls__emit_start(), but reuses the end timestamp of the preceding call of the same phase. */
void ls__emit_consecutive_start(struct emitter *emitter, const struct emitter_call *call,
                                enum phase phase, uint64_t ready_ns);

/*
 * The running call ends and a tick or microtask starts, with one read of the clock. In QUEUE_IO and
 * QUEUE_CLOSE, `call` is a further callback for the same event as the last one of those queues.
 */
void ls__emit_next(struct emitter *emitter, const struct emitter_call *call, enum phase phase);
void ls__emit_end(struct emitter *emitter);

/* These describe the running call; see EXTENSION_IDENTIFY and EXTENSION_WAKEUP. */
void ls__emit_identify(struct emitter *emitter, const struct emitter_call *call);
void ls__emit_wakeup(struct emitter *emitter, const struct emitter_call *call, uint64_t key,
                     uint64_t after_ns);

/*
 * Requires an enabled socket transport. The texts of all frames but one must fit in the batch's
 * limit for a stack. A nonzero `wake_ns` has the effect of ls__emit_wake().
 */
void ls__emit_stack(struct emitter *emitter, const struct interpreted_frame *frames, size_t count,
                    uint64_t wake_ns);

void ls__emit_sleep(struct emitter *emitter);
void ls__emit_wake(struct emitter *emitter, uint64_t time_ns);
