/* The recent stalls. Each is formatted on arrival, while the frames that it refers to are valid. */
#pragma once

#include "analyzer/live/snapshot.h"

struct stall_row {
    uint32_t tid; /* tid, start_ns and kind identify the stall, also while it is ongoing */
    uint64_t start_ns;
    enum finding_kind kind;
    bool is_ongoing;
    char *line;
    GStrv detail_lines;
};

/* Arrays of struct stall_row, newest first. Each array holds a reference to its rows. */
struct stall_list {
    GPtrArray *finalized;
    GPtrArray *open;
    uint64_t start_ns;
};

void stall_list_init(struct stall_list *list, uint64_t start_ns);
void stall_list_clear(struct stall_list *list);
void stall_list_add(struct stall_list *list, const struct snapshot *snapshot);

/* Returns a new array of all rows, which later snapshots do not modify. */
GPtrArray *stall_list_copy_rows(const struct stall_list *list);

/* Sets `index` to the element of `rows` for the same stall as `row`. Returns false if none. */
bool stall_list_find_row(GPtrArray *rows, const struct stall_row *row, guint *index);
