/* The statistics of one interval, as text that holds no reference to its inputs. */
#pragma once

#include "analyzer/live/snapshot_totals.h"
#include "analyzer/live/top_callbacks.h"

/* Each table is its heading and then its rows. */
struct interval_tables {
    char *summary;
    double utilisation;
    char *phases;
    GStrv loops; /* NULL unless there are several */
    GStrv queues;
    GStrv callbacks[SORT_KEY_COUNT];
};

struct interval_tables interval_tables_create(const struct snapshot_totals *interval,
                                              const struct top_callbacks *top_callbacks);
void interval_tables_clear(struct interval_tables *tables);

const char *get_sort_key_name(enum sort_key sort_key);

/* For output that is not a terminal: the heading, and `interval` as one row without a newline. */
char *format_interval_heading(void);
char *format_interval_row(const struct snapshot_totals *interval);
