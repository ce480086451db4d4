/*
 * Runs a program on the runtime, with the same steps as program.js in Node.
 *
 * Both remove races by waiting. A callback does not return until its timers are overdue and its
 * jobs have ended, and one outside the timers phase also waits out the 1 ms for which libuv's timer
 * may have been set. One race remains: of two timers that one callback sets, the shorter expires
 * first only if the thread was not preempted for a whole unit between them.
 */
#include "program.h"

#include <glib.h>
#include <loopscope/loop.h>
#include <stdatomic.h>
#include <stdio.h>
#include <uv.h>

enum {
    MAX_SHORT_DELAY_UNITS = 3,
    TIMER_MARGIN_MS = 2,
};

struct run {
    int unit_ms;
    ls_id ids[PROGRAM_MAX_NAMES];
    GString *order;
    GPtrArray *calls;
};

struct call {
    struct run *run;
    const json_t *step;
    ls_id id;
    int run_count;
    atomic_bool has_worked;
};

static void on_call(ls_loop *loop, void *arg);

static int get_integer_field(const json_t *step, const char *key)
{
    return (int)json_integer_value(json_object_get(step, key));
}

static bool has_action(const json_t *step, const char *action)
{
    return g_str_equal(json_string_value(json_object_get(step, "do")), action);
}

/* The extra millisecond breaks ties between deadlines the way that any delay would. */
static void sleep_units(const struct run *run, int units)
{
    uv_sleep(units * run->unit_ms + 1);
}

static void mark_work_done(void *call)
{
    ((struct call *)call)->has_worked = true;
}

static void finish_job(ls_loop *loop, struct call *call)
{
    ls_queue_work(loop, mark_work_done, on_call, call);
    while (!call->has_worked)
        g_usleep(100);
    sleep_units(call->run, 1);
}

static void schedule_step(ls_loop *loop, struct run *run, const json_t *step)
{
    struct call *call = g_new0(struct call, 1);
    int delay_ms = get_integer_field(step, "units") * run->unit_ms;
    call->run = run;
    call->step = step;
    g_ptr_array_add(run->calls, call);
    if (has_action(step, "timeout"))
        call->id = ls_set_timeout(loop, on_call, call, delay_ms);
    else if (has_action(step, "interval"))
        call->id = ls_set_interval(loop, on_call, call, delay_ms);
    else if (has_action(step, "immediate"))
        call->id = ls_set_immediate(loop, on_call, call);
    else if (has_action(step, "tick"))
        ls_next_tick(loop, on_call, call);
    else if (has_action(step, "microtask"))
        ls_queue_microtask(loop, on_call, call);
    else
        finish_job(loop, call);
    run->ids[get_integer_field(step, "name")] = call->id;
}

static void execute_step(ls_loop *loop, struct run *run, const json_t *step)
{
    if (has_action(step, "sleep"))
        sleep_units(run, get_integer_field(step, "units"));
    else if (has_action(step, "clear"))
        ls_clear(loop, run->ids[get_integer_field(step, "name")]);
    else if (has_action(step, "unref"))
        ls_unref(loop, run->ids[get_integer_field(step, "name")]);
    else
        schedule_step(loop, run, step);
}

static int get_ms_until_overdue(const struct run *run, const json_t *step)
{
    int units = get_integer_field(step, "units");
    bool is_timer = has_action(step, "timeout") || has_action(step, "interval");
    return is_timer && units <= MAX_SHORT_DELAY_UNITS ? units * run->unit_ms + TIMER_MARGIN_MS : 0;
}

static void run_body(ls_loop *loop, struct run *run, const json_t *steps, int wait_ms)
{
    for (size_t i = 0; i < json_array_size(steps); i++) {
        execute_step(loop, run, json_array_get(steps, i));
        wait_ms = MAX(wait_ms, get_ms_until_overdue(run, json_array_get(steps, i)));
    }
    uv_sleep(wait_ms);
}

static void on_call(ls_loop *loop, void *arg)
{
    struct call *call = arg;
    const json_t *step = call->step;
    int wait_ms = has_action(step, "immediate") || has_action(step, "job") ? TIMER_MARGIN_MS : 0;
    g_string_append_printf(call->run->order, "%d ", get_integer_field(step, "name"));
    if (has_action(step, "interval") && ++call->run_count == PROGRAM_INTERVAL_RUNS)
        ls_clear(loop, call->id);
    else if (has_action(step, "interval"))
        wait_ms = get_ms_until_overdue(call->run, step);
    run_body(loop, call->run, json_object_get(step, "body"), wait_ms);
}

static void run_main_script(ls_loop *loop, void *arg)
{
    const struct call *call = arg;
    run_body(loop, call->run, call->step, 0);
}

char *program_run(const json_t *program, int unit_ms)
{
    struct run run = {
        .unit_ms = unit_ms,
        .order = g_string_new(""),
        .calls = g_ptr_array_new_with_free_func(g_free),
    };
    if (ls_main(run_main_script, &(struct call){.run = &run, .step = program}) != 0)
        g_string_append(run.order, "(the loop failed)");
    g_ptr_array_unref(run.calls);
    return g_string_free(run.order, FALSE);
}

char *program_run_in_node(const json_t *program, int unit_ms)
{
    g_autofree char *text = json_dumps(program, JSON_COMPACT);
    g_autofree char *interpreter = g_shell_quote(SOURCE_DIR "/tests/runtime/program.js");
    g_autofree char *command = g_strdup_printf("exec node %s %d '%s'", interpreter, unit_ms, text);
    GString *order = g_string_new("");
    /* NOLINTNEXTLINE(bugprone-command-processor): `command` contains no external input */
    FILE *node = popen(command, "re");
    for (int c; node && (c = getc(node)) != EOF;)
        g_string_append_c(order, (char)c);
    if (!node || pclose(node) != 0)
        g_string_append(order, "(node failed)");
    return g_string_free(order, FALSE);
}
