/* The headline and the caveats of a whole trace. The caller frees the results. */
#pragma once

#include "analyzer/pipeline/analysis.h"

/* "node server.js: the loop stalled 4 times, 1.2 s of 4.0 s." */
char *format_headline(const struct analysis *analysis);

#define IN_PROCESS_CAVEAT                                                                          \
    "Recorded in-process, without eBPF: no native stacks, system calls or socket arrival times."

#define ONLY_TCP_CAVEAT                                                                            \
    "this kernel shows the waits of TCP sockets only; those of Unix and UDP sockets need Linux "   \
    "6.3"

#define NO_LOOP_YET_NOTICE "the target has no loop yet; waiting for one"

/* Returns a sentence for each limitation of `trace`, such as lost events or truncation. */
GStrv format_caveats(const struct trace *trace, uint64_t lost_count);

/* The caveat for source maps that could not be used, or NULL. The caller frees it. */
char *format_source_map_notice(const struct trace *trace);
