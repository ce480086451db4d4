/*
 * A table of integers as a short string, which reports/page/packed.js reads. Each value is stored
 * as its delta from the previous row, as a zigzag varint. The bytes are then encoded in base64.
 */
#pragma once

#include "reports/format/json_values.h"

enum {
    MAX_PACKED_COLUMNS = 16,
};

/* A zero-initialized table is empty. */
struct packed_table {
    GByteArray *bytes;
    int64_t previous_row[MAX_PACKED_COLUMNS];
};

void packed_table_add_row(struct packed_table *table, const int64_t *values, size_t column_count);

#define PACKED_TABLE_ADD_ROW(table, ...)                                                           \
    packed_table_add_row(table, (int64_t[]){__VA_ARGS__}, G_N_ELEMENTS(((int64_t[]){__VA_ARGS__})))

/* Returns the encoded string, and frees table->bytes. */
json_t *packed_table_finish(struct packed_table *table);
