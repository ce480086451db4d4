/* Process-level behavior: ls_main(), threads, fork(), and the absence of output. */
#include "sockets.h"

#include <loopscope/file.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

SUITE(process);

static void pass_null_callbacks(ls_loop *loop, void *arg)
{
    assert_status(ls_next_tick(loop, nullptr, nullptr), UV_EINVAL);
    assert_status(ls_queue_microtask(loop, nullptr, nullptr), UV_EINVAL);
    assert_status(ls_queue_work(loop, nullptr, fail_if_called, nullptr), UV_EINVAL);
    errno = 0;
    cr_assert(ls_set_timeout(loop, nullptr, nullptr, 1) == 0 && errno == EINVAL);
    errno = 0;
    cr_assert(ls_set_interval(loop, nullptr, nullptr, 1) == 0 && errno == EINVAL);
    errno = 0;
    cr_assert(ls_set_immediate(loop, nullptr, nullptr) == 0 && errno == EINVAL);
}

Test(process, null_callbacks_are_rejected)
{
    assert_status(ls_main(nullptr, nullptr), UV_EINVAL);
    run_and_expect_log(pass_null_callbacks, "");
}

static void try_nested_loop(ls_loop *loop, void *arg)
{
    assert_status(ls_main(fail_if_called, nullptr), UV_EBUSY);
    ls_set_immediate(loop, log_call_callback, "immediate");
}

Test(process, loops_may_follow_each_other_but_not_nest)
{
    run_and_expect_log(try_nested_loop, "immediate");
    run_and_expect_log(try_nested_loop, "immediate");
}

Test(process, descriptor_exhaustion_returns_emfile)
{
    struct rlimit limit;
    assert_ok(getrlimit(RLIMIT_NOFILE, &limit));
    assert_ok(setrlimit(RLIMIT_NOFILE, &(struct rlimit){3, limit.rlim_max}));
    int status = ls_main(fail_if_called, nullptr);
    assert_ok(setrlimit(RLIMIT_NOFILE, &limit));
    assert_status(status, UV_EMFILE);
    assert_no_leaks();
}

enum {
    THREAD_COUNT = 8,
    STEP_COUNT = 200,
};

struct runner {
    pthread_t thread;
    pthread_t self;
    int step_count;
    int status;
};

static pthread_barrier_t loop_barrier;

static void run_step(ls_loop *loop, void *arg)
{
    struct runner *runner = arg;
    if (!pthread_equal(runner->self, pthread_self()) || ++runner->step_count == STEP_COUNT)
        return;
    if (runner->step_count == 1)
        pthread_barrier_wait(&loop_barrier);
    if (runner->step_count % 20 == 0)
        ls_set_timeout(loop, run_step, runner, 1);
    else if (runner->step_count % 3 == 0)
        ls_queue_work(loop, do_nothing, run_step, runner);
    else if (runner->step_count % 3 == 1)
        ls_set_immediate(loop, run_step, runner);
    else
        ls_next_tick(loop, run_step, runner);
}

static void *run_steps(void *arg)
{
    struct runner *runner = arg;
    runner->self = pthread_self();
    runner->status = ls_main(run_step, runner);
    return nullptr;
}

Test(process, each_thread_may_have_a_loop)
{
    struct runner runners[THREAD_COUNT] = {};
    assert_ok(pthread_barrier_init(&loop_barrier, nullptr, THREAD_COUNT));
    for (int i = 0; i < THREAD_COUNT; i++)
        assert_ok(pthread_create(&runners[i].thread, nullptr, run_steps, &runners[i]));
    for (int i = 0; i < THREAD_COUNT; i++) {
        assert_ok(pthread_join(runners[i].thread, nullptr));
        cr_assert(runners[i].status == 0 && runners[i].step_count == STEP_COUNT);
    }
    assert_no_leaks();
}

/* A child must not call Criterion, so it reports through its exit status. */

static pid_t child = -1;
static int call_count;
static int pipe_fds[2];

static void count_call(ls_loop *loop, void *arg)
{
    call_count++;
}

static void fork_child(void)
{
    child = fork();
    if (child == 0)
        alarm(10); /* a child that hangs must not outlive the test */
}

/* Returns the child's call_count, or the errno value from its ls_main(). */
static int run_in_both(ls_callback script)
{
    int status = ls_main(script, nullptr);
    if (child == 0)
        _exit(status ? -status : call_count);
    assert_ok(status);
    assert_status(waitpid(child, &status, 0), child);
    cr_assert(WIFEXITED(status), "the child was killed by signal %d", WTERMSIG(status));
    assert_no_leaks();
    return WEXITSTATUS(status);
}

static void count_once(ls_loop *loop, int fd, int events, void *id)
{
    call_count++;
    ls_clear(loop, *(ls_id *)id);
}

static void fork_and_continue(ls_loop *loop, void *arg)
{
    ls_set_timeout(loop, count_call, nullptr, 2);
    fork_child();
    ls_set_immediate(loop, count_call, nullptr);
    if (child == 0 && write(pipe_fds[1], "x", 1) != 1)
        _exit(0);
}

static void watch_then_fork(ls_loop *loop, void *arg)
{
    static ls_id watch;
    assert_ok(pipe(pipe_fds));
    watch = ls_watch(loop, pipe_fds[0], LS_READABLE, count_once, &watch);
    ls_set_immediate(loop, fork_and_continue, nullptr);
}

Test(process, after_a_fork_both_loops_continue_independently)
{
    assert_status(run_in_both(watch_then_fork), 3);
    cr_assert_eq(call_count, 3);
}

static void count_later(ls_loop *loop, void *arg)
{
    ls_set_timeout(loop, count_call, nullptr, 1);
}

static void fork_new_loop(ls_loop *loop, void *arg)
{
    fork_child();
    if (child == 0)
        _exit(ls_main(count_later, nullptr) == 0 ? call_count : 0);
}

Test(process, a_child_may_start_a_loop_of_its_own)
{
    assert_status(run_in_both(fork_new_loop), 1);
    cr_assert_eq(call_count, 0);
}

static uv_sem_t started;
static uv_sem_t forked;

static void wait_for_fork(void *arg)
{
    uv_sem_post(&started);
    uv_sem_wait(&forked);
}

static void fork_during_job(ls_loop *loop, void *arg)
{
    assert_ok(uv_sem_init(&started, 0) || uv_sem_init(&forked, 0));
    ls_queue_work(loop, wait_for_fork, count_call, nullptr);
    uv_sem_wait(&started);
    fork_child();
    uv_sem_post(&forked);
}

Test(process, a_child_that_lost_a_job_in_the_fork_fails_instead_of_hanging)
{
    assert_status(run_in_both(fork_during_job), ECANCELED);
    cr_assert_eq(call_count, 1);
}

static void fork_when_done(ls_loop *loop, void *arg)
{
    fork_child();
    count_later(loop, nullptr);
}

static void queue_job_then_fork(ls_loop *loop, void *arg)
{
    ls_queue_work(loop, do_nothing, fork_when_done, nullptr);
}

Test(process, a_child_may_be_forked_by_the_last_jobs_callback)
{
    assert_status(run_in_both(queue_job_then_fork), 1);
}

static void count_file(ls_loop *loop, int status, const char *data, size_t size, void *arg)
{
    call_count += status < 0;
}

static void trigger_errors(ls_loop *loop, void *arg)
{
    call_count += ls_main(fail_if_called, nullptr) < 0;
    call_count += ls_watch(loop, -1, LS_READABLE, count_once, nullptr) == 0;
    call_count += ls_tcp_listen(loop, &listener, "nowhere", 0, log_status, nullptr) < 0;
    ls_set_timeout(loop, count_call, nullptr, UINT64_MAX); /* Node prints a warning here */
    ls_read_file(loop, "", count_file, nullptr);
    ls_tcp_connect(loop, &client, LOOPBACK, refusing_port, log_status, nullptr);
}

Test(process, the_runtime_never_prints, .init = reserve_port)
{
    int output = memfd_create("output", 0);
    int saved[] = {dup(STDOUT_FILENO), dup(STDERR_FILENO)};
    cr_assert(saved[0] >= 0 && saved[1] >= 0);
    cr_assert(dup2(output, STDOUT_FILENO) >= 0 && dup2(output, STDERR_FILENO) >= 0);
    int status = ls_main(trigger_errors, nullptr);
    fflush(nullptr);
    cr_assert(dup2(saved[0], STDOUT_FILENO) >= 0 && dup2(saved[1], STDERR_FILENO) >= 0);
    cr_assert(status == 0 && call_count == 5);
    cr_assert_str_eq(get_call_log(), "ECONNREFUSED");
    assert_status(lseek(output, 0, SEEK_END), 0);
}
