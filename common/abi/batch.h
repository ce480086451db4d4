/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * The binary interface between a loop that records its own callbacks and the tracer.
 *
 * A loop writes 64-bit words into a batch. The batch is in a memfd, so the tracer can read a
 * partial batch after the process has hung, died or called exec. A full batch fires one USDT probe,
 * and eBPF copies it to the ring buffer. Each batch decodes independently, so a dropped batch loses
 * only its own events.
 *
 * Programs link the emitter statically, so the tracer reads every version up to BATCH_VERSION. A
 * new kind of data needs no new version: it goes into an extension record.
 */
#pragma once

#include "common/abi/loop.h"
#include "common/abi/script.h"

#include <linux/types.h>

/*
 * A record is one word, followed by the extra words that its kind names:
 *
 *   63       36 35     15 14    7 6     4 3    0
 *   |   slot   |  ticks  | site  | phase | kind |
 *
 * `slot` is the callback's index in the loop's table of scheduled callbacks. `ticks` counts from
 * the last WORD_SYNC. `site` refers to an earlier WORD_SITE of the same batch, or to a
 * WORD_INTERPRETED_SITE, which names a function that has no address.
 */
enum word_kind {
    WORD_SCHEDULE,   /* ticks, slot, site */
    WORD_START,      /* ticks, slot, site, phase */
    WORD_NEXT,       /* as WORD_START, and the running call ends at the same instant */
    WORD_END,        /* ticks */
    WORD_SLEEP,      /* the loop went back to polling straight after the last record */
    WORD_WAKE,       /* + nanoseconds: the loop was not polling then */
    WORD_DUE,        /* slot, a timer's delay in bits 4 to 35; + nanoseconds: it is ready then */
    WORD_CANCEL,     /* ticks, slot */
    WORD_CLOSE,      /* ticks: the loop has finished */
    WORD_DESCRIPTOR, /* in `slot`: the descriptor that the next schedule or start is about */
    WORD_HANGUP,     /* ticks; in `slot`: a descriptor that the program is closing */
    WORD_JOB,        /* slot, site: the callback waits for this work on the pool */
    WORD_WORK,       /* slot, site; + nanoseconds: the work began then, and ended when it was due */
    WORD_SYNC,       /* + nanoseconds: ticks count from then; if `slot`, + struct sched_stats */
    WORD_SITE,       /* site, queue in `phase`, source in `slot`; + function; + return address */

    /* site, queue in `phase`, line in `slot`, size in `ticks`; + name\0file\0 */
    WORD_INTERPRETED_SITE,
};

enum {
    WORD_PHASE_SHIFT = 4,
    WORD_SITE_SHIFT = 7,
    WORD_TICKS_SHIFT = 15,
    WORD_SLOT_SHIFT = 36,
    WORD_KIND_LIMIT = 1 << WORD_PHASE_SHIFT,
    WORD_PHASE_LIMIT = 1 << (WORD_SITE_SHIFT - WORD_PHASE_SHIFT),
    WORD_SITE_LIMIT = 1 << (WORD_TICKS_SHIFT - WORD_SITE_SHIFT),
    WORD_TICKS_LIMIT = 1 << (WORD_SLOT_SHIFT - WORD_TICKS_SHIFT),
    WORD_SLOT_LIMIT = 1 << (64 - WORD_SLOT_SHIFT),
};

/*
 * All 16 kinds are in use, so an extension record is a WORD_SITE whose queue is 7, which version 1
 * never writes. Its `slot` is an enum extension_type, and `ticks` is the number of words that
 * follow. A decoder skips an unknown type, and the surplus words of a known type. An extension
 * counts as no event.
 */
enum {
    WORD_EXTENSION = WORD_SITE | (WORD_PHASE_LIMIT - 1) << WORD_PHASE_SHIFT,
};
static_assert((int)QUEUE_COUNT < WORD_PHASE_LIMIT, "queue 7 marks extensions and stack frames");

enum extension_type {
    /*
     * Follows a WORD_INTERPRETED_SITE, and is published with it; + source << 32 | column;
     * optionally + struct script_location
     */
    EXTENSION_SITE_DETAILS = 1,

    /* site; + slot. The running call has this site, and was scheduled in this slot. */
    EXTENSION_IDENTIFY,

    /*
     * site, of the call that has just started; + a key; + two times in nanoseconds. The call became
     * ready between those times, when the kernel saw the end of the job at the address `key`, a
     * signal to the handle at that address, or the exit of the child with that pid.
     */
    EXTENSION_WAKEUP,
};

struct script_location {
    __u64 script; /* the offset of its struct script_header in the memfd; 0 if there is none */
    struct script_offsets offsets;
};
enum {
    SITE_DETAILS_WORDS = 2 + sizeof(struct script_location) / sizeof(__u64),
};

/* Returns the number of events in a record. A call's start and end both count at its start. */
static inline unsigned word_get_event_count(enum word_kind kind)
{
    if (kind == WORD_START || kind == WORD_NEXT)
        return 2;
    return kind == WORD_SCHEDULE || kind == WORD_SLEEP || kind == WORD_CANCEL;
}

/* The batch probe's argument is always in the register of a function's first argument. */
#if defined(__x86_64__)
#define BATCH_REGISTER "rdi"
#elif defined(__aarch64__)
#define BATCH_REGISTER "x0"
#endif

#define BATCH_FILE_NAME "loopscope"
enum {
    BATCH_VERSION = 2,
    BATCH_WORDS = 4080,
    MAX_INTERPRETED_TEXT_BYTES = 1280, /* at most, after a WORD_INTERPRETED_SITE */
};

enum batch_clock : __u16 {
    BATCH_CLOCK_MONOTONIC, /* a tick is a nanosecond */
    BATCH_CLOCK_CYCLES,
};

/* The code that writes a batch. */
enum agent_id : __u16 {
    AGENT_NONE,
    AGENT_LIBLOOPSCOPE,
    AGENT_NODE,
};

enum batch_flags : __u8 {
    BATCH_COUNTS_POLLS = 1,     /* the agent records every poll, so eBPF does not have to */
    BATCH_OMITS_MICROTASKS = 2, /* some microtasks, such as promise reactions, have no record */
    BATCH_REPEATS_TIMERS = 4,   /* see struct trace_loop */
};

/* The addresses and the epoll descriptor with which eBPF registers a loop thread. */
struct loop_registration {
    __u64 poll_count_address; /* of batch_header.poll_count; 0 if eBPF detects polls */
    __u64 stack_top;          /* no frame of a callback lies above it */
    __s32 poll_fd;            /* the thread is idle while it waits on this epoll descriptor */
    __u32 is_provisional;     /* poll_fd is replaced by any other that the thread waits on */
};

struct batch_header {
    __u16 version; /* 0 until the other fields are initialized */
    enum batch_clock clock;
    __u32 tid;   /* in the loop's PID namespace */
    __u64 inode; /* of the memfd; distinguishes the loops of one process */
    struct loop_registration registration;
    __u32 worker_count;     /* in the thread pool */
    __u8 is_last;           /* the loop has ended */
    __u8 flags;             /* enum batch_flags; read with batch_header_counts_polls() */
    enum agent_id agent_id; /* read with batch_header_get_agent_id() */
    __u64 poll_count;       /* constant while the loop is asleep or stalled */
    __u64 sequence;         /* batches before this one */
    __u64 first_event;      /* events before this batch */
    __u64 used_words;       /* by complete records */
};

struct batch {
    struct batch_header header;
    __u64 words[BATCH_WORDS];
};
static_assert(sizeof(struct batch) == 32720, "batch layout");

static inline int batch_header_is_supported(const struct batch_header *header)
{
    return header->version >= 1 && header->version <= BATCH_VERSION;
}

/* In version 1, `flags` and `agent_id` are the zero bytes of a 32-bit `is_last`. */
static inline int batch_header_counts_polls(const struct batch_header *header)
{
    return header->version == 1 ? header->registration.poll_count_address != 0
                                : (header->flags & BATCH_COUNTS_POLLS) != 0;
}

static inline enum agent_id batch_header_get_agent_id(const struct batch_header *header)
{
    if (header->version == 1)
        return batch_header_counts_polls(header) ? AGENT_LIBLOOPSCOPE : AGENT_NODE;
    return header->agent_id;
}

/*
 * The attach handshake lets a tracer attach before a new loop's first event. The loop calls
 * waitid() on its own thread, which fails immediately, with a struct attach_request as the `infop`
 * argument. If the process is traced and the request is not acknowledged yet, eBPF sends
 * ATTACH_PENDING_SIGNAL.
 */
#define ATTACH_REQUEST_MAGIC 0x6b636f6e6b2d736cULL
#define LAST_ATTACH_REQUEST_MAGIC 0x7473616c2d2d736cULL /* the loop has timed out */
enum {
    ATTACH_PENDING_SIGNAL = 23, /* SIGURG, which is ignored by default */
};

struct attach_request {
    __u64 magic;
    __u64 request_id; /* constant across the retries of one request */
    struct loop_registration registration;
};
static_assert(sizeof(struct attach_request) == 40, "attach request layout");

/*
 * A tracer without eBPF stores the name of an abstract socket in this environment variable. Each
 * connection carries one packet: a full batch, or a thread id. The id is sent with the memfd of a
 * new loop, or alone after a dlopen(); the thread then blocks until the tracer closes the
 * connection.
 */
#define BATCH_SERVER_VARIABLE "LOOPSCOPE_INBOX"

/* The cumulative scheduler counters that a loop without eBPF writes at each WORD_SYNC. */
struct sched_stats {
    __u64 cpu_ns;
    __u64 runnable_ns;
    __u64 transport_ns;           /* spent sending packets to the tracer */
    __u64 background_runnable_ns; /* run queue delay of threads that it may wait for */
    __u64 sleep_count;
};
enum {
    SCHED_STATS_WORDS = sizeof(struct sched_stats) / sizeof(__u64),

    /*
     * A WORD_INTERPRETED_SITE with this queue is a stack frame, and has one more word: its
     * function's first line, or 0. The frames before a WORD_SYNC, innermost first, are the stack at
     * that time.
     */
    INTERPRETED_FRAME_QUEUE = QUEUE_COUNT,
    MAX_INTERPRETED_FRAMES = 48,
    MAX_INTERPRETED_STACK_BYTES = 8192,
};
