/* Formats durations, counts and enum values. The caller frees each string that is not const. */
#pragma once

#include "analyzer/model/histogram.h"
#include "common/abi/loop.h"

#include <glib.h>

/* A string returned by value, so that one printf() can take several without allocation. */
struct short_string {
    char text[32];
};

struct short_string format_duration(uint64_t duration_ns);
struct short_string format_count(uint64_t count);
char *format_repetitions(uint64_t count);

/* Returns "-" if `histogram` is empty. */
struct short_string format_percentile(const struct histogram *histogram, unsigned percent);

/* Appends "1 call" or "2 calls", then `suffix`. */
void append_count(GString *text, uint64_t count, const char *noun, const char *suffix);

/* Formats time_ns - start_ns in milliseconds. */
struct short_string format_timestamp(uint64_t start_ns, uint64_t time_ns);

const char *get_phase_name(enum phase phase);
const char *get_queue_name(enum queue queue);
const char *get_source_name(enum source source);
