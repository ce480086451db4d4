/*
 * Encodes events as three columns of bytes: operations, times and arguments. Similar calls differ
 * only in their times, so zstd compresses the other two columns at little cost.
 */
#pragma once

#include "event.h"

#include <glib.h>

enum {
    COLUMNS_CAPACITY = 32768, /* events */
};

enum column {
    COLUMN_OPERATIONS,
    COLUMN_TIMES,
    COLUMN_ARGUMENTS,
    COLUMN_COUNT,
};

/* The base values of the next event's deltas. */
struct column_context {
    uint64_t time_ns;
    uint64_t due_ns;             /* of the last event that was out of order */
    uint32_t first_arguments[2]; /* the last first argument written: [1] for descriptors, [0] for
                                    others */
    uint64_t arguments[EVENT_KIND_COUNT];
};

struct column_encoder;

struct column_encoder *column_encoder_new(void);
void column_encoder_free(struct column_encoder *encoder);

/* Returns the number of events added, which is less than `count` if the encoder is full. */
size_t column_encoder_add(struct column_encoder *encoder, const struct event *events, size_t count);

/* Moves the encoded events to `payload`, which is left empty if there are none. */
void column_encoder_flush(struct column_encoder *encoder, GByteArray *payload);

struct column_decoder {
    const uint8_t *next[COLUMN_COUNT];
    const uint8_t *end[COLUMN_COUNT];
    struct column_context context;
};

/* The upper bounds of the indexes in events. */
struct column_limits {
    uint32_t site_count;
    uint32_t stack_count;
    uint32_t reason_count;
};

/* `payload` must outlive the decoder. Returns false if it is malformed. */
bool column_decoder_open(struct column_decoder *decoder, const uint8_t *payload, size_t size);

/* Returns the number of events read, 0 at the end, or -1 if one is malformed or out of range. */
ssize_t column_decoder_read(struct column_decoder *decoder, struct column_limits limits,
                            struct event *events, size_t capacity);
