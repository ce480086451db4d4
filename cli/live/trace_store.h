/* A directory of traces of one target, with a size limit. */
#pragma once

#include "common/base/error.h"
#include "tracer/live/flight_recorder.h"

struct trace_store {
    const char *directory;
    const char *file_prefix; /* of each file name */
    uint64_t budget_bytes;   /* 0 for no limit */
};

/* Creates the directory and checks that it is writable. Ignores the transient ENOSPC and EDQUOT. */
[[nodiscard]] bool trace_store_prepare(const struct trace_store *store, GError **error);

/* Writes a new trace, evicting the oldest to stay within the limit. Returns its path, or NULL. */
char *trace_store_write(const struct trace_store *store,
                        const struct flight_recorder *flight_recorder, GError **error);
