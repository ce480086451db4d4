/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The messages that the eBPF programs submit, and the map values that the tracer shares. */
#pragma once

#include "common/abi/batch.h"

enum {
    MAX_TRACED_PROCESSES = 32768,
};

/* The state of a traced process. A child inherits its parent's. */
enum traced_process_state {
    TRACED_PROCESS_SCANNED,
    TRACED_PROCESS_UNSCANNED, /* it started before the attach, and may have any kind of loop */
};

/* The messages in the ring buffer. All ids are in the tracer's PID namespace. */
enum message_kind : __u32 {
    MESSAGE_BATCH,
    MESSAGE_ATTACH_REQUEST,
    MESSAGE_EXEC,
    MESSAGE_THREAD_EXIT,
    MESSAGE_PROCESS_EXIT,
    MESSAGE_NEW_CODE, /* the process may have mapped new code */
    MESSAGE_SAMPLE,
    MESSAGE_OFF_CPU,
    MESSAGE_SLEEP, /* an off-CPU interval, with its wait target and stack */
    MESSAGE_ARRIVAL,
    /* The remaining kinds concern loops that do not report their own polls. */
    MESSAGE_UNCLASSIFIED_PROCESS, /* one is running, and the sys_exit hook is detached */
    MESSAGE_NEW_LOOP,
    MESSAGE_POLL,
    MESSAGE_POLLS_DROPPED, /* from this time on, until the next MESSAGE_POLL */
    MESSAGE_READ,
    MESSAGE_UPROBE,
    MESSAGE_UPROBE_WITH_STACK,
    MESSAGE_LOOP_END,      /* its epoll instance has been closed */
    MESSAGE_WAKE_UP,       /* the ring passed its wakeup threshold; `pid` is 0 */
    MESSAGE_NEW_FUNCTIONS, /* a sleep has begun in interpreted frames that are not symbolized yet */
};

struct message {
    enum message_kind kind;
    __u32 pid;
    __u32 tid;
    union {
        __u32 request_id; /* of MESSAGE_ATTACH_REQUEST */
        __u32 parent_pid; /* of MESSAGE_PROCESS_EXIT; 0 if the parent is not traced */
        __s32 poll_fd;    /* of a message from a loop thread: its epoll descriptor */
    };
    __u64 time_ns;
};
static_assert(sizeof(struct message) == 24, "message layout");

struct batch_message {
    struct message message;
    struct batch batch;
};

enum {
    STACK_PAGE_BYTES = 4096,
    STACK_PAGES = 17, /* 64 KB above any stack pointer */
    STACK_REGISTERS = 34,
};

/* The tracer unwinds this, and keeps only the return addresses. */
struct stack_copy {
    __u64 registers[STACK_REGISTERS]; /* the kernel's user registers, as ptrace lays them out */
    __u64 address;                    /* of bytes[0] */
    __u64 size;
    __u64 is_current; /* the thread is still asleep there */
    __u8 bytes[STACK_PAGES * STACK_PAGE_BYTES];
};

/* What the eBPF hook of a language needs for one process. That language defines `data`. */
struct language_config {
    __u32 language_id; /* a case of bpf/dispatch/; 0 if the process needs no hook */
    __u32 data[15];
};

enum {
    SAMPLE_PERIOD_NS = 2003000, /* not a whole millisecond, to avoid aliasing with timers */
};

struct sample_message {
    struct message message;
    struct stack_copy stack;
};

enum switch_out_kind : __u8 {
    SWITCH_OUT_POLLING,
    SWITCH_OUT_ASLEEP,
    SWITCH_OUT_PREEMPTED,
    SWITCH_OUT_STOPPED, /* by a signal, a debugger or a frozen cgroup */
};

/* An off-CPU interval. From `woken_ns` to message.time_ns, the thread was runnable. */
struct off_cpu_message {
    struct message message;
    __u64 switched_out_ns; /* 0 while it is on a CPU */
    __u64 woken_ns;        /* 0 until it is woken */
    enum switch_out_kind kind;
    __u8 was_throttled;
    __u8 waker_was_exiting;
    __u8 unused;
    __s32 syscall; /* -1 outside any, as in a page fault */
    __s64 first_argument;
    __u32 waker_tid; /* 0 unless a traced thread woke it */
    __s32 waker_syscall;
    char waker_name[16];
};
static_assert(sizeof(struct off_cpu_message) == 80, "off-CPU layout");

/* The argument that identifies the file or socket on which a system call blocks. */
enum wait_target_kind {
    WAIT_TARGET_NONE,
    WAIT_TARGET_DESCRIPTOR,
    WAIT_TARGET_INPUT, /* a descriptor that it reads from */
    WAIT_TARGET_LISTENER,
    WAIT_TARGET_EPOLL,
    WAIT_TARGET_POLL_ARRAY,
    WAIT_TARGET_FIRST_PATH,
    WAIT_TARGET_SECOND_PATH,
};

enum {
    SYSCALL_LIMIT = 512,
    MAX_PATH_COMPONENTS_BYTES = 512,
    MAX_PATH_COMPONENT_BYTES = 256,
};

struct wait_target {
    __s32 fd;   /* -1 if there is none */
    __u16 mode; /* of its file; 0 if the call took a path */
    __u16 family;
    __u16 local_port;
    __u16 peer_port; /* in network order */
    __u32 path_components_size;
    __u8 peer[16];
    char path_components[MAX_PATH_COMPONENTS_BYTES +
                         MAX_PATH_COMPONENT_BYTES]; /* NUL-separated, leaf first */
};

/* Submitted without the unused part of stack.bytes. */
struct sleep_message {
    struct off_cpu_message off_cpu;
    struct wait_target target;
    struct stack_copy stack;
};

/* Data, a connection or the outcome of a connect has reached a socket that a loop polls. */
struct arrival_message {
    struct message message;
    __u32 fd;
    __u32 backlog;  /* of a listener, with this connection; otherwise 1 */
    __u32 consumed; /* TCP sequence numbers: what the program has read, */
    __u32 received; /* and what has been received; equal for other sockets */
    __u16 port;     /* the server's end; 0 if it is not an Internet socket */
    __u8 is_listener;
    __u8 is_outgoing;
    __u32 unused;
};
static_assert(sizeof(struct arrival_message) == 48, "arrival layout");

/* A poll returned at the message's time. */
struct poll_message {
    struct message message;
    __u64 sleep_start_ns; /* when it began to sleep; 0 if it did not */
};

/* A loop has read from a socket, or accepts from one. */
struct read_message {
    struct message message;
    __u32 fd;
    __u32 consumed;      /* as in arrival_message, before this read */
    __u32 accepted_port; /* the server's port on an accepted TCP socket's first read, or 0 */
    __u32 unused;
};

/* A uprobe's attach cookie. All kinds but UPROBE_BATCH are at function entries. */
enum uprobe_kind {
    UPROBE_BATCH,
    UPROBE_POLL, /* these two are in libc */
    UPROBE_ACCEPT,
    UPROBE_TIMERS, /* value: the millisecond at which they were due */
    UPROBE_CHECK,
    UPROBE_TIMER,       /* just before each timer callback; value: as above */
    UPROBE_SUBMIT_WORK, /* value, here and below: the address of the job */
    UPROBE_QUEUE_WORK,
    UPROBE_BEGIN_WORK,
    UPROBE_BEGIN_FILE_WORK,
    UPROBE_BEGIN_LOOKUP,
    UPROBE_WAKE_LOOP, /* value: the address of the handle that is signalled */
    UPROBE_END_WORK,  /* a UPROBE_WAKE_LOOP for the job that this thread has finished */
};

static inline bool uprobe_reports_phase(enum uprobe_kind kind)
{
    return kind == UPROBE_TIMERS || kind == UPROBE_CHECK;
}

static inline bool uprobe_submits_job(enum uprobe_kind kind)
{
    return kind == UPROBE_SUBMIT_WORK || kind == UPROBE_QUEUE_WORK;
}

static inline bool uprobe_starts_job(enum uprobe_kind kind)
{
    return kind == UPROBE_BEGIN_WORK || kind == UPROBE_BEGIN_FILE_WORK ||
           kind == UPROBE_BEGIN_LOOKUP;
}

static inline bool uprobe_wakes_loop(enum uprobe_kind kind)
{
    return kind == UPROBE_WAKE_LOOP || kind == UPROBE_END_WORK;
}

struct uprobe_event {
    struct message message;
    __u64 kind;
    __u64 value;
    __u64 callback; /* `callback` and `caller` are set for UPROBE_TIMER only */
    __u64 caller;
};

struct uprobe_event_with_stack {
    struct uprobe_event event;
    struct stack_copy stack;
};

/* The eBPF state of a loop thread. The tracer reads it to find off-CPU intervals in progress. */
struct loop_thread {
    struct off_cpu_message off_cpu;
    struct loop_registration registration;
    __u64 epoll_address;      /* the kernel's address of its epoll instance */
    __u64 poll_stack_pointer; /* at the last poll */
    __u64 poll_count;
    __u64 busy_since_ns;
    __u64 last_on_cpu_ns; /* by a sample or a context switch; 0 if none yet */
    __u64 last_stack_ns;
    __u64 next_job_stack_ns; /* rate limit: each job stack advances it */
    __u64 code_pages;        /* these three as of the last MESSAGE_NEW_CODE */
    __u64 page_faults;
    __u64 new_code_ns;
    __u64 unreported_drop_ns; /* of the first dropped poll; 0 once it is reported */
    __u32 is_dropping_polls;
    __u32 is_probed;       /* its polls and accepts hit the uprobes in libc */
    __u32 sleep_buffer_id; /* its index in `sleep_buffers` plus 1; 0 if it has none */
    __u32 has_reported;    /* has submitted a sample or sleep since its last poll */
};
