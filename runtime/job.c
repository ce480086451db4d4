#include "job.h"

#include <stdlib.h>

struct user_job {
    struct job job;
    void (*work)(void *arg);
    void *arg;
};

static void on_work(uv_work_t *uv)
{
    struct job *job = CONTAINER_OF(uv, struct job, uv);
    if (probes_enabled())
        job->start_ns = uv_hrtime();
    job->work(job);
    /* A blocked loop cannot observe the job's end, so the worker records when the wait began. */
    if (probes_enabled())
        job->end_ns = uv_hrtime();
}

static void on_work_done(uv_work_t *uv, int status)
{
    struct job *job = CONTAINER_OF(uv, struct job, uv);
    ls_loop *loop = get_loop_from_uv(uv->loop);
    loop->unfinished_job_count--;
    if (probes_enabled() && job->start_ns && job->end_ns)
        ls__emit_work(&loop->emitter, &job->task->call, job->traced_function, job->start_ns,
                      job->end_ns);
    if (loop_begin_call(loop, job->task, PHASE_POLL, job->end_ns)) {
        tasks_release(&loop->tasks, job->task);
        job->invoke_callback(job, loop);
        ls__end_call(loop);
    }
    free(job->output);
    free(job);
}

int ls__job_submit(ls_loop *loop, struct job *job, native_function traced_function,
                   struct request done)
{
    job->task = loop_create_task(loop, QUEUE_IO, done);
    if (!job->task) {
        free(job);
        return UV_ENOMEM;
    }
    job->task->call.source = SOURCE_JOB;
    job->traced_function = traced_function;
    if (probes_enabled()) {
        loop_trace_schedule(loop, job->task);
        ls__emit_job(&loop->emitter, &job->task->call, traced_function);
    }
    loop->unfinished_job_count++;
    return uv_queue_work(&loop->uv, &job->uv, on_work, on_work_done);
}

static void run_user_work(struct job *job)
{
    struct user_job *user_job = CONTAINER_OF(job, struct user_job, job);
    user_job->work(user_job->arg);
}

static void invoke_user_callback(struct job *job, ls_loop *loop)
{
    task_invoke(job->task, loop);
}

static void job_without_callback(ls_loop *loop, void *arg)
{
}

int(ls_queue_work)(ls_loop *loop, void (*work)(void *arg), ls_callback done, void *arg)
{
    if (!work)
        return UV_EINVAL;
    struct user_job *user_job = malloc(sizeof *user_job);
    if (!user_job)
        return UV_ENOMEM;
    *user_job = (struct user_job){
        {.work = run_user_work, .invoke_callback = invoke_user_callback}, work, arg};
    return ls__job_submit(loop, &user_job->job, (native_function)work,
                          REQUEST(done ? done : job_without_callback, arg));
}
