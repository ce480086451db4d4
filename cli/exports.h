/* The files that are written from an analysis. Either all are replaced, or none. */
#pragma once

#include "analyzer/pipeline/analysis.h"

enum export_kind {
    EXPORT_HTML,
    EXPORT_PERFETTO,
    EXPORT_FOLDED,
    EXPORT_COUNT,
};

/* The strings are unparsed option values, and may be NULL. */
struct exports {
    char *paths[EXPORT_COUNT];
    char *from;
    char *to;
    struct time_range window; /* relative to the trace's start; set by exports_check() */
};

void exports_clear(struct exports *exports);

typedef struct exports exports_t;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(exports_t, exports_clear)

bool exports_are_requested(const struct exports *exports);

/* Validates the paths and parses the window. Call it before the analysis. */
[[nodiscard]] bool exports_check(struct exports *exports, const char *trace_path, GError **error);
[[nodiscard]] bool exports_write(const struct exports *exports, const struct analysis *analysis,
                                 GError **error);
[[nodiscard]] bool exports_write_page(const struct analysis *analysis, const char *path,
                                      GError **error);

/* Prints to standard error the paths written, and the caveats that their formats omit. */
void exports_print_summary(const struct exports *exports, const struct analysis *analysis);
