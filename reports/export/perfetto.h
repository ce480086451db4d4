/* A window of a trace as Trace Event JSON, which Perfetto and Chrome's tools read. */
#pragma once

#include "analyzer/pipeline/analysis.h"

[[nodiscard]] bool perfetto_print(FILE *out, const struct analysis *analysis,
                                  struct time_range window, GError **error);
