/* The Unix socket server that receives batches when eBPF is unavailable. */
#pragma once

#include "common/abi/batch.h"
#include "common/base/error.h"

#include <sys/types.h>

/* Valid only during the handler call. The sender of a registration blocks until that returns. */
struct batch_packet {
    pid_t pid;
    const struct batch *batch; /* NULL for a registration, which sets the fields below */
    pid_t namespace_tid;       /* in the sender's PID namespace */
    int batch_fd;              /* of a new loop; -1 if a library was loaded */
};

typedef void (*batch_packet_handler)(const struct batch_packet *packet, void *data);

struct batch_server;

struct batch_server *batch_server_open(batch_packet_handler handle, void *data, GError **error);
void batch_server_close(struct batch_server *server);

/* Returns the value for the environment variable LOOPSCOPE_INBOX. */
const char *batch_server_get_name(const struct batch_server *server);

/* The descriptor is readable when a packet is queued or the watched process has exited. */
int batch_server_get_fd(const struct batch_server *server);
void batch_server_watch_process_exit(struct batch_server *server, pid_t pid);

/* Handles at least the packets queued now. One thread's packets are handled in order. */
void batch_server_drain(struct batch_server *server);
