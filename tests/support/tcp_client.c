#include "tcp_client.h"

#include <netinet/in.h>
#include <unistd.h>

static struct sockaddr_in get_loopback_address(int port)
{
    return (struct sockaddr_in){AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
}

int find_free_port(void)
{
    struct sockaddr_in address = get_loopback_address(0);
    int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    cr_assert_geq(fd, 0);
    cr_assert(bind(fd, (struct sockaddr *)&address, sizeof address) == 0 &&
              getsockname(fd, (struct sockaddr *)&address, &(socklen_t){sizeof address}) == 0);
    close(fd);
    return ntohs(address.sin_port);
}

static void close_socket(void *fd)
{
    close(GPOINTER_TO_INT(fd));
}

/* Returns a connected socket, or -1. */
static int try_connect(int port)
{
    struct sockaddr_in address = get_loopback_address(port);
    int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    cr_assert_geq(fd, 0);
    if (connect(fd, (struct sockaddr *)&address, sizeof address) == 0)
        return fd;
    close(fd);
    return -1;
}

int client_connect(int port)
{
    int fd;
    POLL_UNTIL((fd = try_connect(port)) >= 0, "nothing listens on port %d", port);
    return GPOINTER_TO_INT(defer_free(GINT_TO_POINTER(fd), close_socket));
}

void client_send(int fd, const char *request)
{
    cr_assert_eq(send(fd, request, strlen(request), MSG_NOSIGNAL), (ssize_t)strlen(request));
}

void client_receive(int fd)
{
    char reply[65536];
    cr_assert_gt(recv(fd, reply, sizeof reply, 0), 0);
}

int64_t client_measure_request_ns(int fd, const char *request)
{
    uint64_t sent_ns = clock_now_ns();
    client_send(fd, request);
    client_receive(fd);
    return (int64_t)(clock_now_ns() - sent_ns);
}
