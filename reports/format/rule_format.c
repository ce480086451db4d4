#include "rule_format.h"

static const char no_rule[] = "none";
static const char parent_rule[] = "parent";
static const char priority_rule[] = "queue priority";
static const char drain_rule[] = "microtask drain";
static const char fifo_rule[] = "FIFO";
static const char lifo_rule[] = "closing order";
static const char deadline_rule[] = "deadline";
static const char timer_list_rule[] = "timer list";
static const char phase_rule[] = "phase";
static const char readiness_rule[] = "readiness";
static const char script_rule[] = "main script";

#define DRAIN_CLAUSE "microtasks have begun, the loop runs them all before it looks at ticks again"
#define MODULE_CLAUSE "The ES module is evaluated inside a microtask"
#define LIFO_CLAUSE "Sockets that are closed together call back in reverse"

static const struct rule_description order_rules[RULE_COUNT] = {
    [RULE_PARENT] = {parent_rule,
                     "$A scheduled $B, and nothing else runs until a callback returns."},
    [RULE_LATER_PARENT] =
        {parent_rule,
         "$B had not been scheduled when $A ran. It descends from $P, which ran after $A."},
    [RULE_UNRECORDED_PARENT] =
        {parent_rule,
         "$B was not waiting when $A started. Code that has no record scheduled it later."},
    [RULE_ROOT] = {priority_rule, "$B is a $b, so it ran straight after $P, with the other ticks "
                                  "and microtasks, before the loop went on."},
    [RULE_PRIORITY] =
        {priority_rule,
         "After each callback the loop empties the tick and microtask queues, and only "
         "then runs anything else. So $a $A came before $b $B."},
    [RULE_DRAIN] = {drain_rule, "Once " DRAIN_CLAUSE ". So microtask $A came before tick $B."},
    [RULE_MODULE] =
        {drain_rule, MODULE_CLAUSE
         ", so the microtask queue drains before the first "
         "tick runs, and microtask $A came before tick $B. In CommonJS the order is the reverse."},
    [RULE_FIFO] = {fifo_rule,
                   "Each $a runs in the order that it was queued, and $A was queued before $B."},
    [RULE_LIFO] = {lifo_rule, LIFO_CLAUSE ", and that of $A was closed after that of $B."},
    [RULE_DEADLINE] = {deadline_rule, "$A was due $r, and $B $s."},
    [RULE_TIMER_LIST] = {timer_list_rule,
                         "Timers of one duration share a list, and the list that expires first "
                         "runs all its due timers. Both were overdue, so $A (due $r) ran with an "
                         "older timer of its duration, ahead of $B (due $s)."},
    [RULE_PHASE] = {phase_rule,
                    "The loop visits its phases in turn (timers, pending, poll, check, close), "
                    "whichever callback was scheduled first. When it reached the $p phase, at $t, "
                    "$A was ready. $B had to wait for the $q phase, where each $b runs."},
    [RULE_READINESS] = {readiness_rule,
                        "The loop runs what it finds ready. $A was ready $r, and $B $s."},
    [RULE_OTHER_LOOP] = {no_rule,
                         "$A and $B ran on different loops, which do not wait for each other."},
};

static const struct rule_description dispatch_reasons[DISPATCH_COUNT] = {
    [DISPATCH_NONE] = {no_rule, "It was still waiting when the recording ended."},
    [DISPATCH_SCRIPT] = {script_rule,
                         "The main script runs first, and to its end. The loop runs one callback "
                         "at a time, so whatever becomes ready must wait."},
    [DISPATCH_MODULE] = {script_rule, MODULE_CLAUSE
                         ", once Node has loaded it. It runs to its end, or to its first await."},
    [DISPATCH_TICK_AFTER_DRAIN] =
        {priority_rule, "The microtask queue is empty now, so the loop "
                        "runs the ticks that have waited for that, before anything else."},
    [DISPATCH_TICK_WITH_OMISSIONS] =
        {priority_rule,
         "The loop empties the tick queue before it goes on to a timer, I/O or an immediate."},
    [DISPATCH_TICK] = {priority_rule, "Whenever a callback returns, the loop empties the tick "
                                      "queue before it looks at anything else."},
    [DISPATCH_NEXT_TICK] = {fifo_rule, "Ticks run in the order that they were queued until none is "
                                       "left, even those that other ticks have just added."},
    [DISPATCH_MICROTASK] =
        {priority_rule,
         "No tick is waiting, so microtasks come next, ahead of timers, I/O and immediates."},
    [DISPATCH_MODULE_MICROTASK] = {drain_rule,
                                   MODULE_CLAUSE ", so the microtasks that it queues run before "
                                                 "its ticks. In CommonJS the ticks come first."},
    [DISPATCH_NEXT_MICROTASK] = {fifo_rule, "Microtasks run in the order that they were queued "
                                            "until none is left, even those just added."},
    [DISPATCH_DRAIN] = {drain_rule, "A tick is waiting, but once " DRAIN_CLAUSE "."},
    [DISPATCH_TIMERS_PHASE] = {phase_rule,
                               "The loop goes round its phases in a fixed order. It now reaches "
                               "timers, where it runs those that are due, the earliest first."},
    [DISPATCH_NEXT_TIMER] =
        {deadline_rule,
         "The timers phase goes on while a timer is due, and this is the earliest of those left."},
    [DISPATCH_TIMER_LIST] =
        {timer_list_rule,
         "Another timer was due earlier, but timers of one duration share a list, and the loop "
         "runs all that are due in one list before it turns to the next."},
    [DISPATCH_PENDING_PHASE] = {phase_rule,
                                "The loop reaches the pending phase, where it runs I/O callbacks "
                                "that were deferred from the previous iteration."},
    [DISPATCH_POLL_PHASE] = {phase_rule,
                             "The loop reaches the poll phase, where it asks the kernel what I/O "
                             "is ready, and sleeps if there is nothing to do."},
    [DISPATCH_JOB] =
        {phase_rule,
         "A pool thread has done the work, but the callback must run on the loop. Finished jobs "
         "are collected in the poll phase, which follows timers and comes before check."},
    [DISPATCH_NEXT_IO] =
        {readiness_rule,
         "The poll phase runs all that the kernel reported as ready, in the kernel's order."},
    [DISPATCH_CHECK_PHASE] = {phase_rule,
                              "The loop reaches the check phase, straight after poll. Immediates "
                              "run only here, however early they were queued."},
    [DISPATCH_NEXT_IMMEDIATE] = {fifo_rule,
                                 "Immediates run in the order that they were queued. One queued "
                                 "during this phase waits for the next iteration."},
    [DISPATCH_CLOSE_PHASE] = {phase_rule, "The loop reaches the close phase, the last of its "
                                          "iteration, where closed sockets call back."},
    [DISPATCH_NEXT_CLOSE] = {lifo_rule, LIFO_CLAUSE "."},
};

struct rule_description get_rule_description(enum order_rule rule)
{
    return order_rules[rule];
}

struct rule_description get_dispatch_description(enum dispatch_reason reason)
{
    return dispatch_reasons[reason];
}
