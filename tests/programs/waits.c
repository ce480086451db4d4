/* A client sends while the loop is blocked. Each callback reports the time since that send. */
#include "fixture.h"

#include <loopscope/tcp.h>
#include <netinet/tcp.h>

enum {
    NEW_CONNECTION_COUNT = 3,
};

static int client;
static int port;
static int write_count = 1;
static int new_connection_count;
static int remaining_callbacks = 1;
static long long sent_ns;
static long long connected_ns[NEW_CONNECTION_COUNT];

static void *run_client(void *unused)
{
    for (int i = 0; i < new_connection_count; i++) {
        usleep(15000);
        connected_ns[i] = get_now_ns();
        connect_to_loopback(port);
    }
    for (int i = 0; i < write_count; i++) {
        usleep(20000);
        sent_ns = i == 0 ? get_now_ns() : sent_ns;
        CHECK(write(client, "x", 1) == 1);
    }
    return nullptr;
}

static void first_blocker(ls_loop *loop, void *arg)
{
    pthread_join(start_thread(run_client), nullptr);
    usleep(30000);
    report_value("behind_first", get_now_ns() - sent_ns);
}

static void second_blocker(ls_loop *loop, void *arg)
{
    long long start_ns = get_now_ns();
    SPIN_MS(45);
    report_value("behind_second", get_now_ns() - start_ns);
}

static void queue_blockers(ls_loop *loop, void *arg)
{
    ls_set_immediate(loop, first_blocker, nullptr);
    ls_set_immediate(loop, second_blocker, nullptr);
}

static void report_wait(ls_loop *loop, const char *callback, long long since_ns)
{
    report_value(callback, get_now_ns() - since_ns);
    if (--remaining_callbacks == 0)
        ls_stop(loop);
}

static void on_data(ls_loop *loop, ls_tcp *tcp, const char *data, ssize_t size, void *arg)
{
    CHECK(size == write_count);
    report_wait(loop, "on_data", sent_ns);
}

static void on_connection(ls_loop *loop, ls_tcp *tcp, int status, void *arg)
{
    static int count;
    if (count > 0) {
        report_wait(loop, "on_connection", connected_ns[count - 1]);
    } else {
        ls_tcp_read(tcp, on_data, nullptr);
        ls_set_timeout(loop, queue_blockers, nullptr, 10);
    }
    count++;
}

static void use_tcp(ls_loop *loop, void *arg)
{
    ls_tcp *server;
    CHECK(ls_tcp_listen(loop, &server, "127.0.0.1", 0, on_connection, nullptr) == 0);
    port = ls_tcp_port(server);
    client = connect_to_loopback(port);
    setsockopt(client, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
}

static void use_new_connections(ls_loop *loop, void *arg)
{
    new_connection_count = NEW_CONNECTION_COUNT;
    remaining_callbacks += NEW_CONNECTION_COUNT;
    use_tcp(loop, arg);
}

static void on_readable(ls_loop *loop, int fd, int events, void *arg)
{
    char bytes[8];
    report_wait(loop, "on_readable", sent_ns);
    CHECK(read(fd, bytes, sizeof bytes) == write_count);
}

static void watch_pair(ls_loop *loop, const int fds[2])
{
    client = fds[1];
    ls_watch(loop, fds[0], LS_READABLE, on_readable, nullptr);
    ls_set_timeout(loop, queue_blockers, nullptr, 10);
}

static void use_unix_socket(ls_loop *loop, void *arg)
{
    int fds[2];
    CHECK(socketpair(AF_UNIX, SOCK_STREAM, 0, fds) == 0);
    watch_pair(loop, fds);
}

static void use_pipe(ls_loop *loop, void *arg)
{
    int fds[2];
    CHECK(pipe(fds) == 0);
    watch_pair(loop, fds);
}

int main(int argc, char **argv)
{
    static const struct fixture_case cases[] = {{"tcp", use_tcp},
                                                {"accept", use_new_connections},
                                                {"unix", use_unix_socket},
                                                {"pipe", use_pipe},
                                                {0}};
    if (argc > 2 && strcmp(argv[2], "twice") == 0)
        write_count = 2;
    return ls_main(prepare_case(cases, argc, argv), nullptr);
}
