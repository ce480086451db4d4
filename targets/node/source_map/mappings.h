/* The "mappings" of a source map: Base64 VLQ segments, which are decoded again for each lookup. */
#pragma once

#include "text.h"

enum {
    NO_INDEX = -1,
};

struct segment {
    struct text_position generated;
    int32_t source_index; /* NO_INDEX if the generated code has no original */
    struct text_position original;
    int32_t name_index; /* NO_INDEX if it has no name */
};

struct mappings {
    /* Set by the owner */
    const char *encoded;
    size_t size;
    uint32_t source_count;
    uint32_t name_count;

    GArray *checkpoints; /* the decoder's state at regular intervals */
    bool is_sorted;      /* by column within each line, which ECMA-426 does not require */
};

/* Validates every segment. Returns false if any is malformed or out of range. */
bool mappings_build_index(struct mappings *mappings);
void mappings_clear(struct mappings *mappings);

/* Finds the last segment on the line of `generated` that does not start after it. */
bool mappings_find_segment(const struct mappings *mappings, struct text_position generated,
                           struct segment *segment);
