/* hangs CASE [with-timeout]: prints its pid and hangs. The option ends it after 300 ms. */
#include "fixture.h"

#include <fnmatch.h>

static volatile int effect;

static NOINLINE void validate_name(const char *name)
{
    effect = fnmatch("*(a|a|a)b", name, FNM_EXTMATCH); /* backtracks */
}

static void heartbeat(ls_loop *loop, void *arg)
{
}

static void on_request(ls_loop *loop, void *arg)
{
    print_pid();
    validate_name("aaaaaaaaaaaaaaaaaaaaaaaa");
    effect++;
}

static void on_deadlock(ls_loop *loop, void *arg)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    print_pid();
    pthread_mutex_lock(&lock);
    pthread_mutex_lock(&lock); /* again */
    effect++;
}

static void refill(ls_loop *loop, void *arg)
{
    SPIN_US(20) continue;
    ls_queue_microtask(loop, refill, nullptr); /* never ends */
}

static void on_flood(ls_loop *loop, void *arg)
{
    print_pid();
    ls_queue_microtask(loop, refill, nullptr);
}

static void hang(void *arg)
{
    for (;;)
        pause();
}

static void do_nothing(void *arg)
{
}

static void on_hang_done(ls_loop *loop, void *arg)
{
    effect++;
}

static void on_empty_job_done(ls_loop *loop, void *arg)
{
    effect--;
}

static void on_jobs(ls_loop *loop, void *arg)
{
    for (int i = 0; i < 4; i++)
        ls_queue_work(loop, hang, on_hang_done, nullptr);
    ls_queue_work(loop, do_nothing, on_empty_job_done, nullptr);
    print_pid();
}

static ls_callback selected_case;
static int has_timeout;

static void script(ls_loop *loop, void *arg)
{
    if (has_timeout) /* on one CPU, no other process could run to kill it */
        ualarm(300000, 0);
    ls_set_timeout(loop, selected_case, nullptr, 5);
    ls_set_interval(loop, heartbeat, nullptr, 50);
}

int main(int argc, char **argv)
{
    static const struct fixture_case cases[] = {{"pattern", on_request},
                                                {"deadlock", on_deadlock},
                                                {"flood", on_flood},
                                                {"jobs", on_jobs},
                                                {0}};
    selected_case = prepare_case(cases, argc, argv);
    has_timeout = argc > 2;
    return ls_main(script, nullptr);
}
