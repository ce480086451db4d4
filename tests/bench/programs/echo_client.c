/*
 * echo_client PORT CONNECTIONS ROUNDS: on each loopback connection, sends a message and checks the
 * reply, ROUNDS times. It visits the connections round-robin, with one message in flight on each.
 * That needs no epoll, so the client uses less CPU time than the server.
 */
#include "workload.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    MAX_CONNECTIONS = 16384,
    MAX_ROUNDS = 10000000,
};

struct message {
    uint64_t round;
    uint64_t fd;
    char padding[48];
};

static int connect_to_port(uint16_t port)
{
    struct sockaddr_in address = {AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
    struct timeval timeout = {.tv_sec = 10};
    int fd = socket(AF_INET, SOCK_STREAM, 0);
    if (fd < 0 || setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int)) != 0 ||
        setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof timeout) != 0 ||
        connect(fd, (struct sockaddr *)&address, sizeof address) != 0)
        err(1, "connect");
    return fd;
}

static void send_message(int fd, uint64_t round)
{
    struct message message = {round, fd};
    if (send(fd, &message, sizeof message, MSG_NOSIGNAL) != sizeof message)
        err(1, "send");
}

static void expect_reply(int fd, uint64_t round)
{
    struct message expected = {round, fd};
    struct message reply;
    if (recv(fd, &reply, sizeof reply, MSG_WAITALL) != sizeof reply ||
        memcmp(&reply, &expected, sizeof reply) != 0)
        errx(1, "reply %" PRIu64 " is missing or wrong", round);
}

static void exchange_messages(const int *fds, uint64_t connections, uint64_t rounds)
{
    for (uint64_t round = 0; round <= rounds; round++) {
        for (uint64_t i = 0; i < connections; i++) {
            if (round > 0)
                expect_reply(fds[i], round - 1);
            if (round < rounds)
                send_message(fds[i], round);
        }
    }
}

int main(int argc, char **argv)
{
    static int fds[MAX_CONNECTIONS];
    if (argc != 4)
        errx(1, "usage: echo_client PORT CONNECTIONS ROUNDS");
    uint16_t port = parse_count(argv[1], UINT16_MAX);
    uint64_t connections = parse_count(argv[2], MAX_CONNECTIONS);
    uint64_t rounds = parse_count(argv[3], MAX_ROUNDS);
    for (uint64_t i = 0; i < connections; i++)
        fds[i] = connect_to_port(port);

    uint64_t started_ns = read_clock_ns(CLOCK_MONOTONIC);
    exchange_messages(fds, connections, rounds);
    uint64_t elapsed_ns = read_clock_ns(CLOCK_MONOTONIC) - started_ns;
    uint64_t echoes = connections * rounds;
    printf("{\"echoes\": %" PRIu64 ", \"bytes\": %" PRIu64 ", \"elapsed_ns\": %" PRIu64 "}\n",
           echoes, echoes * sizeof(struct message), elapsed_ns);
    return 0;
}
