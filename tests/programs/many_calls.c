/* Many calls or jobs, of which none blocks the loop by itself. Some of these cases are healthy. */
#include "fixture.h"

#include <loopscope/file.h>
#include <loopscope/tcp.h>

static int remaining;

static void delayed_timer(ls_loop *loop, void *arg)
{
}

static void process_next_item(ls_loop *loop, void *arg)
{
    SPIN_US(20) continue;
    if (--remaining > 0)
        ls_queue_microtask(loop, process_next_item, nullptr); /* refills */
}

static void start_iteration(ls_loop *loop, void *arg)
{
    remaining = 3000;
    ls_set_timeout(loop, delayed_timer, nullptr, 10);
    ls_queue_microtask(loop, process_next_item, nullptr);
}

static void start_flood(ls_loop *loop, void *arg)
{
    ls_set_immediate(loop, start_iteration, nullptr);
}

static void expire_session(ls_loop *loop, void *arg)
{
    SPIN_US(200) continue;
}

static void overload_phase(ls_loop *loop, void *arg)
{
    for (int i = 0; i < 300; i++)
        ls_set_immediate(loop, expire_session, nullptr);
    ls_set_timeout(loop, delayed_timer, nullptr, 10);
}

static void resolve(void *arg)
{
    usleep(120000);
}

static void on_resolved(ls_loop *loop, void *arg)
{
    remaining--;
}

static void on_file(ls_loop *loop, int status, const char *data, size_t size, void *arg)
{
    CHECK(status == 0);
}

static void queue_long_jobs(ls_loop *loop, void *arg)
{
    for (int i = 0; i < 4; i++)
        ls_queue_work(loop, resolve, on_resolved, nullptr);
}

static void saturate_pool(ls_loop *loop, void *arg)
{
    queue_long_jobs(loop, arg);
    ls_read_file(loop, "/dev/null", on_file, nullptr);
}

static void wait_idle(ls_loop *loop, void *arg)
{
    ls_set_timeout(loop, delayed_timer, nullptr, 200);
}

/* Measures CPU time, so that a stop or throttling does not shorten the work. */
static void serve(ls_loop *loop, void *arg)
{
    long long end_ns = read_clock(CLOCK_THREAD_CPUTIME_ID) + 3 * MS;
    while (read_clock(CLOCK_THREAD_CPUTIME_ID) < end_ns)
        continue;
    if (--remaining == 0)
        ls_stop(loop);
}

/* A quota does not apply to a real-time thread. */
static void serve_periodically(ls_loop *loop, void *arg)
{
    sched_setscheduler(0, SCHED_OTHER, &(struct sched_param){0});
    remaining = 16;
    ls_set_interval(loop, serve, nullptr, 8);
}

static void on_input(ls_loop *loop, int fd, int events, void *arg)
{
    ls_stop(loop);
}

static void run_until_input(ls_loop *loop, void *arg)
{
    ls_watch(loop, STDIN_FILENO, LS_READABLE, on_input, nullptr);
    ls_set_interval(loop, delayed_timer, nullptr, 30);
    print_pid();
}

static void serve_again(ls_loop *loop, void *arg)
{
    serve(loop, arg);
    ls_set_immediate(loop, serve_again, nullptr);
}

static void compute_until_input(ls_loop *loop, void *arg)
{
    run_until_input(loop, arg);
    ls_set_immediate(loop, serve_again, nullptr);
}

static void sleep_briefly(void *arg)
{
    usleep(2000);
}

static void queue_again(ls_loop *loop, void *arg)
{
    ls_queue_work(loop, sleep_briefly, queue_again, nullptr);
}

static void queue_jobs_until_input(ls_loop *loop, void *arg)
{
    run_until_input(loop, arg);
    for (int i = 0; i < 8; i++)
        queue_again(loop, arg);
}

static void echo_data(ls_loop *loop, ls_tcp *tcp, const char *data, ssize_t size, void *arg)
{
    SPIN_US(100) continue;
    if (size <= 0 || --remaining == 0)
        ls_stop(loop);
    else
        ls_tcp_write(tcp, data, size);
}

static void on_socket(ls_loop *loop, ls_tcp *tcp, int status, void *first_byte)
{
    CHECK(status == 0);
    ls_tcp_read(tcp, echo_data, nullptr);
    if (first_byte)
        ls_tcp_write(tcp, first_byte, 1);
}

static void run_echo_server(ls_loop *loop, void *arg)
{
    ls_tcp *server;
    ls_tcp *client;
    remaining = 2000;
    CHECK(ls_tcp_listen(loop, &server, "127.0.0.1", 0, on_socket, nullptr) == 0);
    for (int i = 0; i < 8; i++)
        ls_tcp_connect(loop, &client, "127.0.0.1", ls_tcp_port(server), on_socket, "x");
    ls_set_interval(loop, delayed_timer, nullptr, 5);
}

int main(int argc, char **argv)
{
    static const struct fixture_case cases[] = {
        {"flood", start_flood},
        {"overload", overload_phase},
        {"saturate", saturate_pool},
        {"light", serve_periodically},
        {"idle", wait_idle},
        {"long-jobs", queue_long_jobs},
        {"echo", run_echo_server},
        {"polling", run_until_input},
        {"busy", compute_until_input},
        {"jobs", queue_jobs_until_input},
        {0},
    };
    return ls_main(prepare_case(cases, argc, argv), nullptr);
}
