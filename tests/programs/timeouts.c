/* A request with a 40 ms timeout, on a loop that an unrelated callback then blocks. */
#include "fixture.h"

#include <loopscope/tcp.h>

static ls_tcp *request;
static int listener;
static int reply_after_ms = -1;

static void on_timeout(ls_loop *loop, void *arg)
{
    ls_tcp_close(request, nullptr, nullptr);
}

static void *send_reply(void *unused)
{
    int fd = accept(listener, nullptr, nullptr);
    usleep(reply_after_ms * 1000);
    report_value("replied", get_now_ns());
    CHECK(write(fd, "x", 1) == 1);
    return nullptr;
}

static void render(ls_loop *loop, void *arg)
{
    usleep(100000); /* renders */
}

static void on_reply(ls_loop *loop, ls_tcp *tcp, const char *data, ssize_t size, void *arg)
{
    CHECK(!"the timeout comes first");
}

static void on_connect(ls_loop *loop, ls_tcp *tcp, int status, void *arg)
{
    ls_tcp_read(tcp, on_reply, nullptr);
    ls_set_timeout(loop, on_timeout, nullptr, 40);
    if (reply_after_ms < 0)
        return;
    start_thread(send_reply);
    ls_set_immediate(loop, render, nullptr);
}

static void send_request(ls_loop *loop, void *arg)
{
    int port;
    listener = listen_on_loopback(&port);
    CHECK(ls_tcp_connect(loop, &request, "127.0.0.1", port, on_connect, nullptr) == 0);
}

static void connect_with_timeout(ls_loop *loop, void *arg)
{
    send_request(loop, arg);
    ls_set_timeout(loop, on_timeout, nullptr, 40);
}

static void connect_in_time(ls_loop *loop, void *arg)
{
    ls_set_immediate(loop, connect_with_timeout, nullptr);
    ls_set_immediate(loop, render, nullptr);
}

static void reply_in_time(ls_loop *loop, void *arg)
{
    reply_after_ms = 10;
    send_request(loop, arg);
}

static void reply_late(ls_loop *loop, void *arg)
{
    reply_after_ms = 60;
    send_request(loop, arg);
}

int main(int argc, char **argv)
{
    static const struct fixture_case cases[] = {{"connect", connect_in_time},
                                                {"read", reply_in_time},
                                                {"late", reply_late},
                                                {"silent", send_request},
                                                {0}};
    return ls_main(prepare_case(cases, argc, argv), nullptr);
}
