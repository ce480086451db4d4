/* Receives termination signals through a signalfd, so that the trace can be finished. */
#pragma once

#include <signal.h>

struct signal_source {
    int fd; /* readable when a signal is pending */
    sigset_t saved_mask;
};

struct received_signal {
    int signal;         /* 0 if none is pending */
    bool from_terminal; /* so the launched command received it too */
};

/* Call before starting any thread. `extra_signals` ends with 0. */
void signal_source_open(struct signal_source *source, const int *extra_signals);
struct received_signal signal_source_read(const struct signal_source *source);
void signal_source_close(struct signal_source *source);
