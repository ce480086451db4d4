#include "batch_server.h"

#include <errno.h>
#include <stdio.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

enum {
    BACKLOG = 1024, /* in batches: the capacity of the eBPF ring buffer */
    MAX_PENDING_CONNECTIONS =
        256, /* any process can connect, and each connection uses a descriptor */
};

struct batch_server {
    batch_packet_handler handle;
    void *data;
    int listen_fd;
    int epoll_fd;
    int exit_fd;
    struct sockaddr_un address;
    GArray *pending_connections; /* those that have sent nothing yet, oldest first */
    union {
        struct batch batch;
        __u32 tid;
    } content;
};

static bool watch_descriptor(const struct batch_server *server, int fd, uint32_t flags)
{
    return epoll_ctl(server->epoll_fd, EPOLL_CTL_ADD, fd, &(struct epoll_event){EPOLLIN | flags}) ==
           0;
}

/* Binds an abstract socket address, which creates no file. */
static bool start_listening(struct batch_server *server)
{
    g_autofree char *id = g_uuid_string_random();
    server->address.sun_family = AF_UNIX;
    int length = sprintf(server->address.sun_path + 1, "loopscope-%s", id);
    server->listen_fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    server->epoll_fd = epoll_create1(EPOLL_CLOEXEC);
    return server->listen_fd >= 0 && server->epoll_fd >= 0 &&
           bind(server->listen_fd, (struct sockaddr *)&server->address,
                offsetof(struct sockaddr_un, sun_path) + 1 + length) == 0 &&
           listen(server->listen_fd, BACKLOG) == 0 &&
           watch_descriptor(server, server->listen_fd, 0);
}

struct batch_server *batch_server_open(batch_packet_handler handle, void *data, GError **error)
{
    struct batch_server *server = g_new(struct batch_server, 1);
    *server = (struct batch_server){handle, data, .exit_fd = -1,
                                    .pending_connections = g_array_new(false, false, sizeof(int))};
    if (start_listening(server))
        return server;
    set_errno_error(error, FAILURE_TRACING, "cannot open a socket for the command's loops");
    batch_server_close(server);
    return nullptr;
}

void batch_server_close(struct batch_server *server)
{
    if (!server)
        return;
    for (guint i = 0; i < server->pending_connections->len; i++)
        close(g_array_index(server->pending_connections, int, i));
    g_array_unref(server->pending_connections);
    close(server->listen_fd);
    close(server->epoll_fd);
    close(server->exit_fd);
    g_free(server);
}

const char *batch_server_get_name(const struct batch_server *server)
{
    return server->address.sun_path + 1;
}

int batch_server_get_fd(const struct batch_server *server)
{
    return server->epoll_fd;
}

void batch_server_watch_process_exit(struct batch_server *server, pid_t pid)
{
    server->exit_fd = (int)syscall(SYS_pidfd_open, pid, 0);
    watch_descriptor(server, server->exit_fd, EPOLLONESHOT);
}

static int get_passed_descriptor(const struct msghdr *message)
{
    const struct cmsghdr *header = CMSG_FIRSTHDR(message);
    int fd = -1;
    if (header && header->cmsg_type == SCM_RIGHTS && header->cmsg_len >= CMSG_LEN(sizeof fd))
        memcpy(&fd, CMSG_DATA(header), sizeof fd);
    return fd;
}

static pid_t get_peer_pid(int connection)
{
    struct ucred peer = {};
    getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer});
    return peer.pid;
}

/* Returns false if no packet is available yet. */
static bool receive_packet(struct batch_server *server, int connection)
{
    alignas(struct cmsghdr) char control[CMSG_LEN(sizeof(int))];
    struct msghdr message = {.msg_iov = &(struct iovec){&server->content, sizeof server->content},
                             .msg_iovlen = 1,
                             .msg_control = control,
                             .msg_controllen = sizeof control};
    ssize_t size = recvmsg(connection, &message, MSG_DONTWAIT | MSG_CMSG_CLOEXEC | MSG_TRUNC);
    if (size < 0)
        return errno != EAGAIN;
    struct batch_packet packet = {get_peer_pid(connection),
                                  size == sizeof(struct batch) ? &server->content.batch : nullptr,
                                  (pid_t)server->content.tid, get_passed_descriptor(&message)};
    if (packet.batch || size == sizeof server->content.tid)
        server->handle(&packet, server->data);
    if (packet.batch_fd >= 0)
        close(packet.batch_fd);
    return true;
}

static void read_pending_connections(struct batch_server *server)
{
    int *connections = (int *)server->pending_connections->data;
    guint kept_count = 0;
    for (guint i = 0; i < server->pending_connections->len; i++) {
        if (receive_packet(server, connections[i]))
            close(connections[i]);
        else
            connections[kept_count++] = connections[i];
    }
    g_array_set_size(server->pending_connections, kept_count);
}

/* A thread sends before it reconnects, so reading after each accept preserves its order. */
void batch_server_drain(struct batch_server *server)
{
    epoll_wait(server->epoll_fd, (struct epoll_event[4]){}, 4, 0); /* consumes the exit event */
    for (int i = 0, connection = 0; i <= BACKLOG && connection >= 0; i++) {
        connection = accept4(server->listen_fd, nullptr, nullptr, SOCK_CLOEXEC);
        if (connection >= 0 && server->pending_connections->len == MAX_PENDING_CONNECTIONS) {
            close(g_array_index(server->pending_connections, int, 0));
            g_array_remove_index(server->pending_connections, 0);
        }
        if (connection >= 0) {
            watch_descriptor(server, connection, 0);
            g_array_append_val(server->pending_connections, connection);
        }
        read_pending_connections(server);
    }
}
