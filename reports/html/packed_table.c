#include "packed_table.h"

enum {
    MAX_VARINT_BYTES = 10,
};

void packed_table_add_row(struct packed_table *table, const int64_t *values, size_t column_count)
{
    guint8 row[MAX_PACKED_COLUMNS * MAX_VARINT_BYTES];
    guint size = 0;
    for (size_t i = 0; i < column_count; i++) {
        uint64_t delta = (uint64_t)values[i] - (uint64_t)table->previous_row[i];
        uint64_t zigzag = delta << 1 ^ -(delta >> 63);
        for (; zigzag >= 0x80; zigzag >>= 7)
            row[size++] = (guint8)(zigzag | 0x80);
        row[size++] = (guint8)zigzag;
        table->previous_row[i] = values[i];
    }
    table->bytes = g_byte_array_append(table->bytes ? table->bytes : g_byte_array_new(), row, size);
}

json_t *packed_table_finish(struct packed_table *table)
{
    g_autoptr(GByteArray) bytes = g_steal_pointer(&table->bytes);
    return bytes ? json_steal_text(g_base64_encode(bytes->data, bytes->len)) : json_string("");
}
