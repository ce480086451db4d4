/* A pair of connected sockets on loopback, for the TCP tests. */
#pragma once

#include "harness.h"

#include <loopscope/tcp.h>

#define LOOPBACK "127.0.0.1"

enum {
    PAYLOAD_SIZE = 4 * 1024 * 1024,
};

extern ls_tcp *listener;
extern ls_tcp *client;
extern ls_tcp *accepted;
extern int refusing_port;

/* As run_and_expect_log(); `ready` runs in the poll phase once `client` and `accepted` connect. */
void run_with_socket_pair(ls_callback ready, const char *expected);
void run_with_socket_pair_on(const char *host, ls_callback ready, const char *expected);

/* Starts to connect `client`. The other end reads with receive_payload(). */
void connect_to_receiver(ls_loop *loop, ls_tcp_callback on_connect);

/* Sets `refusing_port`: it refuses connections, and no other process can take it meanwhile. */
void reserve_port(void);

/* PAYLOAD_SIZE bytes: far more than the kernel buffers after shrink_send_buffer(). */
const char *get_payload(void);
void shrink_send_buffer(ls_tcp *tcp);
void write_payload(ls_tcp *tcp);

/* Compares the data with get_payload(). At the end, logs "all", "part" or the error, and closes. */
void receive_payload(ls_loop *loop, ls_tcp *tcp, const char *data, ssize_t size, void *arg);

/* Logs the received text, and then "end" or the error name. */
void log_data(ls_loop *loop, ls_tcp *tcp, const char *data, ssize_t size, void *arg);

/* Logs "ok" or the error name. */
void log_status(ls_loop *loop, ls_tcp *tcp, int status, void *arg);

/* Closes `tcp` with a TCP reset, and waits until `peer` has received it. */
void reset_connection(ls_tcp *tcp, ls_tcp *peer);
