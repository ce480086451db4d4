/* The callbacks through which a consumer receives a live stream. */
#pragma once

#include "chunk.h"

/* `trace` is valid until on_watermark has returned for it with `is_last` true. */
struct live_handlers {
    void (*on_events)(void *data, const struct trace *trace, uint32_t loop,
                      const struct event *events, size_t count);
    void (*on_watermark)(void *data, const struct trace *trace, uint64_t time_ns, bool is_last);
    void *data;
};
