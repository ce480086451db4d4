#include "profile.h"

#include "targets/libuv/profile.h"

static const struct frame_pattern patterns[] = {
    {FRAME_ROLE_PHASE, "node::Environment::RunTimers*", PHASE_TIMERS},
    {FRAME_ROLE_PHASE, "node::Environment::CheckImmediate*", PHASE_CHECK},
    {FRAME_ROLE_MICROTASK_DRAIN, "processTicksAndRejections*"},
    {FRAME_ROLE_MICROTASK_DRAIN, "Builtins_RunMicrotasks*"},
    {FRAME_ROLE_MICROTASK_DRAIN, "v8::internal::MicrotaskQueue::*"},
    {FRAME_ROLE_MODULE_LOADER, .file = "node:internal/modules/esm/*"},

    {FRAME_ROLE_TRAMPOLINE, "Builtins_CEntry*"},
    {FRAME_ROLE_TRAMPOLINE, "Builtins_Call*"},
    {FRAME_ROLE_TRAMPOLINE, "Builtins_Construct*"},
    {FRAME_ROLE_TRAMPOLINE, "Builtins_JSConstruct*"},
    {FRAME_ROLE_TRAMPOLINE, "Builtins_JSBuiltins*"},
    {FRAME_ROLE_TRAMPOLINE, "Builtins_Interpreter*"},
    {FRAME_ROLE_TRAMPOLINE, "Builtins_Baseline*"},
    {FRAME_ROLE_TRAMPOLINE, "Builtins_Adaptor*"},
    {FRAME_ROLE_TRAMPOLINE, "Builtins_Compile*"},
    {FRAME_ROLE_TRAMPOLINE, "Builtins_*Handler"},
    {FRAME_ROLE_TRAMPOLINE, "(generated*"},

    {FRAME_ROLE_FULL_GC, "v8::internal::Heap::MarkCompact*"},
    {FRAME_ROLE_FULL_GC, "v8::internal::MarkCompactCollector::*"},
    {FRAME_ROLE_FULL_GC, "v8::internal::IncrementalMarking::*"},
    {FRAME_ROLE_YOUNG_GC, "v8::internal::Heap::CollectGarbage*"},
    {FRAME_ROLE_YOUNG_GC, "v8::internal::Heap::PerformGarbageCollection*"},
    {FRAME_ROLE_YOUNG_GC, "v8::internal::ScavengerCollector::*"},

    {FRAME_ROLE_CHILD_WAIT, "node::SyncProcessRunner::*"},
    {FRAME_ROLE_RUNTIME_CODE, "*::*"},                         /* the C++ of Node and V8 */
    {FRAME_ROLE_USER_WAIT, "v8::internal::FutexEmulation::*"}, /* Atomics.wait() */
    {},
};

const struct loop_profile node_profile = {
    .name = "node",
    .display_name = "Node",
    .patterns = patterns,
    .phase_source = PHASE_SOURCE_EVENTS,
    .ordering = ORDERING_PHASED,
    .gc_name = "V8",
    .package_directory = "node_modules/",
    .builtin_prefix = "node:",
    .omitted_microtasks_note =
        "Promise reactions (then, await) were not recorded, so any that ran are missing, or count "
        "as part of the call before them. Launch the program with --promises to record them.",
    .advice[FINDING_BLOCKING_CPU] =
        "bound this work, move it to a worker thread, or split it across immediates.",
    .advice[FINDING_BLOCKING_SYSCALL] = "use the asynchronous form of this call.",
    .advice[FINDING_LOCK_WAIT] =
        "wait for a message or Atomics.waitAsync() instead, or do this in a worker thread.",
    .advice[FINDING_POOL_SATURATION] = LIBUV_POOL_ADVICE,
};
