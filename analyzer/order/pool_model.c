#include "pool_model.h"

#include "tasks.h"

enum {
    POOL_LATENCY_NS = 100000, /* round trip to a pool thread */
};

static int find_first_free_thread(const struct loop_model *loop)
{
    int first = 0;
    for (int i = 1; i < loop->simulation->pool_size; i++)
        first = loop->pool_free_ns[i] < loop->pool_free_ns[first] ? i : first;
    return first;
}

void loop_model_begin_job(struct loop_model *loop, struct task *job,
                          enum choice_point_kind delay_kind)
{
    struct simulation *simulation = loop->simulation;
    loop->current_pool_thread = find_first_free_thread(loop);
    uint64_t start_ns =
        MAX(loop->pool_free_ns[loop->current_pool_thread], *loop_model_get_clock(loop));
    job->thread = (struct simulated_thread){start_ns, .is_job = true};
    simulation->main_thread.has_unknown_delay = false;
    simulation->thread = &job->thread;
    simulation_inject_delay(simulation, delay_kind, job->call.site);
}

static void insert_by_ready_time(struct link *jobs, struct task *job)
{
    struct link *successor = jobs;
    while (successor->previous != jobs &&
           task_from_link(successor->previous)->ready_ns > job->ready_ns)
        successor = successor->previous;
    list_append(successor, &job->link);
}

void loop_model_end_job(struct loop_model *loop, struct task *job)
{
    loop->simulation->thread = &loop->simulation->main_thread;
    loop->pool_free_ns[loop->current_pool_thread] = job->thread.now_ns;
    task_set_ready_time(loop, job, job->thread.now_ns + POOL_LATENCY_NS);
    insert_by_ready_time(&loop->queues[QUEUE_IO], job);
    task_set_referenced(loop, job, true);
}

static void join_tasks(struct link *tasks)
{
    for (struct link *link = tasks->next; link != tasks; link = link->next)
        task_from_link(link)->thread.is_joined = true;
}

void pool_model_join_jobs(struct loop_model *loop)
{
    join_tasks(&loop->queues[QUEUE_IO]);
    join_tasks(&loop->batch);
}
