/* The report as one self-contained page. */
#pragma once

#include "analyzer/selection/selection.h"

/* Selects the page's timeline. A `window` raises the span limit; NULL selects the whole trace. */
struct timeline_selection *html_select_timeline(const struct analysis *analysis,
                                                const struct time_range *window, GError **error);

[[nodiscard]] bool html_print(FILE *out, const struct timeline_selection *selection,
                              GError **error);
