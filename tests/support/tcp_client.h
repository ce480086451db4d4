/* A loopback client that times its own requests. */
#pragma once

#include "support.h"

int find_free_port(void);

/* Connects to `port`, retrying until the server listens. The socket is closed at teardown. */
int client_connect(int port);
void client_send(int fd, const char *request);
void client_receive(int fd);

/* Sends `request`, and returns the time until the first bytes of the reply arrive. */
int64_t client_measure_request_ns(int fd, const char *request);
