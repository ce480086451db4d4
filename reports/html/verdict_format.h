/* The first sentence of the HTML report. */
#pragma once

#include "analyzer/pipeline/analysis.h"

/* "validateName", " (server.js:7) blocked the loop for 765 ms and delayed 76 reads." */
struct verdict {
    char *subject;
    char *predicate;
};

/* The caller frees both parts. */
struct verdict format_page_verdict(const struct analysis *analysis);
