/* The shared memory that holds a loop's batch. */
#pragma once

#include "socket_transport.h"

#include <stddef.h>

/* The fields of the header that the emitter's owner chooses. */
struct batch_settings {
    enum agent_id agent_id;
    bool counts_polls; /* the owner calls ls__emit_sleep() at every poll, even with eBPF */
    bool omits_microtasks;
    bool repeats_timers;
    struct loop_registration registration; /* except for its poll_count_address */
    size_t script_area_size; /* in bytes; ls__batch_file_open() zeroes it if a limit forbids it */
};

/* Returns an initialized batch for the calling thread, or NULL. A child does not inherit it. */
struct batch *ls__batch_file_open(struct batch_settings *settings,
                                  struct socket_transport *transport);
void ls__batch_file_close(struct batch *batch, const struct batch_settings *settings);
