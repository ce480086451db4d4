/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The names of the calls that have no function. The tracer and the agents must agree on them. */
#pragma once

#include <stdint.h>
#include <stdio.h>

#define POOL_JOB_NAME "pool job"
#define FILE_JOB_NAME "file operation"
#define LOOKUP_JOB_NAME "DNS lookup"

/* An agent gives such a call this file name. */
#define SYNTHETIC_FILE_NAME "<synthetic>"

struct socket_call_name {
    char text[sizeof "accept on a local socket"];
};

/* `port` is the server's, or 0 if the socket has none. */
static inline struct socket_call_name format_socket_call_name(bool is_listener, bool is_outgoing,
                                                              uint16_t port)
{
    struct socket_call_name name;
    const char *verb = is_listener ? "accept" : "read";
    if (port)
        snprintf(name.text, sizeof name.text, "%s %s :%u", verb, is_outgoing ? "from" : "on", port);
    else
        snprintf(name.text, sizeof name.text, "%s on a local socket", verb);
    return name;
}
