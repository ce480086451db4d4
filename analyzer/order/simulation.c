#include "simulation.h"

enum {
    DEFAULT_POOL_THREADS = 4, /* libuv's default */
};

struct run *simulation_run_program(struct order_program program, struct scenario scenario)
{
    struct simulation simulation = {program.ops, .scenario = scenario, .run = run_new(),
                                    .pool_size = DEFAULT_POOL_THREADS};
    simulation.thread = &simulation.main_thread;
    simulation.execution = program.ops->start_execution(program.data, &simulation);
    program.ops->invoke_task(simulation.execution, nullptr);
    program.ops->finish_execution(simulation.execution);
    return simulation.run;
}

uint64_t simulation_choose_alternative(struct simulation *simulation,
                                       struct choice_point choice_point)
{
    struct scenario *scenario = &simulation->scenario;
    guint index = simulation->run->choice_points->len;
    choice_point.time_ns = simulation->thread->now_ns;
    g_array_append_val(simulation->run->choice_points, choice_point);
    if (!scenario->decision_count || scenario->decisions->choice_point_index != index)
        return 0;
    scenario->decision_count--;
    return scenario->decisions++->alternative;
}

void simulation_inject_delay(struct simulation *simulation, enum choice_point_kind kind,
                             const struct source_site *site)
{
    struct simulated_thread *thread = simulation->thread;
    bool is_unbounded = kind == CHOICE_POINT_UNKNOWN_DURATION;
    if (!(is_unbounded && thread->has_unknown_delay))
        thread->now_ns += simulation_choose_alternative(
            simulation, (struct choice_point){kind, is_unbounded ? 0 : 2, site});
    thread->has_unknown_delay = is_unbounded;
}

void simulation_report_undecided(struct simulation *simulation, enum undecided_kind kind,
                                 const struct source_site *site, const char *name)
{
    if (!simulation->has_ended)
        undecided_add_reason(simulation->run->undecided_reasons,
                             (struct undecided_reason){kind, site, name});
}

void simulation_abort_run(struct simulation *simulation, enum undecided_kind kind,
                          const struct source_site *site)
{
    simulation_report_undecided(simulation, kind, site, nullptr);
    simulation->run->is_truncated |= !simulation->has_ended;
    simulation->has_ended = true;
}
