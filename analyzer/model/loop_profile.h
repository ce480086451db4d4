/* What the analyzer and the reports know of one kind of loop. Each target defines one profile. */
#pragma once

#include "findings.h"

/* What a frame that is not user code implies about its stack. */
enum frame_role {
    FRAME_ROLE_NONE,            /* terminates an array of patterns */
    FRAME_ROLE_PROCESS_ENTRY,   /* calls main(), so the stack is complete */
    FRAME_ROLE_LOOP_API,        /* a function that user code may call */
    FRAME_ROLE_LOOP_ENTRY,      /* a function of that API that runs the loop */
    FRAME_ROLE_LOOP_ITERATION,  /* is on the stack only while the loop runs */
    FRAME_ROLE_PHASE,           /* runs the pattern's `phase` */
    FRAME_ROLE_MICROTASK_DRAIN, /* runs ticks or microtasks */
    FRAME_ROLE_MODULE_LOADER,   /* runs the program's startup, in several calls */
    FRAME_ROLE_TRAMPOLINE,      /* lies between a caller and its callee */
    FRAME_ROLE_YOUNG_GC,
    FRAME_ROLE_FULL_GC,
    FRAME_ROLE_CHILD_WAIT,      /* waits for a child process */
    FRAME_ROLE_BACKGROUND_WAIT, /* waits for threads that need only a CPU */
    FRAME_ROLE_LOCK_WRAPPER,    /* takes a lock for its caller */
    FRAME_ROLE_RUNTIME_CODE,    /* a lock that it takes is held by a background thread, */
    FRAME_ROLE_USER_WAIT,       /* unless this frame shows that user code requested the wait */
};

/* The strings are globs in which only `*` is special. NULL matches anything. */
struct frame_pattern {
    enum frame_role role;
    const char *function;
    enum phase phase;
    const char *file;
    const char *caller; /* another function that must be on the stack */
};

/* How the phase of a stall is determined. */
enum phase_source {
    PHASE_SOURCE_NONE,   /* the loop has no phases, unless it runs another loop that has */
    PHASE_SOURCE_STACK,  /* the start of some phases is recorded, but not their end */
    PHASE_SOURCE_CALLS,  /* the phase of each call is recorded */
    PHASE_SOURCE_EVENTS, /* each change of phase is recorded, also between calls */
};

enum ordering_model {
    ORDERING_UNKNOWN, /* `explain` gives no rule for an order */
    ORDERING_PHASED,  /* the rules of order_rules.h */
};

struct loop_profile {
    const char *name;         /* the `kind` of a struct trace_loop */
    const char *display_name; /* in messages */
    const struct frame_pattern *patterns;
    enum phase_source phase_source;
    enum ordering_model ordering;

    /* Each of these may be NULL. */
    const char *gc_name;                    /* the engine that collects garbage on the loop */
    const char *package_directory;          /* a short path to a package begins here */
    const char *builtin_prefix;             /* a path with this prefix is never shortened */
    const char *advice[FINDING_KIND_COUNT]; /* replaces the default advice */
    const char *child_process_advice;       /* for a wait for a child, if `advice` has none */
    const char *omitted_microtasks_note;    /* for a loop that does not record them all */
};

/*
 * Defined by the registry, and NULL-terminated. The patterns of every profile apply to every stack,
 * because one loop may be built on another or embed it. The first matching pattern wins, so a
 * profile precedes the one that it is built on.
 */
extern const struct loop_profile *const loop_profiles[];

/* If no profile has `name`, returns one with unknown ordering and the default advice. */
const struct loop_profile *find_loop_profile(const char *name);

/* Returns the note for a loop that has microtasks without records, or NULL. */
const char *find_omitted_microtasks_note(const struct trace_loop *loop);

/* Returns the suffix of `path` that names a package's file or a built-in module, or NULL. */
const char *find_library_path(const char *path);
