/* Sends a loop's batches to a tracer without eBPF. common/abi/ describes the protocol. */
#pragma once

#include "common/abi/batch.h"

/* A zero-initialized transport is disabled. All functions below preserve errno. */
struct socket_transport {
    bool is_enabled;
    bool has_timed_out; /* the last connect() timed out, so the next one does not block */
    int tracer_pid;     /* 0 if the tracer is in another PID namespace */
    __u64 blocked_ns;   /* total time spent sending */
};

/* If such a tracer launched this process, sends it `batch_fd` and waits until it is ready. */
void ls__socket_transport_register_batch(struct socket_transport *transport, int batch_fd);

/* Makes the tracer scan this process for new libraries. */
void ls__socket_transport_report_libraries(struct socket_transport *transport);

/* Returns false if the tracer has exited. */
bool ls__socket_transport_send_batch(struct socket_transport *transport, const struct batch *batch);
