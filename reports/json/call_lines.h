/* Every call as a line of JSON, in start order. */
#pragma once

#include "common/trace/reader.h"

/* Adds the number of lost events to `lost_count`. Stops, returning true, if ferror(out) is set. */
[[nodiscard]] bool json_print_calls(FILE *out, const struct trace *trace, uint64_t *lost_count,
                                    GError **error);
