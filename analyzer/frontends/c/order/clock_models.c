/*
 * Models of sleeps and clocks. Repeated reads advance the clock, so that a busy-wait ends on time.
 * The initial clock value is a choice point, which detects a program that depends on it.
 */
#include "library.h"

#define MAX_SLEEP_NS (SECOND << 24)

enum {
    MAX_INSTANT_CLOCK_READS = 4,
    MAX_FINE_CLOCK_READS = 1000,
    FINE_STEP_NS = 50000,
    COARSE_STEP_NS = 350000,
    CLOCK_SKEW_NS = 13000,
};

static const uint64_t clock_starts_ns[] = {1800000000 * SECOND, 1800000001999654321,
                                           1912345678512345678, 2000000003251000003};

static struct value simulate_sleep(struct interpreter *interpreter, const struct invocation *call,
                                   struct value count, uint64_t unit_ns)
{
    struct simulated_thread *thread = interpreter->simulation->thread;
    if (count.kind != VALUE_INTEGER || interpreter->memory.uses_weak_updates)
        simulation_inject_delay(interpreter->simulation, CHOICE_POINT_UNKNOWN_DURATION,
                                &call->node->site);
    else
        thread->now_ns += MIN((uint64_t)count.integer, MAX_SLEEP_NS / unit_ns) * unit_ns;
    return value_from_integer(0);
}

static struct value sleep_by_count(struct interpreter *interpreter, const struct invocation *call)
{
    return simulate_sleep(interpreter, call, invocation_get_argument(call, 0),
                          call->function->model->parameter);
}

static struct value get_time_field_address(struct value time_pointer, int index)
{
    return value_add_offset(time_pointer, value_from_integer(index), sizeof(int64_t));
}

/* model->parameter is the index of the timespec. A nonzero flag before it makes it absolute. */
static struct value sleep_by_timespec(struct interpreter *interpreter,
                                      const struct invocation *call)
{
    int index = (int)call->function->model->parameter;
    struct value time_pointer = invocation_get_argument(call, index);
    struct value seconds =
        memory_load(&interpreter->memory, get_time_field_address(time_pointer, 0), sizeof(int64_t));
    struct value nanoseconds =
        memory_load(&interpreter->memory, get_time_field_address(time_pointer, 1), sizeof(int64_t));
    if (index && !value_is_zero(invocation_get_argument(call, index - 1)))
        return simulate_sleep(interpreter, call, value_make_unknown(nullptr), 1);
    if (nanoseconds.kind == VALUE_INTEGER && (uint64_t)nanoseconds.integer >= SECOND)
        return value_from_integer(-1);
    simulate_sleep(interpreter, call, seconds, SECOND);
    return simulate_sleep(interpreter, call, nanoseconds, 1);
}

static struct value read_clock(struct interpreter *interpreter, const struct invocation *call,
                               uint64_t unit_ns, uint64_t wrap_ns)
{
    struct simulated_thread *thread = interpreter->simulation->thread;
    if (interpreter->memory.uses_weak_updates)
        return value_make_unknown(call->node);
    uint64_t now_ns = clock_starts_ns[interpreter->clock_number - 1] + thread->now_ns;
    return value_from_integer((int64_t)((wrap_ns ? now_ns % wrap_ns : now_ns) / unit_ns));
}

static void advance_clock_on_read(struct interpreter *interpreter, const struct invocation *call)
{
    struct simulated_thread *thread = interpreter->simulation->thread;
    struct choice_point choice_point = {CHOICE_POINT_CLOCK, G_N_ELEMENTS(clock_starts_ns),
                                        &call->node->site};
    if (!interpreter->clock_number)
        interpreter->clock_number =
            1 + (int)simulation_choose_alternative(interpreter->simulation, choice_point);
    if (++interpreter->busy_wait.clock_read_count <= MAX_INSTANT_CLOCK_READS)
        simulation_inject_delay(interpreter->simulation, CHOICE_POINT_JITTER, &call->node->site);
    else /* each clock has its own step, to detect a dependence on the iteration count */
        thread->now_ns +=
            (interpreter->busy_wait.clock_read_count < MAX_FINE_CLOCK_READS ? FINE_STEP_NS
                                                                            : COARSE_STEP_NS) +
            interpreter->clock_number * CLOCK_SKEW_NS;
}

static struct value read_time_as_integer(struct interpreter *interpreter,
                                         const struct invocation *call)
{
    advance_clock_on_read(interpreter, call);
    struct value now = read_clock(interpreter, call, call->function->model->parameter, 0);
    if (call->argument_count)
        memory_store(&interpreter->memory, call->arguments[0], sizeof(int64_t), now);
    return now;
}

/* Fills a struct timespec, which is the second argument, or a struct timeval, the first. */
static struct value read_time_as_struct(struct interpreter *interpreter,
                                        const struct invocation *call)
{
    uint64_t unit_ns = call->function->model->parameter;
    struct value time_pointer = invocation_get_argument(call, unit_ns == 1);
    advance_clock_on_read(interpreter, call);
    memory_store(&interpreter->memory, get_time_field_address(time_pointer, 0), sizeof(int64_t),
                 read_clock(interpreter, call, SECOND, 0));
    memory_store(&interpreter->memory, get_time_field_address(time_pointer, 1), sizeof(int64_t),
                 read_clock(interpreter, call, unit_ns, SECOND));
    return value_from_integer(0);
}

const struct function_model clock_models[] = {
    {"sleep", sleep_by_count, .parameter = SECOND},
    {"uv_sleep", sleep_by_count, .parameter = MS},
    {"usleep g_usleep", sleep_by_count, .parameter = US},
    {"nanosleep thrd_sleep", sleep_by_timespec, .parameter = 0},
    {"clock_nanosleep", sleep_by_timespec, .parameter = 2},
    {"uv_hrtime", read_time_as_integer, .parameter = 1},
    {"clock g_get_monotonic_time", read_time_as_integer, .parameter = US},
    {"time", read_time_as_integer, .parameter = SECOND},
    {"clock_gettime", read_time_as_struct, .parameter = 1},
    {"gettimeofday", read_time_as_struct, .parameter = US},
    {nullptr},
};
