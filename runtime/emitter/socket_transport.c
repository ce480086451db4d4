/*
 * Each packet uses its own connection. So the program holds no descriptor that it could close or
 * reuse, the listener's backlog queues many batches, and a dead tracer gives ECONNREFUSED.
 */
#include "socket_transport.h"

#include "clock.h"

#include <errno.h>
#include <signal.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

static const struct timeval SOCKET_TIMEOUT = {.tv_sec = 5}; /* in case the tracer is stopped */

static struct sockaddr_un tracer_address;
static socklen_t tracer_address_size; /* 0 if there is none */

/* Runs at load time, because the program may change its environment later, from any thread. */
__attribute__((constructor)) static void read_tracer_address(void)
{
    const char *name = secure_getenv(BATCH_SERVER_VARIABLE);
    size_t length = name ? strlen(name) : 0;
    if (length == 0 || length >= sizeof tracer_address.sun_path)
        return;
    tracer_address.sun_family = AF_UNIX;
    memcpy(tracer_address.sun_path + 1, name, length);
    tracer_address_size = offsetof(struct sockaddr_un, sun_path) + 1 + length;
}

/* Any process can bind the address of a tracer that has exited, so check the peer's uid. */
static bool authenticate_peer(struct socket_transport *transport, int fd)
{
    struct ucred peer;
    if (getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) != 0 ||
        (peer.uid != 0 && peer.uid != geteuid()))
        return false;
    transport->tracer_pid = peer.pid;
    return true;
}

static bool connect_to_tracer(struct socket_transport *transport, int fd)
{
    setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &SOCKET_TIMEOUT, sizeof SOCKET_TIMEOUT);
    setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &SOCKET_TIMEOUT, sizeof SOCKET_TIMEOUT);
    bool is_connected = TEMP_FAILURE_RETRY(connect(fd, (struct sockaddr *)&tracer_address,
                                                   tracer_address_size)) == 0;
    transport->has_timed_out = !is_connected && errno == EAGAIN;
    return is_connected && authenticate_peer(transport, fd);
}

static bool send_packet(struct socket_transport *transport, const struct msghdr *message,
                        bool waits_for_reply)
{
    int saved_errno = errno;
    uint64_t start_ns = ls__get_time_ns();
    int fd = socket(
        AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | (transport->has_timed_out ? SOCK_NONBLOCK : 0), 0);
    bool is_sent = fd >= 0 && connect_to_tracer(transport, fd) &&
                   TEMP_FAILURE_RETRY(sendmsg(fd, message, MSG_NOSIGNAL)) > 0;
    if (is_sent && waits_for_reply)
        TEMP_FAILURE_RETRY(recv(fd, &(char){}, 1, 0));
    if (fd >= 0)
        close(fd);
    transport->blocked_ns += ls__get_time_ns() - start_ns;
    errno = saved_errno;
    return is_sent;
}

static bool send_request(struct socket_transport *transport, void *control, size_t control_size)
{
    struct iovec tid = {&(__u32){gettid()}, sizeof(__u32)};
    struct msghdr message = {
        .msg_iov = &tid, .msg_iovlen = 1, .msg_control = control, .msg_controllen = control_size};
    return send_packet(transport, &message, true);
}

void ls__socket_transport_register_batch(struct socket_transport *transport, int batch_fd)
{
    union {
        char bytes[CMSG_SPACE(sizeof batch_fd)];
        struct cmsghdr header;
    } control = {};
    control.header = (struct cmsghdr){CMSG_LEN(sizeof batch_fd), SOL_SOCKET, SCM_RIGHTS};
    memcpy(CMSG_DATA(&control.header), &batch_fd, sizeof batch_fd);
    transport->is_enabled =
        tracer_address_size && send_request(transport, &control, sizeof control);
}

void ls__socket_transport_report_libraries(struct socket_transport *transport)
{
    send_request(transport, nullptr, 0);
}

bool ls__socket_transport_send_batch(struct socket_transport *transport, const struct batch *batch)
{
    struct iovec bytes = {(void *)batch, sizeof *batch};
    int saved_errno = errno;
    /* ECONNREFUSED may only mean that the program has left the tracer's network namespace. */
    bool is_tracer_alive =
        send_packet(transport, &(struct msghdr){.msg_iov = &bytes, .msg_iovlen = 1}, false) ||
        kill(transport->tracer_pid, 0) == 0 || errno != ESRCH;
    errno = saved_errno;
    return is_tracer_alive;
}
