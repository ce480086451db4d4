/* The thread pool. */
#include "harness.h"

#include <stdlib.h>

SUITE(jobs);

enum {
    JOB_COUNT = 500,
};

static pthread_t loop_thread;
static struct result {
    pthread_t thread;
    int work_count;
    int callback_count;
} results[JOB_COUNT];

static void record_work(void *arg)
{
    struct result *result = arg;
    result->thread = pthread_self();
    result->work_count++;
}

static void record_completion(ls_loop *loop, void *arg)
{
    struct result *result = arg;
    if (result->work_count == 1 && pthread_equal(pthread_self(), loop_thread))
        result->callback_count++;
}

static void queue_many_jobs(ls_loop *loop, void *arg)
{
    loop_thread = pthread_self();
    for (int i = 0; i < JOB_COUNT; i++)
        ls_queue_work(loop, record_work, record_completion, &results[i]);
}

Test(jobs, work_runs_on_the_pool_and_its_callback_on_the_loop_thread)
{
    run_script(queue_many_jobs);
    for (int i = 0; i < JOB_COUNT; i++)
        cr_assert(results[i].callback_count == 1 && !pthread_equal(results[i].thread, loop_thread));
}

static uv_sem_t job_semaphore;

static void wait_for_timer(void *arg)
{
    uv_sem_wait(&job_semaphore);
}

static void release_job(ls_loop *loop, void *arg)
{
    log_call("timeout");
    uv_sem_post(&job_semaphore);
}

/* The timer is unreferenced, so it runs only if the job keeps the loop alive. */
static void queue_without_callback(ls_loop *loop, void *arg)
{
    assert_ok(uv_sem_init(&job_semaphore, 0));
    assert_ok(ls_queue_work(loop, wait_for_timer, nullptr, nullptr));
    ls_unref(loop, ls_set_timeout(loop, release_job, nullptr, 1));
}

Test(jobs, a_job_without_a_callback_keeps_the_loop_alive)
{
    run_and_expect_log(queue_without_callback, "timeout");
}

static void queue_job_and_timer(ls_loop *loop, void *arg)
{
    assert_ok(uv_sem_init(&job_semaphore, 0));
    ls_queue_work(loop, wait_for_timer, log_call_callback, "done");
    ls_set_timeout(loop, release_job, nullptr, 5);
}

Test(jobs, the_loop_runs_while_a_job_blocks)
{
    run_and_expect_log(queue_job_and_timer, "timeout done");
}

static void complete_with_tick(ls_loop *loop, void *arg)
{
    log_call("done");
    ls_next_tick(loop, log_call_callback, "tick");
}

static void post_semaphore(void *semaphore)
{
    uv_sem_post(semaphore);
}

/* On a pool of one thread, the third job starts only after the first two have ended. */
static void queue_two_jobs(ls_loop *loop, void *arg)
{
    assert_ok(uv_sem_init(&job_semaphore, 0));
    ls_queue_work(loop, do_nothing, complete_with_tick, nullptr);
    ls_queue_work(loop, do_nothing, complete_with_tick, nullptr);
    ls_queue_work(loop, post_semaphore, nullptr, &job_semaphore);
    uv_sem_wait(&job_semaphore);
}

Test(jobs, ticks_run_between_jobs_that_ended_together)
{
    assert_ok(setenv("UV_THREADPOOL_SIZE", "1", true));
    run_and_expect_log(queue_two_jobs, "done tick done tick");
}
